#include "frame/frame_context.h"

#include "frame/dispatch.h"
#include "frame/scheduler.h"

#include <string.h>

struct khora_stage {
    atomic_size_t unfinished;
    khora_runtime* runtime;
    khora_stage* next;
    khora_name name;
};

bool khora_frame_context_init(khora_frame_context* frame, khora_runtime* runtime) {
    frame->runtime = runtime;
    frame->blackboard =
        (khora_slots){.runtime = runtime, .kind = KHORA_STORE_BLACKBOARD, .description = "the blackboard"};
    khora_arena_init(&frame->arena, &runtime->desc.allocator);
    khora_monitor_init(&frame->stage_lock);
    return khora_store_reserve(&frame->blackboard);
}

void khora_frame_context_destroy(khora_frame_context* frame) {
    khora_store_destroy(&frame->blackboard);
    khora_arena_destroy(&frame->arena);
    khora_monitor_destroy(&frame->stage_lock);
}

KHORA_EVERY_FRAME void khora_frame_context_reset(khora_frame_context* frame) {
    khora_store_clear(&frame->blackboard);
    frame->stages = nullptr;
    khora_arena_reset(&frame->arena);
}

khora_slots* khora_blackboard(khora_frame_context* frame) {
    return frame != nullptr ? &frame->blackboard : nullptr;
}

void* khora_frame_allocate(khora_frame_context* frame, size_t size) {
    return frame != nullptr ? khora_arena_allocate(&frame->arena, size) : nullptr;
}

khora_result khora_spawn_task(khora_frame_context* frame, khora_task_function* function, void* state) {
    if (frame == nullptr || function == nullptr) {
        return KHORA_ERROR_MISUSE;
    }
    khora_task* task = khora_arena_allocate(&frame->arena, sizeof *task);
    if (task == nullptr) {
        return KHORA_ERROR_OUT_OF_MEMORY;
    }
    *task = (khora_task){.function = function, .state = state, .unfinished = &frame->unfinished_tasks};
    khora_workers_spawn(frame->runtime->pool->workers, task);
    return KHORA_OK;
}

KHORA_EVERY_FRAME void khora_frame_finish_tasks(khora_frame_context* frame) {
    if (atomic_load(&frame->unfinished_tasks) != 0) {
        khora_workers_wait(frame->runtime->pool->workers, &frame->unfinished_tasks, KHORA_WORK_FRAME,
                           KHORA_WAITER_FRAME);
    }
}

khora_stage* khora_frame_stage(khora_frame_context* frame, const char* name) {
    khora_name checked;
    if (frame == nullptr || khora_name_set(&checked, name, "a stage", nullptr) != KHORA_OK) {
        return nullptr;
    }
    khora_monitor_lock(&frame->stage_lock);
    khora_stage* stage = frame->stages;
    while (stage != nullptr && strcmp(stage->name.text, name) != 0) {
        stage = stage->next;
    }
    if (stage == nullptr) {
        stage = khora_arena_allocate(&frame->arena, sizeof *stage);
        if (stage != nullptr) {
            *stage = (khora_stage){.unfinished = 1, .runtime = frame->runtime, .next = frame->stages, .name = checked};
            frame->stages = stage;
        }
    }
    khora_monitor_unlock(&frame->stage_lock);
    return stage;
}

void khora_stage_mark_done(khora_stage* stage) {
    if (stage != nullptr) {
        atomic_store(&stage->unfinished, 0);
        khora_workers_note_progress(stage->runtime->pool->workers);
    }
}

bool khora_stage_is_done(const khora_stage* stage) {
    return stage != nullptr && atomic_load(&stage->unfinished) == 0;
}

khora_result khora_stage_wait(khora_stage* stage, khora_error* error) {
    if (stage == nullptr) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "cannot wait for a stage that could not be made");
    }
    while (!khora_stage_is_done(stage) && khora_dispatch_own_next_step(stage->runtime)) {
    }
    if (!khora_workers_wait(stage->runtime->pool->workers, &stage->unfinished, KHORA_WORK_FRAME, KHORA_WAITER_STAGE)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "nothing that can run now marks stage \"%s\" as done",
                          stage->name.text);
    }
    return KHORA_OK;
}
