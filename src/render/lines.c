// Debug lines, which the vertex shader reads just as they were given.
#include "render/renderer.h"

khora_result khora_open_lines(khora_renderer* renderer, khora_error* error) {
    line_drawer* lines = &renderer->lines;
    WGPUBindGroupLayout empty = renderer->empty_group.layout;
    lines->layout = khora_gpu_layout(renderer->gpu, (khora_binding_kind[]){KHORA_BIND_STORAGE}, 1);
    khora_pipeline_desc desc = {
        .shader = "render/lines.wgsl",
        .groups = {lines->layout, empty, empty, renderer->frame_layout},
        .primitive.topology = WGPUPrimitiveTopology_LineList,
        .color_format = KHORA_COLOR_FORMAT,
        .depth_compare = WGPUCompareFunction_GreaterEqual,
    };
    lines->pipeline = lines->layout ? khora_gpu_pipeline(renderer->gpu, &desc, error) : nullptr;
    return lines->pipeline ? KHORA_OK : renderer_out_of_memory(error);
}

khora_result khora_send_lines(khora_renderer* renderer, const khora_engine_context* context, uint32_t* count,
                              khora_error* error) {
    line_drawer* lines = &renderer->lines;
    size_t total = 0;
    for (const khora_line_set* set = khora_frame_lines(context); set; set = set->next) {
        total += set->count;
    }
    khora_result result = khora_gpu_reserve_buffer(renderer->gpu, &lines->buffer, WGPUBufferUsage_Storage,
                                                   (total + 1) * sizeof(khora_line), error);
    if (result != KHORA_OK) {
        return result;
    }
    khora_gpu_bind(renderer->gpu, &lines->group, lines->layout, &(khora_binding){.buffer = lines->buffer}, 1);
    *count = (uint32_t)total;
    for (const khora_line_set* set = khora_frame_lines(context); set; set = set->next) {
        total -= set->count;
        khora_gpu_write(renderer->gpu, lines->buffer, total * sizeof(khora_line), set->lines,
                        set->count * sizeof(khora_line));
    }
    return KHORA_OK;
}

void khora_record_lines(const khora_renderer* renderer, uint32_t count, WGPURenderPassEncoder pass) {
    if (count > 0 && khora_use_pipeline(pass, renderer->lines.pipeline)) {
        wgpuRenderPassEncoderSetBindGroup(pass, 0, renderer->lines.group.handle, 0, nullptr);
        wgpuRenderPassEncoderSetBindGroup(pass, 1, renderer->empty_group.handle, 0, nullptr);
        wgpuRenderPassEncoderSetBindGroup(pass, 2, renderer->empty_group.handle, 0, nullptr);
        wgpuRenderPassEncoderDraw(pass, 2 * count, 1, 0, 0);
    }
}

void khora_release_lines(line_drawer* lines) {
    khora_gpu_release_group(&lines->group);
    khora_gpu_release_buffer(lines->buffer);
}
