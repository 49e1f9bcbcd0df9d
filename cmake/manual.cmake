# khora_extract_manual(FOLDER page.md...) writes the files that the pages show into FOLDER, so that they can be built.
#
# A code block is part of a file if the file's name follows its language, as in "```c roll.c". Blocks with one name are
# joined in order. As a script: cmake -DFOLDER=folder -DPAGES=page.md -P manual.cmake
cmake_policy(VERSION 4.4)

function(khora_extract_manual folder)
    set(names "")
    foreach(page IN LISTS ARGN)
        file(READ "${page}" rest)
        while(rest MATCHES "\n```([a-z]+) ?([^\n]*)\n(.*)")
            set(name "${CMAKE_MATCH_2}")
            string(FIND "${CMAKE_MATCH_3}" "\n```" end)
            string(SUBSTRING "${CMAKE_MATCH_3}" 0 ${end} block)
            string(SUBSTRING "${CMAKE_MATCH_3}" ${end} -1 rest)
            if(name)
                list(APPEND names ${name})
                string(APPEND text_of_${name} "${block}\n\n")
            elseif(block MATCHES "int main\\(")
                message(FATAL_ERROR "${page} has a program with no name. Open its block with ```c NAME.c")
            endif()
        endwhile()
    endforeach()

    list(REMOVE_DUPLICATES names)
    foreach(name IN LISTS names)
        file(WRITE "${folder}/${name}.new" "${text_of_${name}}")
        file(COPY_FILE "${folder}/${name}.new" "${folder}/${name}" ONLY_IF_DIFFERENT)
        file(REMOVE "${folder}/${name}.new")
    endforeach()
    set(manual_files ${names} PARENT_SCOPE)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
    khora_extract_manual("${FOLDER}" ${PAGES})
endif()
