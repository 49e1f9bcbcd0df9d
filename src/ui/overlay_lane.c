// The lane that draws every layer's quads over the finished picture, in one pass.
#include "ui/ui_agent.h"

enum { QUADS_A_DRAW = 4096 };

static khora_result out_of_memory(khora_error* error) {
    return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the UI");
}

static khora_result make_indices(khora_ui_agent* agent, khora_error* error) {
    static const uint16_t corners[] = {0, 1, 2, 2, 1, 3};
    const size_t count = (size_t)QUADS_A_DRAW * 6;
    uint16_t* indices = khora_allocate_uninitialized(&agent->allocator, count, sizeof *indices);
    if (indices == nullptr) {
        return out_of_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        indices[i] = (uint16_t)(i / 6 * 4 + corners[i % 6]);
    }
    khora_result result =
        khora_gpu_reserve_buffer(agent->gpu, &agent->indices, WGPUBufferUsage_Index, count * sizeof *indices, error);
    if (result == KHORA_OK) {
        khora_gpu_write(agent->gpu, agent->indices, 0, indices, count * sizeof *indices);
    }
    khora_release(&agent->allocator, indices);
    return result;
}

static khora_result make_pipelines(khora_ui_agent* agent, int count, khora_error* error) {
    static const char* const defines[PIPELINE_COUNT] = {
        [PIPELINE_PLAIN] = "PLAIN", [PIPELINE_OPAQUE] = "PLAIN", [PIPELINE_IMAGE] = "IMAGE"};
    khora_gpu* gpu = agent->gpu;
    agent->layout = khora_gpu_layout(gpu, (khora_binding_kind[]){KHORA_BIND_STORAGE, KHORA_BIND_TEXTURE}, 2);
    agent->image_layout = khora_gpu_layout(gpu, (khora_binding_kind[]){KHORA_BIND_TEXTURE, KHORA_BIND_SAMPLER}, 2);
    WGPUSamplerDescriptor sampler = {.minFilter = WGPUFilterMode_Linear, .mipmapFilter = WGPUMipmapFilterMode_Linear};
    agent->samplers[1] = khora_gpu_sampler(gpu, &sampler);
    sampler.magFilter = WGPUFilterMode_Linear;
    agent->samplers[0] = khora_gpu_sampler(gpu, &sampler);
    if (!agent->layout || !agent->image_layout || !agent->samplers[0] || !agent->samplers[1]) {
        return out_of_memory(error);
    }
    for (int i = 0; i < count; i++) {
        khora_pipeline_desc desc = {
            .shader = "ui/quads.wgsl",
            .defines = defines[i],
            .groups = {agent->layout, i == PIPELINE_IMAGE ? agent->image_layout : nullptr},
            .color_format = khora_gpu_get_info(gpu)->output_format,
            .blend = i == PIPELINE_OPAQUE ? KHORA_BLEND_NONE : KHORA_BLEND_PREMULTIPLIED,
        };
        agent->pipelines[i] = khora_gpu_pipeline(gpu, &desc, error);
        if (agent->pipelines[i] == nullptr) {
            return out_of_memory(error);
        }
    }
    return khora_gpu_build_pipelines(gpu, error);
}

khora_result khora_prepare_overlay(khora_ui_agent* agent, bool has_images, khora_error* error) {
    int needed = has_images ? PIPELINE_COUNT : PIPELINE_IMAGE;
    khora_result result = agent->indices == nullptr ? make_indices(agent, error) : KHORA_OK;
    return result == KHORA_OK && agent->pipelines[needed - 1] == nullptr ? make_pipelines(agent, needed, error)
                                                                         : result;
}

void khora_drop_stale_images(khora_ui_agent* agent, const khora_assets* assets) {
    for (khora_asset_change change; khora_next_asset_change(assets, &agent->asset_changes, &change);) {
        size_t first = (size_t)change.asset.index * 2;
        for (size_t i = first; i < first + 2 && i < agent->image_group_capacity; i++) {
            khora_gpu_release_group(&agent->image_groups[i]);
        }
    }
}

void khora_release_overlay(khora_ui_agent* agent) {
    for (size_t i = 0; i < agent->image_group_capacity; i++) {
        khora_gpu_release_group(&agent->image_groups[i]);
    }
    khora_release(&agent->allocator, agent->image_groups);
    khora_gpu_release_buffer(agent->indices);
}

void khora_release_gpu_copy(ui_gpu_copy* copy) {
    khora_gpu_release_group(&copy->group);
    khora_gpu_release_buffer(copy->quads);
    khora_gpu_release_texture(&copy->atlas);
}

static khora_result send_atlas(khora_ui* ui, khora_error* error) {
    ui_atlas* atlas = &ui->fonts.atlas;
    khora_gpu_texture* texture = &ui->copy.atlas;
    if (texture->handle == nullptr || texture->height < atlas->bottom) {
        khora_gpu_texture_desc desc = {.format = WGPUTextureFormat_R8Unorm,
                                       .width = ATLAS_WIDTH,
                                       .height = 128,
                                       .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst};
        while (desc.height < atlas->bottom) {
            desc.height *= 2;
        }
        khora_result result = khora_gpu_create_texture(ui->gpu, &desc, texture, error);
        if (result != KHORA_OK) {
            return result;
        }
        atlas->changed_from = 0;
    }
    if (atlas->has_changed) {
        uint32_t rows = (uint32_t)(atlas->bottom - atlas->changed_from);
        WGPUTexelCopyTextureInfo target = {.texture = texture->handle, .origin.y = (uint32_t)atlas->changed_from};
        wgpuQueueWriteTexture(khora_gpu_get_info(ui->gpu)->queue, &target,
                              atlas->pixels + (size_t)atlas->changed_from * ATLAS_WIDTH, (size_t)rows * ATLAS_WIDTH,
                              &(WGPUTexelCopyBufferLayout){0, ATLAS_WIDTH, rows},
                              &(WGPUExtent3D){ATLAS_WIDTH, rows, 1});
        atlas->has_changed = false;
    }
    return KHORA_OK;
}

static khora_result send_layer(const khora_ui_agent* agent, khora_ui* ui, const khora_output_target* output,
                               khora_error* error) {
    ui_gpu_copy* copy = &ui->copy;
    if (copy->width == output->width && copy->height == output->height) {
        return KHORA_OK;
    }
    khora_result result = send_atlas(ui, error);
    if (result == KHORA_OK) {
        result = khora_gpu_reserve_buffer(ui->gpu, &copy->quads, WGPUBufferUsage_Storage,
                                          ui->quad_capacity * sizeof *ui->quads, error);
    }
    if (result != KHORA_OK) {
        return result;
    }
    ui->quads[0] = (ui_quad){.shape = {2 / (float)output->width, -2 / (float)output->height}};
    khora_gpu_write(ui->gpu, copy->quads, 0, ui->quads, ui->quad_count * sizeof *ui->quads);
    const khora_binding bindings[] = {{.buffer = copy->quads}, {.texture = copy->atlas.view}};
    khora_gpu_bind(ui->gpu, &copy->group, agent->layout, bindings, KHORA_COUNT(bindings));
    copy->width = output->width;
    copy->height = output->height;
    return KHORA_OK;
}

static bool bind_image(khora_ui_agent* agent, const khora_drawing_service* drawing, ui_picture picture,
                       WGPURenderPassEncoder pass) {
    const khora_gpu_texture* texture =
        drawing != nullptr ? khora_drawing_image(drawing->drawing, picture.image) : nullptr;
    size_t place = (size_t)picture.image.index * 2 + picture.pixelated;
    if (texture == nullptr ||
        !KHORA_RESERVE(&agent->allocator, agent->image_groups, agent->image_group_capacity, place + 1)) {
        return false;
    }
    const khora_binding bindings[] = {{.texture = texture->view}, {.sampler = agent->samplers[picture.pixelated]}};
    WGPUBindGroup group = khora_gpu_bind(agent->gpu, &agent->image_groups[place], agent->image_layout, bindings, 2);
    wgpuRenderPassEncoderSetBindGroup(pass, 1, group, 0, nullptr);
    return true;
}

static ui_pipeline pipeline_of(const ui_quad* quad) {
    static const ui_pipeline pipelines[QUAD_KIND_MASK + 1] = {
        [QUAD_PLAIN] = PIPELINE_PLAIN, [QUAD_OPAQUE] = PIPELINE_OPAQUE, [QUAD_IMAGE] = PIPELINE_IMAGE};
    return pipelines[quad->style & QUAD_KIND_MASK];
}

static bool same_picture(const ui_picture* a, const ui_picture* b) {
    return a->image.index == b->image.index && a->image.generation == b->image.generation &&
           a->pixelated == b->pixelated;
}

// How many quads from `first` on can be drawn together.
static size_t measure_run(const khora_ui* ui, size_t first, size_t picture) {
    ui_pipeline pipeline = pipeline_of(&ui->quads[first]);
    size_t count = 1;
    while (first + count < ui->quad_count && count < QUADS_A_DRAW &&
           pipeline_of(&ui->quads[first + count]) == pipeline &&
           (pipeline != PIPELINE_IMAGE || same_picture(&ui->pictures[picture], &ui->pictures[picture + count]))) {
        count++;
    }
    return count;
}

static void record_layer(khora_ui_agent* agent, const khora_ui* ui, const khora_drawing_service* drawing,
                         WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderSetBindGroup(pass, 0, ui->copy.group.handle, 0, nullptr);
    size_t picture = 0;
    for (size_t first = 1; first < ui->quad_count;) {
        ui_pipeline pipeline = pipeline_of(&ui->quads[first]);
        size_t count = measure_run(ui, first, picture);
        bool is_image = pipeline == PIPELINE_IMAGE;
        if ((!is_image || bind_image(agent, drawing, ui->pictures[picture], pass)) &&
            khora_use_pipeline(pass, agent->pipelines[pipeline])) {
            wgpuRenderPassEncoderDrawIndexed(pass, (uint32_t)count * 6, 1, 0, (int32_t)first * 4, 0);
        }
        picture += is_image ? count : 0;
        first += count;
    }
}

static khora_result execute(void* state, khora_lane_context* context) {
    khora_ui_agent* agent = state;
    const khora_engine_context* engine = context->engine;
    const khora_output_target* output =
        agent->has_quads ? khora_output_target_get(khora_blackboard(engine->frame)) : nullptr;
    if (output == nullptr) {
        return KHORA_OK;
    }
    for (khora_ui* ui = agent->lowest; ui != nullptr; ui = ui->above) {
        khora_result result = ui->quad_count > 1 ? send_layer(agent, ui, output, context->error) : KHORA_OK;
        if (result != KHORA_OK) {
            return result;
        }
    }
    khora_gpu_commands* commands = khora_gpu_begin(agent->gpu, engine->agent, KHORA_GPU_INTERFACE, context->error);
    if (commands == nullptr) {
        return context->error->code;
    }
    WGPURenderPassEncoder pass =
        khora_gpu_pass(commands, &(khora_pass_desc){.name = "ui", .color = output->view, .keep_color = true});
    wgpuRenderPassEncoderSetIndexBuffer(pass, agent->indices, WGPUIndexFormat_Uint16, 0, WGPU_WHOLE_SIZE);
    for (const khora_ui* ui = agent->lowest; ui != nullptr; ui = ui->above) {
        if (ui->quad_count > 1) {
            record_layer(agent, ui, khora_drawing_service_get(engine->services), pass);
        }
    }
    return khora_gpu_end(commands, context->error);
}

khora_lane khora_overlay_lane() {
    return (khora_lane){.name = "Overlay", .execute = execute};
}
