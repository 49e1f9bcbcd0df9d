find_package(OpenAL REQUIRED CONFIG)
khora_add_program(bench-audio SOURCES main.c LIBRARIES bench-support khora-engine OpenAL::OpenAL)
