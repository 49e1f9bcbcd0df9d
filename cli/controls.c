#include "controls.h"

// What the user asked for in one frame.
typedef struct motion {
    khora_vec2 orbit; // In radians, to the right and down, as is `look`.
    khora_vec2 look;
    khora_vec3 travel; // In the camera's space, in units of the distance to what it orbits.
    float zoom;        // In notches of the wheel.
} motion;

static float held(const khora_input* input, khora_button button) {
    return khora_is_down(input, button) ? 1 : 0;
}

// Goes through the events, since one slow frame can hold a whole drag and the motion before and after it.
static void read_drags(khora_button* dragging, const khora_input* input, bool pans, float height, motion* asked) {
    for (int i = 0; i < input->event_count; i++) {
        const khora_event* event = &input->events[i];
        khora_vec2 drag = {event->motion.x / height, event->motion.y / height};
        bool drags = event->button >= KHORA_MOUSE_LEFT && event->button <= KHORA_MOUSE_RIGHT;
        if (event->kind == KHORA_EVENT_PRESS && drags) {
            *dragging = pans ? KHORA_MOUSE_MIDDLE : event->button;
        } else if (event->kind == KHORA_EVENT_RELEASE && drags) {
            *dragging = KHORA_NO_BUTTON;
        }
        if (event->kind != KHORA_EVENT_POINTER) {
            continue;
        }
        if (*dragging == KHORA_MOUSE_MIDDLE) {
            asked->travel = khora_vec3_add(asked->travel, (khora_vec3){-drag.x, drag.y, 0});
        } else if (*dragging == KHORA_MOUSE_LEFT) {
            asked->orbit = (khora_vec2){asked->orbit.x + drag.x * KHORA_PI, asked->orbit.y + drag.y * KHORA_PI};
        } else if (*dragging == KHORA_MOUSE_RIGHT) {
            asked->look = (khora_vec2){asked->look.x + drag.x * 2, asked->look.y + drag.y * 2};
        }
    }
}

static motion read_motion(khora_button* dragging, const khora_input* input, float seconds, float height,
                          float flying_speed) {
    bool shift = khora_is_down(input, KHORA_KEY_LEFT_SHIFT) || khora_is_down(input, KHORA_KEY_RIGHT_SHIFT);
    const khora_gamepad* gamepad = &input->gamepads[0];
    khora_vec2 along = khora_movement(input);
    float rise = held(input, KHORA_KEY_E) - held(input, KHORA_KEY_Q) + gamepad->triggers.y - gamepad->triggers.x;
    motion asked = {
        .look = {gamepad->right_stick.x * seconds * 2, gamepad->right_stick.y * seconds * -2},
        .travel =
            khora_vec3_scale((khora_vec3){along.x, rise, -along.y}, flying_speed * seconds * (shift ? 4.0f : 1.0f)),
        .zoom = input->wheel.y,
    };
    read_drags(dragging, input, shift, height, &asked);
    return asked;
}

static bool is_still(const motion* asked) {
    return asked->orbit.x == 0 && asked->orbit.y == 0 && asked->look.x == 0 && asked->look.y == 0 && asked->zoom == 0 &&
           khora_vec3_length(asked->travel) == 0;
}

// Starts from wherever the scene's camera is now.
static void take_over(khora_cli_controls* controls, khora_world* world) {
    khora_entity active = khora_active_camera(world);
    const khora_camera* found = khora_camera_get(world, active);
    khora_camera lens = found != nullptr ? khora_camera_resolve(*found) : (khora_camera){};
    lens.far_plane = 0;
    khora_mat4 placed = khora_compute_world_matrix(world, active);
    khora_vec3 forward = khora_mat4_forward(placed);
    controls->eye = khora_mat4_position(placed);
    controls->yaw = atan2f(-forward.x, -forward.z);
    controls->pitch = asinf(khora_clamp(forward.y, -1, 1));
    controls->distance = controls->home.distance;
    controls->camera = KHORA_ENTITY(world, khora_transform_value(nullptr), khora_camera_value(&lens));
    khora_set_active_camera(world, controls->camera);
}

static khora_quat turn(khora_cli_controls* controls, khora_vec2 by) {
    controls->yaw -= by.x;
    controls->pitch = khora_clamp(controls->pitch - by.y, -KHORA_PI / 2, KHORA_PI / 2);
    return khora_quat_multiply(khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, controls->yaw),
                               khora_quat_from_axis_angle((khora_vec3){1, 0, 0}, controls->pitch));
}

static void move(khora_cli_controls* controls, const motion* asked, khora_world* world) {
    khora_quat rotation = turn(controls, asked->look);
    khora_vec3 to_pivot = khora_vec3_scale(khora_vec3_add(asked->travel, (khora_vec3){0, 0, -1}), controls->distance);
    khora_vec3 pivot = khora_vec3_add(controls->eye, khora_quat_rotate(rotation, to_pivot));

    float size = controls->home.size;
    float distance = khora_clamp(controls->distance * powf(0.87f, asked->zoom), size / 100, size * 100);
    khora_camera_edit(world, controls->camera)->half_height *= distance / controls->distance;
    controls->distance = distance;

    rotation = turn(controls, asked->orbit);
    controls->eye = khora_vec3_add(pivot, khora_quat_rotate(rotation, (khora_vec3){0, 0, distance}));
    khora_transform_set(world, controls->camera, &(khora_transform){.position = controls->eye, .rotation = rotation});
}

static void press_keys(khora_cli_controls* controls, khora_engine* engine, const khora_input* input) {
    khora_runtime* runtime = khora_engine_runtime(engine);
    if (khora_was_pressed(input, KHORA_KEY_ESCAPE)) {
        khora_engine_quit(engine);
    }
    if (khora_was_pressed(input, KHORA_KEY_P) || khora_was_pressed(input, KHORA_GAMEPAD_START)) {
        khora_set_paused(runtime, !khora_is_paused(runtime));
    }
    if (khora_was_pressed(input, KHORA_KEY_F11)) {
        controls->fullscreen = !controls->fullscreen;
        khora_engine_set_fullscreen(engine, controls->fullscreen);
    }
    if (khora_was_pressed(input, KHORA_KEY_R) || khora_was_pressed(input, KHORA_GAMEPAD_BACK)) {
        khora_entity_destroy(khora_engine_world(engine), controls->camera);
        khora_set_active_camera(khora_engine_world(engine), controls->home.camera);
        khora_announce_cut(runtime);
    }
}

void khora_cli_steer(khora_cli_controls* controls, khora_engine* engine) {
    khora_world* world = khora_engine_world(engine);
    const khora_input* input = khora_engine_input(engine);
    press_keys(controls, engine, input);

    bool steering = khora_entity_is_alive(world, controls->camera);
    float seconds = khora_min((float)khora_engine_time(engine)->real_delta, 0.25f);
    float height = khora_max(khora_engine_size(engine).y, 1);
    float flying_speed = controls->home.size / 3 / (steering ? controls->distance : controls->home.distance);
    motion asked = read_motion(&controls->dragging, input, seconds, height, flying_speed);
    if (is_still(&asked)) {
        return;
    }
    if (!steering) {
        take_over(controls, world);
    }
    if (khora_entity_is_alive(world, controls->camera)) {
        move(controls, &asked, world);
    }
}
