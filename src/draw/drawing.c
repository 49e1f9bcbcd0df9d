// Making and freeing a drawing, and what other subsystems hand to it.
#include "draw/drawing.h"

#include <string.h>

extern const khora_shader_file khora_draw_shaders[];

static khora_result create_gpu_objects(khora_drawing* drawing, khora_error* error) {
    khora_gpu* gpu = drawing->gpu;
    khora_result result = khora_gpu_add_shaders(gpu, khora_draw_shaders, error);
    if (result != KHORA_OK) {
        return result;
    }
    khora_binding_kind view[] = {KHORA_BIND_DYNAMIC_UNIFORM, KHORA_BIND_STORAGE, KHORA_BIND_STORAGE,
                                 KHORA_BIND_STORAGE};
    drawing->view_layout = khora_gpu_layout(gpu, view, KHORA_COUNT(view));
    object_table* objects = &drawing->objects;
    objects->scatter_layout =
        khora_gpu_layout(gpu, (khora_binding_kind[]){KHORA_BIND_STORAGE, KHORA_BIND_WRITABLE_STORAGE}, 2);
    khora_pipeline_desc scatter = {
        .shader = "draw/scatter.wgsl", .compute_entry = "scatter", .groups = {objects->scatter_layout}};
    objects->scatter = khora_gpu_pipeline(gpu, &scatter, error);
    if (!drawing->view_layout || !objects->scatter_layout || !objects->scatter) {
        return drawing_out_of_memory(error);
    }
    result = khora_open_mirror(&drawing->mirror, error);
    if (result == KHORA_OK) {
        result = khora_gpu_reserve_buffer(gpu, &objects->buffer, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                                          256 * sizeof(object_record), error);
    }
    if (result == KHORA_OK) {
        result = khora_set_poses(drawing, nullptr, 0, error);
    }
    return result == KHORA_OK ? khora_gpu_build_pipelines(gpu, error) : result;
}

static khora_result join_runtime(khora_drawing* drawing, khora_slots* services, khora_error* error) {
    khora_watch_desc watch = {
        .filter.with = {khora_renderable_key(), khora_world_transform_key()},
        .optional = {khora_deformation_key()},
    };
    drawing->watch = khora_watch_create(drawing->world, &watch, nullptr);
    bool joined = drawing->watch && khora_drawing_service_put(services, &(khora_drawing_service){drawing}) &&
                  khora_asset_uploader_put(services, &(khora_asset_uploader){khora_upload_asset, &drawing->mirror});
    return joined ? KHORA_OK : drawing_out_of_memory(error);
}

khora_drawing* khora_drawing_create(khora_runtime* runtime, const khora_assets* assets, khora_error* error) {
    const khora_engine_context* context = khora_runtime_context(runtime);
    const khora_gpu_service* service = khora_gpu_service_get(context->services);
    if (!service || !context->world || !assets || khora_drawing_service_get(context->services)) {
        khora_fail(error, KHORA_ERROR_MISUSE,
                   "a drawing needs an asset store, and a runtime with a world, an attached GPU and no other drawing");
        return nullptr;
    }
    khora_drawing* drawing = khora_allocate(context->allocator, 1, sizeof *drawing);
    if (!drawing) {
        drawing_out_of_memory(error);
        return nullptr;
    }
    drawing->allocator = *context->allocator;
    drawing->logger = *context->logger;
    drawing->runtime = runtime;
    drawing->world = context->world;
    drawing->gpu = service->gpu;
    drawing->mirror = (asset_mirror){
        .gpu = service->gpu, .assets = assets, .allocator = &drawing->allocator, .logger = &drawing->logger};
    drawing->objects.first_free = NO_INDEX;
    drawing->objects.remeasured = khora_box_empty();
    drawing->kinds.first_free = NO_INDEX;
    drawing->scene.bounds = khora_box_empty();
    if (create_gpu_objects(drawing, error) != KHORA_OK || join_runtime(drawing, context->services, error) != KHORA_OK) {
        khora_drawing_destroy(drawing);
        return nullptr;
    }
    return drawing;
}

void khora_drawing_destroy(khora_drawing* drawing) {
    if (!drawing) {
        return;
    }
    object_table* objects = &drawing->objects;
    khora_slots* services = khora_runtime_context(drawing->runtime)->services;
    khora_drawing_service_remove(services);
    khora_asset_uploader_remove(services);
    khora_close_mirror(&drawing->mirror);
    khora_watch_destroy(drawing->watch);
    khora_gpu_release_group(&objects->scatter_group);
    khora_gpu_release_buffer(objects->buffer);
    khora_gpu_release_buffer(objects->updates);
    khora_gpu_release_buffer(drawing->poses);
    khora_allocator allocator = drawing->allocator;
    void* memory[] = {objects->entities,
                      objects->blocks,
                      objects->links,
                      objects->queue,
                      objects->queued,
                      objects->records,
                      drawing->kinds.items,
                      drawing->kinds.buckets,
                      drawing->variants,
                      drawing->lights,
                      drawing};
    for (int i = 0; i < KHORA_COUNT(memory); i++) {
        khora_release(&allocator, memory[i]);
    }
}

void khora_set_streaming(khora_drawing* drawing, bool streaming) {
    drawing->streaming = streaming;
}

const khora_gpu_texture* khora_drawing_image(const khora_drawing* drawing, khora_asset image) {
    const gpu_image* copy = khora_find_image(&drawing->mirror, image);
    return copy ? &copy->texture : nullptr;
}

static uint64_t size_of(WGPUBuffer buffer) {
    return buffer ? wgpuBufferGetSize(buffer) : 0;
}

uint64_t khora_drawing_memory(const khora_drawing* drawing) {
    const asset_mirror* mirror = &drawing->mirror;
    uint64_t bytes = size_of(drawing->objects.buffer) + size_of(drawing->objects.updates) + size_of(drawing->poses);
    for (size_t i = 0; i < mirror->image_capacity; i++) {
        const khora_gpu_texture* texture = &mirror->images[i].texture;
        bytes += (uint64_t)texture->width * (uint64_t)texture->height * 4 * 4 / 3; // Mipmaps add a third.
    }
    for (size_t i = 0; i < mirror->material_capacity; i++) {
        bytes += size_of(mirror->materials[i].uniforms);
    }
    for (size_t i = 0; i < mirror->mesh_capacity; i++) {
        const gpu_mesh* mesh = &mirror->meshes[i];
        bytes += size_of(mesh->buffer);
        for (int part = 0; part < mesh->primitive_count; part++) {
            bytes += size_of(mesh->primitives[part].morphs) + size_of(mesh->primitives[part].simpler_indices);
        }
    }
    return bytes;
}

khora_result khora_set_poses(khora_drawing* drawing, const khora_vec4* poses, size_t count, khora_error* error) {
    size_t size = count * sizeof *poses;
    khora_result result = khora_gpu_reserve_buffer(drawing->gpu, &drawing->poses, WGPUBufferUsage_Storage, size, error);
    if (result == KHORA_OK) {
        khora_gpu_write(drawing->gpu, drawing->poses, 0, poses, size);
    }
    return result;
}

khora_result khora_draw_lines(const khora_engine_context* context, const khora_line* lines, size_t count) {
    const khora_drawing_service* service = khora_drawing_service_get(context->services);
    if (!service || !context->frame) {
        return khora_fail(context->error, KHORA_ERROR_MISUSE, "lines are drawn during a frame, and need a drawing");
    }
    if (count == 0) {
        return KHORA_OK;
    }
    khora_line_set* set = khora_frame_allocate(context->frame, sizeof *set + count * sizeof *lines);
    if (!set) {
        return drawing_out_of_memory(context->error);
    }
    set->lines = memcpy(set + 1, lines, count * sizeof *lines);
    set->count = count;
    khora_drawing* drawing = service->drawing;
    while (atomic_exchange(&drawing->lines_locked, true)) {
    }
    set->next = khora_frame_lines(context);
    drawing->lines = set;
    drawing->lines_frame = context->time->frame;
    atomic_store(&drawing->lines_locked, false);
    return KHORA_OK;
}

const khora_line_set* khora_frame_lines(const khora_engine_context* context) {
    const khora_drawing_service* service = khora_drawing_service_get(context->services);
    return service && service->drawing->lines_frame == context->time->frame ? service->drawing->lines : nullptr;
}
