# khora_embed_shaders(TARGET FOLDER file.wgsl...)
#
# Compiles files from shaders/ beside the calling CMakeLists.txt into TARGET, as the list
# `const khora_shader_file khora_FOLDER_shaders[]`, in which each is named "FOLDER/file.wgsl".
function(khora_embed_shaders target folder)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${folder}_shaders.c)
    list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/shaders/ OUTPUT_VARIABLE files)
    add_custom_command(OUTPUT ${output} DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DEMBED_OUTPUT=${output} -DEMBED_FOLDER=${folder} "-DEMBED_FILES=${files}"
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
    add_custom_target(${target}-${folder}-shaders DEPENDS ${output})
    add_dependencies(${target} ${target}-${folder}-shaders)
    target_sources(${target} PRIVATE ${output})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE AND EMBED_OUTPUT)
    set(source "#include <khora/gpu.h>\n\n")
    set(entries "")
    foreach(path ${EMBED_FILES})
        get_filename_component(name ${path} NAME)
        string(MAKE_C_IDENTIFIER "text_${name}" variable)
        file(READ ${path} bytes HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
        string(APPEND source "static const unsigned char ${variable}[] = {${bytes}0};\n")
        string(APPEND entries "    {\"${EMBED_FOLDER}/${name}\", (const char*)${variable}},\n")
    endforeach()
    file(WRITE ${EMBED_OUTPUT}
        "${source}\nconst khora_shader_file khora_${EMBED_FOLDER}_shaders[] = {\n${entries}    {0, 0},\n};\n")
endif()
