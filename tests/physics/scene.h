// A world with physics and no GPU, stepped by hand.
#pragma once

#include "support/support.h"

#include <khora/assets.h>
#include <khora/physics.h>

constexpr float GRAVITY = 9.81f;
constexpr float STEP = 1.0f / 60;

typedef struct scene {
    khora_world* world;
    khora_assets* assets;
    khora_runtime* runtime;
    khora_physics* physics;
    test_allocator memory;
    test_log log;
    int events[4]; // By kind, counted by `run`.
    khora_contact latest;
} scene;

void open_scene(scene* s, int threads, const khora_physics_desc* desc);

// Checks that nothing leaked, and that no problem went unasked for.
void close_scene(scene* s);

// One frame.
void advance(scene* s, double seconds);

// One frame for each step.
void run(scene* s, int steps);

khora_entity add(scene* s, khora_vec3 position, khora_collider collider, khora_body body);
khora_entity add_floor(scene* s); // Its top is at y = 0.
khora_collider box(float x, float y, float z);
khora_collider ball(float radius);
khora_vec3 position_of(const scene* s, khora_entity entity);
khora_vec3 velocity_of(const scene* s, khora_entity entity);
void expect_problem(scene* s, khora_result code, const char* text);

#define assert_near(value, expected, tolerance) assert_float_equal(value, expected, tolerance)
#define assert_same_entity(a, b) assert_true(khora_entity_equals(a, b))

int set_up_scene(void** state);
int tear_down_scene(void** state);
#define SCENE_TEST(function) cmocka_unit_test_setup_teardown(function, set_up_scene, tear_down_scene)

int run_adaptation_tests();
int run_character_tests();
int run_contact_tests();
int run_edit_tests();
int run_fault_tests();
int run_joint_tests();
int run_model_tests();
int run_motion_tests();
int run_shape_tests();
