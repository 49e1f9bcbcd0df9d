find_package(meshoptimizer REQUIRED)

# FindPNG and pkg-config both insist on zlib's development files, which linking to libpng does not need.
foreach(dependency png:png.h turbojpeg:turbojpeg.h webp:webp/decode.h)
    string(REPLACE ":" ";" dependency ${dependency})
    list(GET dependency 0 library)
    list(GET dependency 1 header)
    find_library(KHORA_${library}_LIBRARY ${library} REQUIRED)
    find_path(KHORA_${library}_INCLUDE ${header} REQUIRED)
    target_link_libraries(khora-engine PRIVATE ${KHORA_${library}_LIBRARY})
    target_include_directories(khora-engine SYSTEM PRIVATE ${KHORA_${library}_INCLUDE})
endforeach()

target_link_libraries(khora-engine PRIVATE meshoptimizer::meshoptimizer)
target_sources(khora-engine PRIVATE
    files.c geometry.c image.c image_jpeg.c image_png.c image_webp.c material.c mesh.c shapes.c storage.c store.c
    uri.c)
