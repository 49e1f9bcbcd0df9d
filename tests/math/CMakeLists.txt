khora_add_test(math SOURCES math_test.c LIBRARIES khora-engine)
