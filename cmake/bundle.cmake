# Runs while installing with KHORA_BUNDLE: copies the libraries that the program needs from the conda environment that
# holds the Vulkan loader, and a software driver, each with its licence. The C library stays the system's.
cmake_policy(VERSION 4.4)

get_filename_component(library_folder "${bundle_loader}" DIRECTORY)
get_filename_component(environment "${library_folder}" DIRECTORY)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${bundle_from}" MODULES "${bundle_driver}"
    RESOLVED_DEPENDENCIES_VAR needed PRE_EXCLUDE_REGEXES "^lib(c|m|dl|rt|pthread|resolv)\\.so" "^ld-linux")

file(RELATIVE_PATH font "${environment}" "${bundle_font}")
set(names "\"${font}\"")
foreach(library IN LISTS needed ITEMS "${bundle_loader}" "${bundle_driver}")
    cmake_path(NORMAL_PATH library)
    cmake_path(IS_PREFIX environment "${library}" is_from_environment)
    if(is_from_environment)
        file(INSTALL "${library}" DESTINATION "${bundle_to}" FOLLOW_SYMLINK_CHAIN USE_SOURCE_PERMISSIONS)
        cmake_path(GET library FILENAME name)
        list(APPEND names "\"lib/${name}\"")
    endif()
endforeach()

cmake_path(GET bundle_driver FILENAME driver)
file(WRITE "$ENV{DESTDIR}${bundle_to}/lavapipe.json"
    "{\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": \"./${driver}\", \"api_version\": \"1.3.0\"}}\n")

# The environment's compiler adds its own folder to every search path, which means nothing on another machine.
get_filename_component(installed_libraries "$ENV{DESTDIR}${bundle_to}" DIRECTORY)
file(GLOB ours "${installed_libraries}/libkhora-*.so.*.*.*")
foreach(binary IN LISTS ours ITEMS "$ENV{DESTDIR}${bundle_program}")
    get_filename_component(folder "${binary}" DIRECTORY)
    file(RELATIVE_PATH libraries "${folder}" "${installed_libraries}")
    file(RPATH_SET FILE "${binary}" NEW_RPATH "$ORIGIN/${libraries}:$ORIGIN/${libraries}/khora")
endforeach()

# Each package's record lists its files, and says where it was unpacked with its licence.
file(GLOB records "${environment}/conda-meta/*.json")
foreach(path IN LISTS records)
    file(READ "${path}" record)
    foreach(name IN LISTS names)
        string(FIND "${record}" "${name}" place)
        if(place GREATER -1)
            string(JSON package GET "${record}" name)
            string(JSON licence GET "${record}" license)
            string(JSON unpacked GET "${record}" link source)
            file(WRITE "$ENV{DESTDIR}${bundle_licences}/${package}/SPDX" "${licence}\n")
            if(EXISTS "${unpacked}/info/licenses")
                file(INSTALL "${unpacked}/info/licenses/" DESTINATION "${bundle_licences}/${package}")
            endif()
            break()
        endif()
    endforeach()
endforeach()
