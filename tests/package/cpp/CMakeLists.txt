# A user's project that never enables C, and takes any warning from our headers as an error.
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
find_package(khora 0.1 REQUIRED)

add_executable(user user.cpp)
target_compile_options(user PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(user PRIVATE khora::engine khora::telemetry)
add_custom_command(TARGET user POST_BUILD COMMAND user)
