# cmake -DOUTPUT=page.c -DSCRIPTS=a.js;b.js -P embed.cmake
#
# Puts the style and the scripts into report.html, and writes the result as two C strings, either side of the data.
file(READ ${CMAKE_CURRENT_LIST_DIR}/report.html page)
file(READ ${CMAKE_CURRENT_LIST_DIR}/report.css style)
set(script "")
foreach(name ${SCRIPTS})
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} text)
    string(APPEND script "\n${text}")
endforeach()
string(REPLACE "/* style */" "\n${style}" page "${page}")
string(REPLACE "/* scripts */" "${script}" page "${page}")

set(marker "<!-- data -->")
string(FIND "${page}" "${marker}" split)
string(SUBSTRING "${page}" 0 ${split} opening)
string(SUBSTRING "${page}" ${split} -1 closing)
string(REPLACE "${marker}" "" closing "${closing}")

set(source "")
foreach(half opening closing)
    string(HEX "${${half}}" bytes)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(APPEND source "const unsigned char khora_page_${half}[] = {${bytes}0};\n")
endforeach()
file(WRITE ${OUTPUT} "${source}")
