#include "scene.h"

#include <stdlib.h>

static khora_result update_transforms(void* state, khora_engine_context* context) {
    khora_update_transforms(state, context->pool);
    return KHORA_OK;
}

void open_scene(scene* s, int threads, const khora_physics_desc* desc) {
    *s = (scene){};
    khora_allocator allocator = test_allocator_hooks(&s->memory);
    s->world = khora_world_create(&(khora_world_desc){allocator}, nullptr);
    s->assets = khora_assets_create(nullptr, nullptr);
    khora_runtime_desc runtime = {.threads = threads,
                                  .no_threads = threads == 1,
                                  .world = s->world,
                                  .gorna.quality = KHORA_QUALITY_MAX,
                                  .allocator = allocator,
                                  .logger = test_log_hooks(&s->log)};
    s->runtime = khora_runtime_create(&runtime, nullptr);
    assert_non_null(s->runtime);
    khora_asset_service_put(khora_runtime_context(s->runtime)->services, &(khora_asset_service){s->assets});
    khora_physics_desc small = {2048, 2048, 16384};
    s->physics = khora_add_physics_agent(s->runtime, desc != nullptr ? desc : &small, nullptr);
    assert_non_null(s->physics);
    khora_hook hook = {KHORA_HOOK_BEFORE_EXTRACT, .run = update_transforms, .state = s->world};
    assert_int_equal(khora_add_hook(s->runtime, &hook, nullptr), KHORA_OK);
}

void close_scene(scene* s) {
    khora_error error = {};
    khora_physics_sync(s->physics, &error);
    khora_runtime_destroy(s->runtime);
    khora_assets_destroy(s->assets);
    khora_world_destroy(s->world);
    assert_string_equal(error.message, "");
    assert_int_equal(s->memory.live, 0);
}

int set_up_scene(void** state) {
    *state = malloc(sizeof(scene));
    open_scene(*state, 1, nullptr);
    return 0;
}

int tear_down_scene(void** state) {
    close_scene(*state);
    free(*state);
    return 0;
}

void advance(scene* s, double seconds) {
    khora_set_next_delta(s->runtime, seconds, nullptr);
    khora_runtime_begin_frame(s->runtime);
    assert_int_equal(khora_runtime_run(s->runtime, nullptr), KHORA_OK);
    khora_runtime_end_frame(s->runtime);
}

void run(scene* s, int steps) {
    for (int step = 0; step < steps; step++) {
        advance(s, 1.0 / 60);
        khora_contacts contacts = khora_step_contacts(s->physics);
        for (int i = 0; i < contacts.count; i++) {
            s->events[contacts.items[i].kind]++;
            s->latest = contacts.items[i];
        }
    }
}

khora_entity add(scene* s, khora_vec3 position, khora_collider collider, khora_body body) {
    return KHORA_ENTITY(s->world, khora_transform_value(&(khora_transform){.position = position}),
                        khora_collider_value(&collider), khora_body_value(&body));
}

khora_entity add_floor(scene* s) {
    return KHORA_ENTITY(s->world, khora_collider_value(&(khora_collider){.size = {200, 1, 200}, .offset.y = -0.5f}));
}

khora_collider box(float x, float y, float z) {
    return (khora_collider){.size = {x, y, z}};
}

khora_collider ball(float radius) {
    return (khora_collider){KHORA_COLLIDER_SPHERE, .radius = radius};
}

khora_vec3 position_of(const scene* s, khora_entity entity) {
    return khora_mat4_position(khora_compute_world_matrix(s->world, entity));
}

khora_vec3 velocity_of(const scene* s, khora_entity entity) {
    return khora_body_motion(s->physics, entity).velocity;
}

void expect_problem(scene* s, khora_result code, const char* text) {
    khora_error error;
    assert_int_equal(khora_physics_sync(s->physics, &error), code);
    assert_contains(error.message, text);
}
