# Builds by itself against an installed Khora, as a game of yours would.
if(NOT TARGET khora::engine)
    cmake_minimum_required(VERSION 4.4)
    project(fireflies LANGUAGES C)
    find_package(khora 0.1 REQUIRED COMPONENTS engine)
endif()

add_library(fireflies-game STATIC level.c rules.c show.c swarm.c)
target_include_directories(fireflies-game PUBLIC .)
target_link_libraries(fireflies-game PUBLIC khora::engine m)

add_executable(fireflies main.c)
target_link_libraries(fireflies PRIVATE fireflies-game)
