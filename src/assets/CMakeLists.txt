find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(simdjson REQUIRED)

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

target_link_libraries(khora-engine PRIVATE draco::draco meshoptimizer::meshoptimizer simdjson::simdjson)
target_sources(khora-engine PRIVATE
    files.c storage.c store.c uri.c
    geometry.c image.c image_jpeg.c image_png.c image_webp.c material.c mesh.c shapes.c
    draco.cpp json.cpp
    gltf.c gltf_accessors.c gltf_buffers.c gltf_cameras.c gltf_clips.c gltf_document.c gltf_draco.c gltf_fields.c
    gltf_images.c gltf_materials.c gltf_meshes.c gltf_nodes.c gltf_skins.c
    commit.c loads.c model.c spawn.c
    assets_agent.c gltf_lane.c upload_lane.c)
