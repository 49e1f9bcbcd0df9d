// The animation agent. Whatever gameplay can see happens in its hooks, which no strategy affects.
#include "animation/actors.h"

static khora_result drive_world(khora_animation* animation, double time, khora_error* error) {
    animation->now = time;
    khora_result result = khora_sync_actors(animation, error);
    khora_for_each_actor(animation, khora_drive, nullptr);
    return result;
}

static khora_result before_step(void* state, khora_engine_context* context) {
    khora_animation* animation = state;
    animation->step_time = (double)context->time->step * context->time->fixed_delta;
    return drive_world(animation, animation->step_time, context->error);
}

static khora_result after_steps(void* state, khora_engine_context* context) {
    return drive_world(state, context->time->elapsed, context->error);
}

// The game's own hooks come between the last one and this, so they can adjust a pose.
static khora_result before_extraction(void* state, khora_engine_context* context) {
    khora_animation* animation = state;
    animation->frame = context->time->frame;
    khora_result result = khora_sync_actors(animation, context->error);
    khora_for_each_actor(animation, khora_prepare_pose, nullptr);
    return result;
}

static const khora_hook hooks[] = {
    {.point = KHORA_HOOK_BEFORE_PHASE, .phases = KHORA_PHASE_FIXED_STEP, .run = before_step},
    {.point = KHORA_HOOK_BEFORE_EXTRACT, .run = after_steps},
    {.point = KHORA_HOOK_BEFORE_EXTRACT, .run = before_extraction, .last = true},
};

static khora_result for_each_hook(khora_animation* animation,
                                  khora_result (*action)(khora_runtime*, const khora_hook*, khora_error*),
                                  khora_error* error) {
    khora_result result = KHORA_OK;
    for (int i = 0; i < KHORA_COUNT(hooks) && result == KHORA_OK; i++) {
        khora_hook hook = hooks[i];
        hook.state = animation;
        result = action(animation->runtime, &hook, error);
    }
    return result;
}

static khora_result extract(void* state, khora_engine_context*, float* counters) {
    const khora_animation* animation = state;
    size_t joints = 0;
    for (size_t i = 0; i < animation->actor_count; i++) {
        const khora_actor* actor = &animation->actors[i];
        joints += actor->is_left_to_lane && actor->is_stale ? actor->rig->node_count : 0;
    }
    counters[0] = (float)joints;
    counters[1] = (float)animation->actor_count;
    return KHORA_OK;
}

static void destroy(void* state) {
    khora_animation* animation = state;
    for_each_hook(animation, khora_remove_hook, nullptr);
    khora_slots* services = khora_runtime_context(animation->runtime)->services;
    const khora_animation_service* service = khora_animation_service_get(services);
    if (service != nullptr && service->animation == animation) {
        khora_animation_service_remove(services);
    }
    khora_watch_destroy(animation->roots);
    khora_watch_destroy(animation->skeletons);
    khora_free_actors(animation);
    khora_release(animation->allocator, animation);
}

// Until the agent has been added, `khora_add_animation_agent` does the cleaning up.
static void on_shutdown(void* state) {
    const khora_animation* animation = state;
    if (animation->is_added) {
        destroy(state);
    }
}

static bool add_watches(khora_animation* animation, khora_error* error) {
    khora_watch_desc roots = {.filter.with = {khora_model_root_key()}};
    khora_watch_desc skeletons = {.filter.with = {khora_skeleton_node_key(), khora_transform_key()}};
    animation->roots = khora_watch_create(animation->world, &roots, error);
    animation->skeletons =
        animation->roots != nullptr ? khora_watch_create(animation->world, &skeletons, error) : nullptr;
    return animation->skeletons != nullptr;
}

static khora_result on_initialize(void* state, khora_engine_context* context) {
    bool stored = khora_animation_service_put(context->services, &(khora_animation_service){state}) != nullptr;
    return stored ? KHORA_OK : khora_animation_out_of_memory(context->error);
}

static bool add_agent(khora_animation* animation, khora_error* error) {
    static const char* const counters[] = {"joints", "characters"};
    khora_stock_agent agent = {
        .info = {.name = "animation",
                 .state = animation,
                 .state_type = "khora_animation",
                 .timing.phases = KHORA_PHASE_TRANSFORM,
                 .access = KHORA_ACCESS_READS_WORLD,
                 .counters = counters,
                 .counter_count = KHORA_COUNT(counters),
                 .weight = 0.3f,
                 .on_initialize = on_initialize,
                 .extract = extract,
                 .on_shutdown = on_shutdown},
        .lanes = &khora_skinning_lane,
        .lane_count = 1,
    };
    animation->is_added = khora_add_stock_agent(animation->runtime, &agent, error).generation != 0;
    return animation->is_added;
}

khora_animation* khora_add_animation_agent(khora_runtime* runtime, const khora_assets* assets, khora_error* error) {
    const khora_engine_context* context = khora_runtime_context(runtime);
    if (context->world == nullptr || assets == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "the animation agent needs a runtime with a world, and an asset store");
        return nullptr;
    }
    khora_animation* animation = khora_allocate(context->allocator, 1, sizeof *animation);
    if (animation == nullptr) {
        khora_animation_out_of_memory(error);
        return nullptr;
    }
    *animation = (khora_animation){
        .runtime = runtime,
        .world = context->world,
        .assets = assets,
        .allocator = context->allocator,
        .logger = context->logger,
        .pool = context->pool,
        .now = context->time->elapsed,
    };
    if (!add_watches(animation, error) || for_each_hook(animation, khora_add_hook, error) != KHORA_OK ||
        !add_agent(animation, error)) {
        destroy(animation);
        return nullptr;
    }
    return animation;
}
