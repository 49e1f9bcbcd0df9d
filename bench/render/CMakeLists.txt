set(filament_hints ${FILAMENT_ROOT} /usr)
set(filament_suffix lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
find_path(FILAMENT_INCLUDE filament/Engine.h HINTS ${filament_hints} PATH_SUFFIXES include/filament-1.9 REQUIRED)
foreach(name filament filament_backend filament_filamat filament_gltfio_core filament_ibl filament_utils)
    find_library(FILAMENT_${name} ${name} HINTS ${filament_hints} PATH_SUFFIXES ${filament_suffix} REQUIRED)
    list(APPEND filament_libraries ${FILAMENT_${name}})
endforeach()

# Filament opens whichever Vulkan loader is already loaded, so linking ours gives both the same drivers.
find_library(VULKAN_LOADER NAMES vulkan libvulkan.so.1 REQUIRED)
khora_add_program(bench-render-filament SOURCES filament_peer.cpp LIBRARIES ${filament_libraries} ${VULKAN_LOADER})
get_filename_component(toolchain_libraries ${VULKAN_LOADER} DIRECTORY)
set_target_properties(bench-render-filament PROPERTIES BUILD_RPATH ${toolchain_libraries}) # Ahead of the system's.
target_include_directories(bench-render-filament SYSTEM PRIVATE ${FILAMENT_INCLUDE})
# Debian's libraries find their own dependencies only when they run, and only through the older kind of search path.
target_link_options(bench-render-filament PRIVATE LINKER:--no-as-needed,--allow-shlib-undefined,--disable-new-dtags)

khora_add_program(bench-render
    SOURCES alone.c children.c crowd.c ground.c main.c peer.c pictures.c starts.c timeliness.c
    LIBRARIES bench-support khora-engine)
target_compile_definitions(bench-render PRIVATE BENCH_BUILD_DIRECTORY="${PROJECT_BINARY_DIR}")
add_dependencies(bench-render bench-render-filament khora)
