# khora_embed_shaders(TARGET FOLDER file.wgsl...)
#
# Compiles files from shaders/ beside the calling CMakeLists.txt into TARGET, as the list
# `const khora_shader_file khora_FOLDER_shaders[]`, in which each is named "FOLDER/file.wgsl".
function(khora_embed_shaders target folder)
    set(entries "")
    foreach(name ${ARGN})
        string(APPEND entries "    {\"${folder}/${name}\", (const char*)(const unsigned char[]){\n"
            "#embed \"${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name}\" suffix(,)\n    0}},\n")
    endforeach()
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${folder}_shaders.c)
    file(CONFIGURE OUTPUT ${output} @ONLY
        CONTENT "#include <khora/gpu.h>\n\nconst khora_shader_file khora_@folder@_shaders[] = {\n@entries@    {},\n};\n")
    target_sources(${target} PRIVATE ${output})
endfunction()
