khora_add_test(shadow SOURCES geometry_test.c LIBRARIES khora-engine)
