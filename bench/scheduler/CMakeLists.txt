find_package(Taskflow REQUIRED)
find_package(TBB REQUIRED)
khora_add_program(bench-scheduler
    SOURCES main.c ours.c peers.cpp workload.c
    LIBRARIES bench-support Taskflow::Taskflow TBB::tbb)
