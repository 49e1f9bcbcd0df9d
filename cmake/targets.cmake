# How every target of the project is compiled.

function(khora_configure_target target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 23 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
        CXX_STANDARD 23 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    if(NOT WIN32)
        target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
        target_link_libraries(${target} PRIVATE m)
    endif()
    # Without fused multiply-adds of the compiler's choosing, a log replays exactly on any build.
    target_compile_options(${target} PRIVATE
        -ffp-contract=off -fno-math-errno
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wformat=2 -Wundef -Wvla -Wcast-qual
        $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
        -Wno-missing-field-initializers # Zero means the default, so leaving fields out is the idiom.
        $<$<BOOL:${KHORA_WERROR}>:-Werror>)
    if(MINGW)
        # Its isnan and isfinite macros trip this on any double.
        target_compile_options(${target} PRIVATE -Wno-float-conversion)
    endif()
    if(KHORA_SANITIZE)
        target_compile_options(${target} PRIVATE
            -fsanitize=${KHORA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
        target_link_options(${target} PRIVATE -fsanitize=${KHORA_SANITIZE})
    endif()
endfunction()

# Makes libkhora-NAME, known to users as khora::NAME. Each folder then adds its own sources.
function(khora_add_library name)
    add_library(khora-${name})
    add_library(khora::${name} ALIAS khora-${name})
    khora_configure_target(khora-${name})
    set_target_properties(khora-${name} PROPERTIES
        EXPORT_NAME ${name} DEFINE_SYMBOL KHORA_BUILDING_DLL
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    target_compile_features(khora-${name} PUBLIC c_std_23)
    target_include_directories(khora-${name}
        PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        PRIVATE ${PROJECT_SOURCE_DIR}/src)
    if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
        # Hidden visibility does not cover what C++ libraries' headers mark as visible, such as their templates.
        target_link_options(khora-${name} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
    endif()
endfunction()

# khora_add_program(NAME SOURCES file... LIBRARIES target...)
function(khora_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;LIBRARIES")
    add_executable(${name} ${program_SOURCES})
    khora_configure_target(${name})
    target_link_libraries(${name} PRIVATE ${program_LIBRARIES})
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/import-library.cmake)

# Links one of our libraries to a third party's, libNAME, and notes it for the installed package and the .pc file:
#   khora_use_library(TARGET NAME PACKAGE package TARGET package::target)
#   khora_use_library(TARGET NAME HEADER header.h [PUBLIC])
function(khora_use_library target name)
    cmake_parse_arguments(PARSE_ARGV 2 used "PUBLIC" "PACKAGE;TARGET;HEADER" "")
    if(used_PACKAGE)
        find_package(${used_PACKAGE} REQUIRED CONFIG)
        set(finder "find_dependency(${used_PACKAGE} CONFIG)")
    else()
        khora_import_library(${name} ${used_HEADER})
        if(NOT KHORA_${name}_LIBRARY OR NOT KHORA_${name}_INCLUDE)
            message(FATAL_ERROR "Khora needs lib${name} and ${used_HEADER}. Add their prefix to CMAKE_PREFIX_PATH.")
        endif()
        set(used_TARGET khora-import::${name})
        set(finder "khora_require_library(${name} ${used_HEADER})")
    endif()
    if(used_PUBLIC)
        target_link_libraries(${target} PUBLIC ${used_TARGET})
    else()
        target_link_libraries(${target} PRIVATE ${used_TARGET})
    endif()
    # A shared library hides the rest from its users.
    if(used_PUBLIC OR NOT BUILD_SHARED_LIBS)
        set_property(TARGET ${target} APPEND PROPERTY KHORA_FINDERS "${finder}")
        set_property(TARGET ${target} APPEND PROPERTY KHORA_LINK_FLAGS -l${name})
    endif()
endfunction()
