// A brick tower in the square, which a fireball brings down once in each tour. The bricks are debris, so they are the
// physics agent's lever; the fireball is a gameplay body, and flies the same way under every strategy.
//
// From afar, one mesh stands in for the bricks. They are cleared and laid again unseen, a course in each step.
#include "sculpture.h"

constexpr double IMPACT_SECONDS = 43.0;
constexpr float FLIGHT_SECONDS = 1.2f;
constexpr float TOWER_RADIUS = 2.3f;

// Courses are counted within a storey.
constexpr int STOREYS = 4;
constexpr int STOREY_COURSES = 13;
constexpr int FIRST_WINDOW = 5;
constexpr int LAST_WINDOW = 8;
constexpr int FIRST_BAND = 11;
constexpr int WINDOW_EVERY = 3;
static_assert(STOREYS * STOREY_COURSES == TOWER_COURSES);

static const khora_vec3 brick_size = {0.55f, 0.22f, 0.3f};
static const khora_vec3 impact = {SQUARE_X, 1.6f, 0};

static khora_asset brick_mesh(khora_demo* demo, khora_asset material) {
    return khora_mesh_from_shape(demo->assets, &(khora_shape){.size = brick_size, .material = material}, &demo->error);
}

// Plaster, with lacquered bands and rows of lit windows.
static khora_demo_finish finish_of(int course, int place) {
    int in_storey = course % STOREY_COURSES;
    if (in_storey >= FIRST_WINDOW && in_storey <= LAST_WINDOW && place % WINDOW_EVERY == 0) {
        return FINISH_WINDOW;
    }
    return in_storey >= FIRST_BAND ? FINISH_LACQUER : FINISH_PLASTER;
}

static void sculpt_stand_in(khora_demo_sculpture* sculpture) {
    float radius = TOWER_RADIUS + brick_size.z / 2;
    float band = (float)FIRST_BAND * brick_size.y;
    float top = (float)STOREY_COURSES * brick_size.y;
    khora_vec3 window = {brick_size.x, (float)(LAST_WINDOW + 1 - FIRST_WINDOW) * brick_size.y, 0.05f};
    for (int storey = 0; storey < STOREYS; storey++) {
        khora_vec3 base = {0, top * (float)storey, 0};
        khora_demo_pose(sculpture, base, (khora_vec3){0, 1, 0}, 0);
        KHORA_DEMO_LATHE(sculpture, FINISH_PLASTER, (khora_vec3){}, 16, {radius, 0}, {radius, band});
        KHORA_DEMO_LATHE(sculpture, FINISH_LACQUER, (khora_vec3){}, 16, {radius, band}, {radius, top}, {0, top});
        for (int place = 0; place < BRICKS_AROUND; place += WINDOW_EVERY) {
            khora_demo_pose(sculpture, base, (khora_vec3){0, 1, 0}, 2 * KHORA_PI * (float)place / (float)BRICKS_AROUND);
            khora_demo_box(sculpture, FINISH_WINDOW, (khora_vec3){0, (float)FIRST_WINDOW * brick_size.y, radius},
                           window);
        }
    }
}

static void lay_course(khora_demo* demo, int course) {
    khora_demo_collapse* collapse = &demo->collapse;
    khora_collider collider = {.size = brick_size, .friction = 0.7f};
    khora_body body = {KHORA_BODY_COSMETIC, .damping = 0.1f, .angular_damping = 0.3f, .starts_asleep = true};
    for (int place = 0; place < BRICKS_AROUND; place++) {
        float angle = ((float)place + 0.5f * (float)(course % 2)) * 2 * KHORA_PI / (float)BRICKS_AROUND;
        khora_transform transform = {khora_demo_around(angle, TOWER_RADIUS, ((float)course + 0.5f) * brick_size.y),
                                     .rotation = khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, angle)};
        transform.position.x += SQUARE_X;
        // The lanterns overhead drown the moon's shadows here.
        khora_renderable renderable = {collapse->meshes[finish_of(course, place)], .hidden = true,
                                       .casts_no_shadow = true};
        const khora_component_value values[] = {khora_transform_value(&transform), khora_renderable_value(&renderable),
                                                khora_collider_value(&collider), khora_body_value(&body)};
        collapse->bricks[course][place] = khora_entity_create(demo->world, values, KHORA_COUNT(values), &demo->error);
    }
}

static void clear_course(khora_demo* demo, int course) {
    for (int place = 0; place < BRICKS_AROUND; place++) {
        khora_entity_destroy(demo->world, demo->collapse.bricks[course][place]);
    }
}

static void show(khora_demo* demo, khora_entity entity, bool shown) {
    khora_renderable* renderable = khora_renderable_edit(demo->world, entity);
    if (renderable != nullptr) {
        renderable->hidden = !shown;
    }
}

static void show_bricks(khora_demo* demo, bool shown) {
    for (int i = 0; i < TOWER_COURSES * BRICKS_AROUND; i++) {
        show(demo, demo->collapse.bricks[i / BRICKS_AROUND][i % BRICKS_AROUND], shown);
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

// The fixed steps since that moment of the tour, or until it if negative.
static long long steps_since(const khora_time* time, double seconds) {
    long long tour = llround(KHORA_DEMO_SECONDS / time->fixed_delta);
    return (long long)time->step % tour - llround(seconds / time->fixed_delta);
}

static khora_result direct(void* state, khora_engine_context* context) {
    khora_demo* demo = state;
    // The step before a cut is the last of the frame that shows it.
    long long arrived = steps_since(context->time, SQUARE_SHOT_START) + 1;
    long long left = steps_since(context->time, SQUARE_SHOT_END) + 1;
    if (arrived == 0 || left == 0) {
        show_bricks(demo, arrived == 0);
        show(demo, demo->collapse.stand_in, false);
        khora_entity_destroy(demo->world, demo->collapse.fireball);
    } else if (steps_since(context->time, IMPACT_SECONDS - FLIGHT_SECONDS) == 0) {
        launch_fireball(demo);
    } else if (steps_since(context->time, IMPACT_SECONDS) == 0) {
        strike(demo, khora_find_physics(context->runtime));
    } else if (left > 0 && left <= TOWER_COURSES) {
        clear_course(demo, TOWER_COURSES - (int)left);
    } else if (left > TOWER_COURSES && left <= 2LL * TOWER_COURSES) {
        lay_course(demo, (int)left - TOWER_COURSES - 1);
    } else if (steps_since(context->time, 0) == 0) {
        show(demo, demo->collapse.stand_in, true);
    }
    return KHORA_OK;
}

void khora_demo_raise_tower(khora_demo* demo, khora_engine* engine) {
    khora_demo_collapse* collapse = &demo->collapse;
    static const khora_demo_finish used[] = {FINISH_PLASTER, FINISH_LACQUER, FINISH_WINDOW};
    for (int i = 0; i < KHORA_COUNT(used); i++) {
        collapse->meshes[used[i]] = brick_mesh(demo, demo->finishes[used[i]]);
    }
    khora_shape ball = {KHORA_SHAPE_SPHERE, .radius = 0.9f, .material = demo->hues[HUE_AMBER]};
    collapse->fireball_mesh = khora_mesh_from_shape(demo->assets, &ball, &demo->error);
    khora_renderable stand_in = {khora_demo_sculpt(demo, "tower", sculpt_stand_in), .casts_no_shadow = true};
    collapse->stand_in = khora_demo_place(demo, &(khora_demo_prop){.position.x = SQUARE_X, .renderable = stand_in});

    khora_collider ground = {.size = {200, 2, 200}, .offset = {SQUARE_X, -1, 0}, .friction = 0.8f};
    khora_component_value value = khora_collider_value(&ground);
    khora_entity_create(demo->world, &value, 1, &demo->error);
    for (int course = 0; course < TOWER_COURSES; course++) {
        lay_course(demo, course);
    }
    if (demo->error.code == KHORA_OK && khora_physics_sync(khora_engine_physics(engine), &demo->error) == KHORA_OK) {
        khora_hook hook = {KHORA_HOOK_BEFORE_PHASE, KHORA_PHASE_FIXED_STEP, .run = direct, .state = demo};
        khora_add_hook(khora_engine_runtime(engine), &hook, &demo->error);
    }
}
