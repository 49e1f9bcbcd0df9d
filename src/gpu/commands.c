// Command lists: recording them on any thread, and submitting them in a fixed order.
#include "gpu/state.h"

khora_gpu_commands* khora_gpu_begin(khora_gpu* gpu, khora_agent_id agent, khora_gpu_stage stage, khora_error* error) {
    if (khora_check_device(gpu, error) != KHORA_OK) {
        return nullptr;
    }
    int index = atomic_fetch_add(&gpu->list_count, 1);
    if (index >= MAX_LISTS) {
        khora_fail(error, KHORA_ERROR_LIMIT, "a frame has room for %d GPU command lists", MAX_LISTS);
        return nullptr;
    }
    khora_gpu_commands* commands = &gpu->lists[index];
    *commands = (khora_gpu_commands){.gpu = gpu,
                                     .agent = agent,
                                     .stage = stage,
                                     .encoder = wgpuDeviceCreateCommandEncoder(gpu->info.device, nullptr)};
    return commands;
}

static void end_pass(khora_gpu_commands* commands) {
    if (commands->render_pass) {
        wgpuRenderPassEncoderEnd(commands->render_pass);
        wgpuRenderPassEncoderRelease(commands->render_pass);
        commands->render_pass = nullptr;
    }
    if (commands->compute_pass) {
        wgpuComputePassEncoderEnd(commands->compute_pass);
        wgpuComputePassEncoderRelease(commands->compute_pass);
        commands->compute_pass = nullptr;
    }
}

static void finish_list(void* state) {
    khora_gpu_commands* commands = state;
    end_pass(commands);
    commands->finished = wgpuCommandEncoderFinish(commands->encoder, nullptr);
    wgpuCommandEncoderRelease(commands->encoder);
}

static void drop_list(khora_gpu_commands* commands) {
    if (commands->finished) {
        wgpuCommandBufferRelease(commands->finished);
        commands->finished = nullptr;
    }
}

// wgpu aborts on being given a faulty command buffer, so none may get past this.
khora_result khora_gpu_end(khora_gpu_commands* commands, khora_error* error) {
    fault_trap trap;
    khora_set_trap(commands->gpu, &trap);
    if (!khora_guard_in_place(finish_list, commands)) {
        khora_abandon_device(commands->gpu->faults);
    }
    commands->encoder = nullptr;
    khora_result result = khora_check_trap(commands->gpu, &trap, "record its commands", error);
    if (result != KHORA_OK) {
        drop_list(commands);
    }
    return result;
}

WGPUCommandEncoder khora_gpu_encoder(khora_gpu_commands* commands) {
    end_pass(commands);
    return commands->encoder;
}

static WGPURenderPassEncoder begin_pass(WGPUCommandEncoder encoder, const khora_pass_desc* desc,
                                        const WGPURenderPassTimestampWrites* writes) {
    WGPURenderPassColorAttachment color = {
        .view = desc->color,
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = desc->keep_color ? WGPULoadOp_Load : WGPULoadOp_Clear,
        .storeOp = WGPUStoreOp_Store,
        .clearValue = desc->clear_color,
    };
    WGPURenderPassDepthStencilAttachment depth = {
        .view = desc->depth,
        .depthLoadOp = desc->keep_depth ? WGPULoadOp_Load : WGPULoadOp_Clear,
        .depthStoreOp = WGPUStoreOp_Store,
    };
    WGPURenderPassDescriptor full = {
        .label = string_view(desc->name),
        .colorAttachmentCount = desc->color ? 1 : 0,
        .colorAttachments = &color,
        .depthStencilAttachment = desc->depth ? &depth : nullptr,
        .timestampWrites = writes,
    };
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(encoder, &full);
    if (desc->width > 0 && desc->height > 0) {
        wgpuRenderPassEncoderSetViewport(pass, 0, 0, (float)desc->width, (float)desc->height, 0, 1);
        wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, (uint32_t)desc->width, (uint32_t)desc->height);
    }
    return pass;
}

WGPURenderPassEncoder khora_gpu_pass(khora_gpu_commands* commands, const khora_pass_desc* desc) {
    end_pass(commands);
    WGPURenderPassTimestampWrites writes;
    bool timed = khora_time_pass(commands, desc->name, &writes);
    commands->draws_output |= desc->color && desc->color == commands->gpu->output.view;
    commands->render_pass = begin_pass(commands->encoder, desc, timed ? &writes : nullptr);
    return commands->render_pass;
}

WGPUComputePassEncoder khora_gpu_compute_pass(khora_gpu_commands* commands, const char* name) {
    end_pass(commands);
    WGPURenderPassTimestampWrites slots = {};
    bool timed = khora_time_pass(commands, name, &slots);
    WGPUComputePassTimestampWrites writes = {slots.querySet, slots.beginningOfPassWriteIndex,
                                             slots.endOfPassWriteIndex};
    WGPUComputePassDescriptor desc = {.label = string_view(name), .timestampWrites = timed ? &writes : nullptr};
    commands->compute_pass = wgpuCommandEncoderBeginComputePass(commands->encoder, &desc);
    return commands->compute_pass;
}

void khora_draw_screen(WGPURenderPassEncoder pass, const khora_pipeline* pipeline, WGPUBindGroup group) {
    if (khora_use_pipeline(pass, pipeline)) {
        if (group) {
            wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
        }
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    }
}

static int list_count(khora_gpu* gpu) {
    int count = atomic_load(&gpu->list_count);
    return count < MAX_LISTS ? count : MAX_LISTS;
}

void khora_drop_lists(khora_gpu* gpu) {
    for (int i = 0; i < list_count(gpu); i++) {
        khora_gpu_commands* commands = &gpu->lists[i];
        if (commands->encoder) {
            khora_gpu_end(commands, nullptr);
        }
        drop_list(commands);
    }
    drop_list(&gpu->closing_list);
    atomic_store(&gpu->list_count, 0);
    khora_forget_passes(gpu);
}

// Uploads are kept, since nothing will send them again.
void khora_drop_output_lists(khora_gpu* gpu) {
    for (int i = 0; i < list_count(gpu); i++) {
        if (gpu->lists[i].draws_output) {
            drop_list(&gpu->lists[i]);
        }
    }
}

static bool goes_after(const khora_gpu_commands* a, const khora_gpu_commands* b) {
    return a->stage != b->stage ? a->stage > b->stage : a->agent.index > b->agent.index;
}

// A stable sort of the lists that were ended without a fault.
static int order_lists(khora_gpu* gpu, const khora_gpu_commands** order) {
    int count = 0;
    for (int i = 0; i < list_count(gpu); i++) {
        const khora_gpu_commands* commands = &gpu->lists[i];
        if (!commands->finished) {
            continue;
        }
        int place = count++;
        for (; place > 0 && goes_after(order[place - 1], commands); place--) {
            order[place] = order[place - 1];
        }
        order[place] = commands;
    }
    return count;
}

khora_result khora_close_lists(khora_gpu* gpu, WGPUCommandBuffer buffers[MAX_LISTS + 1], size_t* count,
                               khora_error* error) {
    const khora_gpu_commands* order[MAX_LISTS];
    int ended = order_lists(gpu, order);
    bool output_drawn = false;
    for (int i = 0; i < ended; i++) {
        buffers[i] = order[i]->finished;
        output_drawn |= order[i]->draws_output;
    }

    // The GPU would wait for ever for the timestamps of a list that was dropped.
    if (ended < list_count(gpu)) {
        khora_forget_passes(gpu);
    }
    khora_gpu_commands* last = &gpu->closing_list;
    *last = (khora_gpu_commands){.gpu = gpu, .encoder = wgpuDeviceCreateCommandEncoder(gpu->info.device, nullptr)};
    if (gpu->output.view && !output_drawn) {
        khora_pass_desc black = {.name = "clear", .color = gpu->output.view, .clear_color.a = 1};
        last->render_pass = begin_pass(last->encoder, &black, nullptr);
    }
    khora_resolve_timers(gpu, khora_gpu_encoder(last));
    khora_result result = khora_gpu_end(last, error);
    buffers[ended] = last->finished;
    *count = (size_t)ended + 1;
    return result;
}
