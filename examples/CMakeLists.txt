add_subdirectory(core)

if(NOT KHORA_CORE_ONLY)
    khora_add_program(first_game SOURCES first_game.c LIBRARIES khora-engine)
    add_subdirectory(toon)
endif()
