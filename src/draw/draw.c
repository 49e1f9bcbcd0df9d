// Draw lists: their life, their upload, and turning batches into commands.
#include "draw/list.h"

khora_draw_list* khora_draw_list_create(const khora_drawing* drawing, khora_error* error) {
    khora_draw_list* list = khora_allocate(&drawing->allocator, 1, sizeof *list);
    if (!list) {
        drawing_out_of_memory(error);
        return nullptr;
    }
    list->drawing = drawing;
    list->allocator = drawing->allocator;
    return list;
}

void khora_draw_list_destroy(khora_draw_list* list) {
    if (!list) {
        return;
    }
    khora_gpu_release_group(&list->group);
    khora_gpu_release_buffer(list->uniform_buffer);
    khora_gpu_release_buffer(list->batched_buffer);
    khora_allocator allocator = list->allocator;
    void* memory[] = {list->views,  list->uniforms, list->visible,    list->batches, list->batched,
                      list->ranges, list->depths,   list->grouped,    list->runs,    list->tallies,
                      list->order,  list->spare,    list->kinds_seen, list};
    for (int i = 0; i < KHORA_COUNT(memory); i++) {
        khora_release(&allocator, memory[i]);
    }
}

void khora_draw_list_clear(khora_draw_list* list) {
    list->view_count = 0;
    list->visible_count = 0;
    list->batch_count = 0;
    list->batched_count = 0;
}

khora_result khora_draw_list_upload(khora_draw_list* list, khora_error* error) {
    const khora_drawing* drawing = list->drawing;
    khora_result result = khora_gpu_reserve_buffer(drawing->gpu, &list->uniform_buffer, WGPUBufferUsage_Uniform,
                                                   (list->uniforms_capacity + 1) * sizeof *list->uniforms, error);
    if (result == KHORA_OK) {
        result = khora_gpu_reserve_buffer(drawing->gpu, &list->batched_buffer, WGPUBufferUsage_Storage,
                                          list->batched_capacity * sizeof *list->batched, error);
    }
    if (result != KHORA_OK) {
        return result;
    }
    khora_gpu_write(drawing->gpu, list->uniform_buffer, 0, list->uniforms, list->view_count * sizeof *list->uniforms);
    khora_gpu_write(drawing->gpu, list->batched_buffer, 0, list->batched, list->batched_count * sizeof *list->batched);
    khora_binding bindings[] = {{.buffer = list->uniform_buffer, .size = sizeof *list->uniforms},
                                {.buffer = drawing->objects.buffer},
                                {.buffer = list->batched_buffer},
                                {.buffer = drawing->poses}};
    khora_gpu_bind(drawing->gpu, &list->group, drawing->view_layout, bindings, KHORA_COUNT(bindings));
    return KHORA_OK;
}

// What a pass has been given, so that nothing is set twice.
typedef struct recorder {
    const khora_drawing* drawing;
    const khora_technique* technique;
    WGPURenderPassEncoder pass;
    const khora_pipeline* pipeline;
    WGPUBindGroup groups[3];
    const gpu_primitive* primitive;
    unsigned streams;
} recorder;

static recorder start_recording(const khora_draw_list* list, int view, const khora_technique* technique,
                                WGPURenderPassEncoder pass) {
    uint32_t offset = (uint32_t)view * sizeof *list->uniforms;
    wgpuRenderPassEncoderSetBindGroup(pass, 0, list->group.handle, 1, &offset);
    return (recorder){.drawing = list->drawing, .technique = technique, .pass = pass};
}

static void set_group(recorder* record, uint32_t index, WGPUBindGroup group) {
    if (record->groups[index] != group) {
        record->groups[index] = group;
        wgpuRenderPassEncoderSetBindGroup(record->pass, index, group, 0, nullptr);
    }
}

static void set_streams(recorder* record, WGPUBuffer buffer, const gpu_primitive* primitive, unsigned streams) {
    if (record->primitive == primitive && record->streams == streams) {
        return;
    }
    record->primitive = primitive;
    record->streams = streams;
    uint32_t slot = 0;
    for (int i = 0; i < STREAM_COUNT; i++) {
        if ((streams >> i) & 1) {
            wgpuRenderPassEncoderSetVertexBuffer(record->pass, slot++, buffer, primitive->streams[i], WGPU_WHOLE_SIZE);
        }
    }
}

static void record_batch(recorder* record, draw_batch batch, uint32_t most_indices) {
    const asset_mirror* mirror = &record->drawing->mirror;
    const object_kind* kind = &record->drawing->kinds.items[batch.key / DETAIL_LEVELS];
    const variant_pipeline* variant = &record->drawing->variants[kind->variant].pipelines[record->technique->index];
    if (!variant->pipeline ||
        (variant->pipeline != record->pipeline && !khora_use_pipeline(record->pass, variant->pipeline))) {
        return;
    }
    record->pipeline = variant->pipeline;
    WGPUBuffer buffer = mirror->meshes[kind->key.mesh.index].buffer;
    const gpu_primitive* primitive = kind_primitive(record->drawing, kind);
    const gpu_material* material =
        variant->reads_material ? khora_find_material(mirror, kind->key.material) : &mirror->default_material;
    set_group(record, 1, material->group.handle);
    set_group(record, 2, primitive->morph_group ? primitive->morph_group : mirror->no_morphs.handle);
    set_streams(record, buffer, primitive, variant->streams);

    uint32_t level = batch.key % DETAIL_LEVELS;
    detail_level detail = primitive->detail.levels[level];
    wgpuRenderPassEncoderSetIndexBuffer(record->pass, level ? primitive->simpler_indices : buffer,
                                        WGPUIndexFormat_Uint32, level ? 0 : primitive->indices, WGPU_WHOLE_SIZE);
    uint32_t count = detail.index_count < most_indices ? detail.index_count : most_indices;
    wgpuRenderPassEncoderDrawIndexed(record->pass, count, batch.count, detail.first_index, 0, batch.first);
}

// From `starts[0]` up to `starts[1]`.
static void draw_batches(const khora_draw_list* list, int view, const size_t* starts, const khora_technique* technique,
                         WGPURenderPassEncoder pass) {
    recorder record = start_recording(list, view, technique, pass);
    for (size_t i = starts[0]; i < starts[1]; i++) {
        record_batch(&record, list->batches[i], UINT32_MAX);
    }
}

void khora_draw(const khora_draw_list* list, int view, khora_layer layer, const khora_technique* technique,
                WGPURenderPassEncoder pass) {
    draw_batches(list, view, &list->views[view].layer_starts[layer], technique, pass);
}

khora_pane_counts khora_count_panes(const khora_draw_list* list, int view) {
    return list->views[view].panes;
}

void khora_draw_pane(const khora_draw_list* list, int view, int pane, const khora_technique* technique,
                     WGPURenderPassEncoder pass) {
    draw_batches(list, view, &list->views[view].pane_starts[pane], technique, pass);
}

void khora_draw_samples(const khora_draw_list* list, int view, const khora_technique* technique,
                        WGPURenderPassEncoder pass) {
    const kind_table* kinds = &list->drawing->kinds;
    recorder record = start_recording(list, view, technique, pass);
    for (uint32_t variant = 0; variant < list->drawing->variant_count; variant++) {
        uint32_t kind = 0;
        while (kind < kinds->count && !(kinds->items[kind].drawable && kinds->items[kind].variant == variant)) {
            kind++;
        }
        if (kind < kinds->count) {
            record_batch(&record, (draw_batch){kind * DETAIL_LEVELS, 0, 1}, 6);
        }
    }
}
