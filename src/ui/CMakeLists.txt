find_path(KHORA_freetype_INCLUDE ft2build.h PATH_SUFFIXES freetype2)
khora_use_library(khora-engine freetype HEADER ft2build.h)

find_file(KHORA_FONT DejaVuSans.ttf
    PATHS ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH} $ENV{CMAKE_PREFIX_PATH} $ENV{CONDA_PREFIX}
    PATH_SUFFIXES fonts share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF
    DOC "The font that is compiled into the engine")
if(NOT EXISTS "${KHORA_FONT}")
    message(FATAL_ERROR "Khora needs DejaVuSans.ttf. Install it, or set KHORA_FONT to any TrueType or OpenType file.")
endif()
set_source_files_properties(fonts.c TARGET_DIRECTORY khora-engine
    PROPERTIES COMPILE_DEFINITIONS "KHORA_FONT=\"${KHORA_FONT}\"")

target_sources(khora-engine PRIVATE
    events.c fields.c fonts.c layer.c layout.c lines.c overlay_lane.c shapes.c text.c ui_agent.c widgets.c)
khora_embed_shaders(khora-engine ui quads.wgsl)
