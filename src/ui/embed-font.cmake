# Writes the file FONT as C source, to OUTPUT.
file(READ ${FONT} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "const unsigned char khora_built_in_font[] = {${bytes}};\n"
    "const long khora_built_in_font_size = sizeof khora_built_in_font;\n")
