// The physics agent: its life, its work counters, and how it reports problems.
#include "physics/simulation.h"

#include <khora/assets.h>

#include <stdio.h>

enum { DEFAULT_BODIES = 1 << 16, DEFAULT_CONTACTS = 1 << 17, MOST_OF_EACH = 1 << 22, PROBLEMS_ALL_LOGGED = 16 };

khora_result khora_physics_blame(const khora_physics* physics, khora_entity entity, const khora_error* cause,
                                 khora_error* error) {
    const khora_model_node* node = khora_model_node_get(physics->world, entity);
    const khora_model_root* root = khora_model_root_get(physics->world, node != nullptr ? node->root : entity);
    const khora_model* model =
        root != nullptr && physics->assets != nullptr ? khora_model_get(physics->assets, root->model) : nullptr;
    char subject[512] = "physics";
    if (model != nullptr && node != nullptr) {
        snprintf(subject, sizeof subject, "%.400s: node %d", model->path, node->node);
    } else if (model != nullptr) {
        snprintf(subject, sizeof subject, "%.400s", model->path);
    } else if (entity.index != 0) {
        snprintf(subject, sizeof subject, "physics: entity %u", entity.index);
    }
    const char* name = khora_entity_name(physics->world, entity);
    return *name != 0 ? khora_fail(error, cause->code, "%s \"%.100s\": %s", subject, name, cause->message)
                      : khora_fail(error, cause->code, "%s: %s", subject, cause->message);
}

void khora_physics_report(khora_physics* physics, khora_entity entity, const khora_error* cause) {
    uint64_t count = ++physics->problem_count;
    khora_error problem;
    khora_physics_blame(physics, entity, cause, &problem);
    if (count <= PROBLEMS_ALL_LOGGED) {
        khora_log(physics->logger, KHORA_LOG_ERROR, "%s", problem.message);
    } else if ((count & (count - 1)) == 0) {
        khora_log(physics->logger, KHORA_LOG_ERROR, "%s (one of %llu problems)", problem.message,
                  (unsigned long long)count);
    }
    if (physics->problem.code == KHORA_OK) {
        physics->problem = problem;
    }
}

khora_result khora_physics_no_memory(khora_error* error) {
    return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
}

void khora_physics_report_no_memory(khora_physics* physics) {
    khora_error cause;
    khora_physics_no_memory(&cause);
    khora_physics_report(physics, (khora_entity){}, &cause);
}

khora_result khora_physics_sync(khora_physics* physics, khora_error* error) {
    khora_take_changes(physics);
    khora_result result = physics->problem.code;
    if (result != KHORA_OK && error != nullptr) {
        *error = physics->problem;
    }
    physics->problem.code = KHORA_OK;
    return result;
}

static khora_result show_frame(void* state, khora_engine_context* context) {
    khora_physics* physics = state;
    khora_touching* touching = &physics->touching;
    touching->frame_count = touching->frame == context->time->frame ? touching->event_count : 0;
    if (context->time->delta > 0) {
        khora_show_poses(physics, (float)context->time->interpolation);
    }
    // A burst of problems quietens the log for a while, not for ever.
    if (context->time->frame % 1024 == 0) {
        physics->problem_count = 0;
    }
    return KHORA_OK;
}

static khora_hook frame_hook(khora_physics* physics) {
    return (khora_hook){.point = KHORA_HOOK_BEFORE_EXTRACT, .run = show_frame, .state = physics};
}

static khora_result extract(void* state, khora_engine_context* context, float* counters) {
    khora_physics* physics = state;
    khora_hand_over_lines(physics, context);
    physics->steps_before_frame = context->time->step;
    physics->counted_debris = khora_busy_debris(physics);
    counters[0] = (float)physics->gameplay.awake_count;
    counters[1] = (float)physics->counted_debris;
    return KHORA_OK;
}

static void destroy(khora_physics* physics) {
    for (size_t i = 0; i < physics->tie_count; i++) {
        if (physics->ties[i].joint != nullptr) {
            khora_jolt_joint_destroy(physics->gameplay.jolt, physics->ties[i].joint);
        }
    }
    khora_space_close(physics, &physics->gameplay);
    khora_space_close(physics, &physics->debris);
    khora_close_shape_cache(&physics->shapes, physics->allocator);
    khora_watch* watches[] = {physics->models, physics->components, physics->transforms, physics->meshes};
    for (int i = 0; i < KHORA_COUNT(watches); i++) {
        khora_watch_destroy(watches[i]);
    }
    const khora_touching* touching = &physics->touching;
    void* arrays[] = {physics->links,     physics->dirty,     physics->ties,    touching->touches,
                      touching->pairs[0], touching->pairs[1], touching->events, physics->parts,
                      physics->ranked,    physics->lines,     physics};
    const khora_allocator* allocator = physics->allocator;
    for (int i = 0; i < KHORA_COUNT(arrays); i++) {
        khora_release(allocator, arrays[i]);
    }
}

// Until the agent has its id, `khora_add_physics_agent` cleans up.
static void on_shutdown(void* state) {
    khora_physics* physics = state;
    if (physics->agent.generation != 0) {
        khora_hook hook = frame_hook(physics);
        khora_remove_hook(physics->runtime, &hook, nullptr);
        destroy(physics);
    }
}

static khora_result resolve(khora_physics_desc* desc, khora_error* error) {
    int* limits[] = {&desc->max_bodies, &desc->max_debris, &desc->max_contacts};
    const int defaults[] = {DEFAULT_BODIES, DEFAULT_BODIES, DEFAULT_CONTACTS};
    for (int i = 0; i < KHORA_COUNT(limits); i++) {
        if (*limits[i] < 0 || *limits[i] > MOST_OF_EACH) {
            return khora_fail(error, KHORA_ERROR_MISUSE,
                              "a limit in khora_physics_desc is %d, and must be from 0 to %d", *limits[i],
                              MOST_OF_EACH);
        }
        *limits[i] = *limits[i] > 0 ? *limits[i] : defaults[i];
    }
    return KHORA_OK;
}

static bool enroll(khora_physics* physics, khora_error* error) {
    static const char* const counters[] = {"bodies", "debris"};
    khora_lane lane = khora_standard_physics_lane();
    khora_lane overlay = khora_physics_debug_lane();
    khora_stock_agent agent = {
        .info = {.name = "physics",
                 .state = physics,
                 .state_type = "khora_physics",
                 .timing = {.phases = KHORA_PHASE_FIXED_STEP, .importance = KHORA_CRITICAL},
                 .counters = counters,
                 .counter_count = KHORA_COUNT(counters),
                 .weight = 0.5f,
                 .extract = extract,
                 .on_shutdown = on_shutdown},
        .lanes = &lane,
        .lane_count = 1,
        .overlays = &overlay,
        .overlay_count = 1,
    };
    khora_hook hook = frame_hook(physics);
    if (khora_add_hook(physics->runtime, &hook, error) != KHORA_OK) {
        return false;
    }
    physics->agent = khora_add_stock_agent(physics->runtime, &agent, error);
    if (physics->agent.generation == 0) {
        khora_remove_hook(physics->runtime, &hook, nullptr);
    }
    return physics->agent.generation != 0;
}

khora_physics* khora_add_physics_agent(khora_runtime* runtime, const khora_physics_desc* desc, khora_error* error) {
    const khora_engine_context* context = khora_runtime_context(runtime);
    khora_physics_desc resolved = desc != nullptr ? *desc : (khora_physics_desc){};
    if (context->world == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "physics needs a runtime that has a world");
        return nullptr;
    }
    if (resolve(&resolved, error) != KHORA_OK) {
        return nullptr;
    }
    khora_physics* physics = khora_allocate(context->allocator, 1, sizeof *physics);
    if (physics == nullptr) {
        khora_physics_no_memory(error);
        return nullptr;
    }
    const khora_asset_service* service = khora_asset_service_get(context->services);
    *physics = (khora_physics){.desc = resolved,
                               .runtime = runtime,
                               .world = context->world,
                               .assets = service != nullptr ? service->assets : nullptr,
                               .pool = context->pool,
                               .allocator = context->allocator,
                               .logger = context->logger,
                               .account.allocator = *context->allocator,
                               .step_length = (float)context->time->fixed_delta,
                               .gravity = {0, -9.81f, 0},
                               .debris_stride = 1,
                               .steps_before_frame = context->time->step};
    physics->models =
        khora_watch_create(physics->world, &(khora_watch_desc){.filter.with = {khora_model_root_key()}}, error);
    if (physics->models == nullptr || !enroll(physics, error)) {
        destroy(physics);
        return nullptr;
    }
    return physics;
}

khora_physics* khora_find_physics(const khora_runtime* runtime) {
    return KHORA_AGENT_STATE(runtime, khora_find_agent(runtime, "physics"), khora_physics);
}

uint64_t khora_physics_hash(const khora_physics* physics) {
    uint64_t hash = 0;
    for (size_t slot = 0; slot < physics->gameplay.slot_limit; slot++) {
        const khora_rigid* rigid = &physics->gameplay.rigids[slot];
        if (rigid->body != nullptr) {
            khora_pose pose;
            khora_jolt_read_pose(rigid->body, &pose);
            khora_motion motion = khora_jolt_motion(rigid->body);
            hash = khora_hash(khora_hash(hash, &pose, sizeof pose), &motion, offsetof(khora_motion, awake));
        }
    }
    return hash;
}

khora_physics_counts khora_count_physics(const khora_physics* physics) {
    khora_physics_counts counts = {.bodies = physics->gameplay.count,
                                   .awake_bodies = physics->gameplay.awake_count,
                                   .debris = physics->debris.count,
                                   .awake_debris = physics->debris.awake_count,
                                   .memory = physics->account.bytes};
    const khora_slot_list* held = &physics->debris.lists[KHORA_LIST_HELD];
    for (size_t i = 0; i < held->count; i++) {
        counts.held_debris += physics->debris.rigids[held->slots[i]].debris.held;
    }
    for (size_t i = 0; i < physics->tie_count; i++) {
        counts.joints += physics->ties[i].joint != nullptr;
    }
    return counts;
}
