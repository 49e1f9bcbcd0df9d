# A user's project, built outside the tree by ./dev test-package. With KHORA_URL it fetches Khora, and otherwise finds it.
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES C)

if(KHORA_URL)
    include(FetchContent)
    FetchContent_Declare(khora GIT_REPOSITORY ${KHORA_URL} GIT_TAG main)
    FetchContent_MakeAvailable(khora)
else()
    find_package(khora 0.1 REQUIRED COMPONENTS ${PARTS})
endif()

foreach(part ${PARTS})
    add_executable(uses-${part} ${part}.c)
    target_link_libraries(uses-${part} PRIVATE khora::${part})
endforeach()
