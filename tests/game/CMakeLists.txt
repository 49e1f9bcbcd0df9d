khora_add_test(game SOURCES game_test.c LIBRARIES fireflies-game LABELS gpu)
