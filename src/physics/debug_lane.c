// The PhysicsDebug overlay: outlines of colliders, with contacts and joints, as lines for the renderer.
#include "physics/simulation.h"

#include <khora/draw.h>

enum { MOST_LINES = 1 << 19, CIRCLE_SIDES = 24 };

enum : uint32_t {
    STATIC_COLOR = 0x687484FF,
    KINEMATIC_COLOR = 0x40A0FFFF,
    AWAKE_COLOR = 0x50FF70FF,
    ASLEEP_COLOR = 0x207838FF,
    TRIGGER_COLOR = 0xFFD030FF,
    DEBRIS_COLOR = 0xC080FFFF,
    CONTACT_COLOR = 0xFF3030FF,
    JOINT_COLOR = 0xFF9020FF,
};

typedef struct pen {
    khora_physics* physics;
    khora_mat4 matrix;
    uint32_t color;
} pen;

// False once the picture is full.
static bool stroke(const pen* with, khora_vec3 from, khora_vec3 to) {
    khora_physics* physics = with->physics;
    if (physics->line_count == MOST_LINES ||
        !KHORA_RESERVE(physics->allocator, physics->lines, physics->line_capacity, physics->line_count + 1)) {
        return false;
    }
    physics->lines[physics->line_count++] = (khora_line){khora_mat4_transform_point(with->matrix, from),
                                                         khora_mat4_transform_point(with->matrix, to), with->color};
    return true;
}

static void draw_box(const pen* with, khora_vec3 size) {
    khora_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        khora_vec3 side = {(float)(i & 1) - 0.5f, (float)(i >> 1 & 1) - 0.5f, (float)(i >> 2) - 0.5f};
        corners[i] = khora_vec3_multiply(size, side);
        for (int axis = 1; axis < 8; axis *= 2) {
            if ((i & axis) != 0) {
                stroke(with, corners[i - axis], corners[i]);
            }
        }
    }
}

// From the tip of `first` towards that of `second`.
static void draw_arc(const pen* with, khora_vec3 center, khora_vec3 first, khora_vec3 second, int sides) {
    khora_vec3 from = khora_vec3_add(center, first);
    for (int i = 1; i <= sides; i++) {
        float angle = (float)i * 2 * KHORA_PI / (float)CIRCLE_SIDES;
        khora_vec3 to = khora_vec3_add_scaled(khora_vec3_add_scaled(center, first, cosf(angle)), second, sinf(angle));
        stroke(with, from, to);
        from = to;
    }
}

static void draw_round(const pen* with, const khora_collider* collider) {
    const float radii[] = {collider->radius, collider->radius + collider->taper};
    const float heights[] = {-collider->height / 2, collider->height / 2};
    for (int end = 0; end < 2; end++) {
        khora_vec3 center = {0, heights[end], 0};
        khora_vec3 x = {radii[end], 0, 0};
        khora_vec3 z = {0, 0, radii[end]};
        khora_vec3 pole = {0, end == 0 ? -radii[end] : radii[end], 0};
        draw_arc(with, center, x, z, end == 0 || collider->height > 0 ? CIRCLE_SIDES : 0);
        if (collider->kind != KHORA_COLLIDER_CYLINDER) {
            draw_arc(with, center, x, pole, CIRCLE_SIDES / 2);
            draw_arc(with, center, z, pole, CIRCLE_SIDES / 2);
        }
    }
    const khora_vec2 sides[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    for (int i = 0; i < KHORA_COUNT(sides) && collider->height > 0; i++) {
        stroke(with, (khora_vec3){sides[i].x * radii[0], heights[0], sides[i].y * radii[0]},
               (khora_vec3){sides[i].x * radii[1], heights[1], sides[i].y * radii[1]});
    }
}

static bool draw_triangle(void* context, const khora_vec3* corners) {
    return stroke(context, corners[0], corners[1]) && stroke(context, corners[1], corners[2]) &&
           stroke(context, corners[2], corners[0]);
}

static void draw_part(pen with, const khora_part* part) {
    with.matrix = khora_mat4_multiply(with.matrix, part->matrix);
    if (part->mesh_version != 0) {
        const khora_jolt_shape* shape = khora_mesh_shape(&with.physics->shapes, part);
        if (shape != nullptr) {
            khora_jolt_triangles(shape, draw_triangle, &with);
        }
    } else if (part->collider.kind == KHORA_COLLIDER_BOX) {
        draw_box(&with, part->collider.size);
    } else {
        draw_round(&with, &part->collider);
    }
}

static uint32_t color_of(const khora_rigid* rigid) {
    static const uint32_t colors[] = {[KHORA_BODY_DYNAMIC] = AWAKE_COLOR,
                                      [KHORA_BODY_KINEMATIC] = KINEMATIC_COLOR,
                                      [KHORA_BODY_STATIC] = STATIC_COLOR,
                                      [KHORA_BODY_TRIGGER] = TRIGGER_COLOR,
                                      [KHORA_BODY_COSMETIC] = DEBRIS_COLOR};
    return khora_is_simulated(rigid->kind) && !rigid->awake ? ASLEEP_COLOR : colors[rigid->kind];
}

static void draw_bodies(khora_physics* physics, const khora_space* space) {
    for (size_t slot = 0; slot < space->slot_limit && physics->line_count < MOST_LINES; slot++) {
        const khora_rigid* rigid = &space->rigids[slot];
        khora_blueprint blueprint;
        khora_error ignored;
        if (!khora_entity_is_alive(physics->world, rigid->entity) ||
            khora_draft(physics, rigid->entity, &blueprint, &ignored) != KHORA_OK) {
            continue;
        }
        pen with = {physics, khora_mat4_compose(rigid->pose.position, rigid->pose.rotation, rigid->scale),
                    color_of(rigid)};
        for (size_t i = 0; i < blueprint.part_count; i++) {
            draw_part(with, &blueprint.parts[i]);
        }
    }
}

static void draw_contacts(khora_physics* physics) {
    pen with = {physics, khora_mat4_identity(), CONTACT_COLOR};
    for (size_t i = 0; i < physics->touching.touch_count; i++) {
        const khora_jolt_touch* touch = &physics->touching.touches[i];
        stroke(&with, khora_vec3_add_scaled(touch->point, touch->normal, -0.15f),
               khora_vec3_add_scaled(touch->point, touch->normal, 0.15f));
    }
}

// From one body to its anchor, across to the other anchor, and on to the other body.
static void draw_joints(khora_physics* physics) {
    pen with = {physics, khora_mat4_identity(), JOINT_COLOR};
    for (size_t i = 0; i < physics->tie_count; i++) {
        const khora_tie* tie = &physics->ties[i];
        if (tie->joint == nullptr) {
            continue;
        }
        khora_vec3 anchors[] = {tie->frames[0].position, tie->frames[1].position};
        for (int end = 0; end < 2; end++) {
            if (tie->serials[end] != 0) {
                khora_pose pose = physics->gameplay.rigids[tie->slots[end]].pose;
                anchors[end] = khora_vec3_add(pose.position, khora_quat_rotate(pose.rotation, anchors[end]));
                stroke(&with, pose.position, anchors[end]);
            }
        }
        stroke(&with, anchors[0], anchors[1]);
    }
}

static void trace(khora_physics* physics) {
    physics->line_count = 0;
    draw_contacts(physics);
    draw_joints(physics);
    draw_bodies(physics, &physics->gameplay);
    draw_bodies(physics, &physics->debris);
}

// Only a frame's last step is seen.
static khora_result execute(void* state, khora_lane_context* context) {
    khora_physics* physics = state;
    const khora_time* time = context->engine->time;
    physics->shown_after = time->step + 2;
    if (khora_steps_left(physics, time) <= 1) {
        trace(physics);
    }
    return KHORA_OK;
}

bool khora_is_overlay_on(const khora_physics* physics, const khora_time* time) {
    return physics->shown_after == time->step + 1;
}

void khora_hand_over_lines(khora_physics* physics, const khora_engine_context* context) {
    physics->line_count = khora_is_overlay_on(physics, context->time) ? physics->line_count : 0;
    if (physics->line_count > 0 && khora_drawing_service_get(context->services) != nullptr) {
        khora_draw_lines(context, physics->lines, physics->line_count);
    }
}

// It takes effect at once, since a paused game has no steps.
void khora_show_physics(khora_physics* physics, bool shown) {
    khora_enable_overlay(physics->runtime, physics->agent, "PhysicsDebug", shown, nullptr);
    physics->shown_after = shown ? khora_runtime_context(physics->runtime)->time->step + 1 : 0;
    if (shown) {
        trace(physics);
    }
}

bool khora_physics_is_shown(const khora_physics* physics) {
    // Once the lane has run in a step, it is a step ahead until that ends.
    return physics->shown_after > khora_runtime_context(physics->runtime)->time->step;
}

khora_lane khora_physics_debug_lane() {
    return (khora_lane){.name = "PhysicsDebug", .execute = execute};
}
