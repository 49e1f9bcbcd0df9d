find_path(KHORA_freetype_INCLUDE ft2build.h PATH_SUFFIXES freetype2)
khora_use_library(khora-engine freetype HEADER ft2build.h)

find_file(KHORA_FONT DejaVuSans.ttf
    PATHS ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH} $ENV{CMAKE_PREFIX_PATH} $ENV{CONDA_PREFIX}
    PATH_SUFFIXES fonts share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF
    DOC "The font that is compiled into the engine")
if(NOT EXISTS "${KHORA_FONT}")
    message(FATAL_ERROR "Khora needs DejaVuSans.ttf. Install it, or set KHORA_FONT to any TrueType or OpenType file.")
endif()
set(font_source ${CMAKE_CURRENT_BINARY_DIR}/built_in_font.c)
add_custom_command(OUTPUT ${font_source} DEPENDS ${KHORA_FONT} embed-font.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFONT=${KHORA_FONT} -DOUTPUT=${font_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed-font.cmake)
add_custom_target(khora-engine-font DEPENDS ${font_source})
add_dependencies(khora-engine khora-engine-font)

target_sources(khora-engine PRIVATE
    events.c fields.c fonts.c layer.c layout.c overlay_lane.c shapes.c text.c ui_agent.c widgets.c ${font_source})
khora_embed_shaders(khora-engine ui quads.wgsl)
