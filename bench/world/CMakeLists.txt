find_package(EnTT REQUIRED)
khora_add_program(bench-world SOURCES main.cpp LIBRARIES bench-support khora-engine EnTT::EnTT)
