// A brick tower in the square, which a fireball brings down once in each tour. The bricks are debris, so they are the
// physics agent's lever; the fireball is a gameplay body, and flies the same way under every strategy.
#include "festival.h"

constexpr double IMPACT_SECONDS = 43.0;
constexpr float FLIGHT_SECONDS = 1.2f;
constexpr float TOWER_RADIUS = 2.3f;

enum { BRICKS_AROUND = 32, COURSES = 68 };

static const khora_vec3 brick_size = {0.42f, 0.17f, 0.3f};
static const khora_vec3 impact = {SQUARE_X, 1.6f, 0};

static khora_asset brick_mesh(khora_demo* demo, khora_asset material) {
    return khora_mesh_from_shape(demo->assets, &(khora_shape){.size = brick_size, .material = material}, &demo->error);
}

// Plaster, with lacquered bands and rows of lit windows.
static int finish_of(int course, int place) {
    int in_storey = course % 17;
    if (in_storey >= 7 && in_storey <= 11 && place % 4 == 0) {
        return 2;
    }
    return in_storey >= 15 || in_storey == 0 ? 1 : 0;
}

static void lay_bricks(khora_demo* demo) {
    khora_demo_collapse* collapse = &demo->collapse;
    khora_collider collider = {.size = brick_size, .friction = 0.7f};
    khora_body body = {KHORA_BODY_COSMETIC, .damping = 0.1f, .angular_damping = 0.3f, .starts_asleep = true};
    for (int i = 0; i < BRICKS_AROUND * COURSES; i++) {
        int course = i / BRICKS_AROUND;
        int place = i % BRICKS_AROUND;
        float angle = ((float)place + 0.5f * (float)(course % 2)) * 2 * KHORA_PI / (float)BRICKS_AROUND;
        khora_transform transform = {khora_demo_around(angle, TOWER_RADIUS, ((float)course + 0.5f) * brick_size.y),
                                     .rotation = khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, angle)};
        transform.position.x += SQUARE_X;
        khora_renderable renderable = {.mesh = collapse->meshes[finish_of(course, place)]};
        const khora_component_value values[] = {khora_transform_value(&transform), khora_renderable_value(&renderable),
                                                khora_collider_value(&collider), khora_body_value(&body)};
        collapse->bricks[i] = khora_entity_create(demo->world, values, KHORA_COUNT(values), &demo->error);
    }
}

static void launch_fireball(khora_demo* demo) {
    khora_vec3 start = {SQUARE_X - 14, 15, -17};
    khora_vec3 velocity = khora_vec3_scale(khora_vec3_subtract(impact, start), 1 / FLIGHT_SECONDS);
    velocity.y += 9.81f * FLIGHT_SECONDS / 2;
    demo->collapse.fireball = KHORA_ENTITY(
        demo->world, khora_transform_value(&(khora_transform){.position = start}),
        khora_renderable_value(&(khora_renderable){demo->collapse.fireball_mesh, .casts_no_shadow = true}),
        khora_light_value(&(khora_light){.color = {1, 0.5f, 0.2f}, .intensity = 120, .range = 14}),
        khora_collider_value(&(khora_collider){KHORA_COLLIDER_SPHERE, .radius = 0.9f, .restitution = 0.3f}),
        khora_body_value(&(khora_body){.mass = 500, .velocity = velocity}));
}

static void strike(khora_demo* demo, khora_physics* physics) {
    khora_explode(physics, impact, 4.5f, 11, nullptr);
    khora_demo_sound_crash(demo, impact);
    khora_body* fireball = khora_body_edit(demo->world, demo->collapse.fireball);
    if (fireball != nullptr) {
        fireball->damping = 3;
    }
}

static void rebuild(khora_demo* demo) {
    khora_entity_destroy(demo->world, demo->collapse.fireball);
    for (int i = 0; i < KHORA_COUNT(demo->collapse.bricks); i++) {
        khora_entity_destroy(demo->world, demo->collapse.bricks[i]);
    }
    lay_bricks(demo);
}

static khora_result direct(void* state, khora_engine_context* context) {
    double rate = 1 / context->time->fixed_delta;
    long long step = (long long)context->time->step % llround(KHORA_DEMO_SECONDS * rate);
    if (step == llround((IMPACT_SECONDS - FLIGHT_SECONDS) * rate)) {
        launch_fireball(state);
    } else if (step == llround(IMPACT_SECONDS * rate)) {
        strike(state, khora_find_physics(context->runtime));
    } else if (step == 0 && context->time->step > 0) {
        rebuild(state);
    }
    return KHORA_OK;
}

void khora_demo_raise_tower(khora_demo* demo, khora_engine* engine) {
    static_assert(BRICKS_AROUND * COURSES == TOWER_BRICKS, "the tower has room for each brick");
    khora_demo_collapse* collapse = &demo->collapse;
    collapse->meshes[0] = brick_mesh(demo, demo->finishes[FINISH_PLASTER]);
    collapse->meshes[1] = brick_mesh(demo, demo->finishes[FINISH_LACQUER]);
    collapse->meshes[2] = brick_mesh(demo, demo->finishes[FINISH_WINDOW]);
    khora_shape ball = {KHORA_SHAPE_SPHERE, .radius = 0.9f, .material = demo->hues[HUE_AMBER]};
    collapse->fireball_mesh = khora_mesh_from_shape(demo->assets, &ball, &demo->error);

    khora_collider ground = {.size = {200, 2, 200}, .offset = {SQUARE_X, -1, 0}, .friction = 0.8f};
    khora_component_value value = khora_collider_value(&ground);
    khora_entity_create(demo->world, &value, 1, &demo->error);
    lay_bricks(demo);
    if (demo->error.code == KHORA_OK && khora_physics_sync(khora_engine_physics(engine), &demo->error) == KHORA_OK) {
        khora_hook hook = {KHORA_HOOK_BEFORE_PHASE, KHORA_PHASE_FIXED_STEP, .run = direct, .state = demo};
        khora_add_hook(khora_engine_runtime(engine), &hook, &demo->error);
    }
}
