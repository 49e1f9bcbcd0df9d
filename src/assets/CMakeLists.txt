khora_use_library(khora-engine deflate HEADER libdeflate.h)
khora_use_library(khora-engine draco PACKAGE draco TARGET draco::draco)
khora_use_library(khora-engine jpeg HEADER jpeglib.h)
khora_use_library(khora-engine meshoptimizer PACKAGE meshoptimizer TARGET meshoptimizer::meshoptimizer)
khora_use_library(khora-engine png HEADER png.h)
khora_use_library(khora-engine simdjson PACKAGE simdjson TARGET simdjson::simdjson)
khora_use_library(khora-engine sndfile HEADER sndfile.h)
khora_use_library(khora-engine webp HEADER webp/decode.h)

target_sources(khora-engine PRIVATE
    files.c replacement.c simplify.c storage.c store.c uri.c
    geometry.c image.c image_jpeg.c image_png.c image_png_plain.c image_save.c image_webp.c
    material.c mesh.c shapes.c
    sound.c sound_downmix.c sound_file.c
    draco.cpp json.cpp json_values.c
    gltf.c gltf_accessors.c gltf_buffers.c gltf_cameras.c gltf_clips.c gltf_document.c gltf_draco.c gltf_fields.c
    gltf_images.c gltf_materials.c gltf_meshes.c gltf_nodes.c gltf_placement.c gltf_skins.c
    commit.c loads.c model.c model_bounds.c spawn.c
    assets_agent.c gltf_lane.c upload_lane.c)
