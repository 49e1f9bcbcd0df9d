// The engine's own components, described as a game's would be.
#include "inspector/inspector_state.h"

#include <khora/assets.h>
#include <khora/audio.h>
#include <khora/physics.h>

#define NOT_NEGATIVE .max = INFINITY
#define RADIANS(degrees) ((degrees) * KHORA_PI / 180)

static const khora_field transform[] = {
    {KHORA_MEMBER(khora_transform, position)},
    {KHORA_MEMBER(khora_transform, rotation), .kind = KHORA_FIELD_ROTATION},
    {KHORA_MEMBER(khora_transform, scale)},
};

static const khora_field world_transform[] = {
    {"position", offsetof(khora_world_transform, matrix.columns[3]), sizeof(khora_vec3), .read_only = true},
};

static const khora_field camera[] = {
    {KHORA_MEMBER(khora_camera, projection), .kind = KHORA_FIELD_CHOICE, .choices = "perspective|orthographic"},
    {KHORA_MEMBER(khora_camera, vertical_fov), .kind = KHORA_FIELD_ANGLE, .min = RADIANS(1), .max = RADIANS(179),
     .zero_means = RADIANS(60)},
    {KHORA_MEMBER(khora_camera, half_height), NOT_NEGATIVE, .zero_means = 1},
    {KHORA_MEMBER(khora_camera, near_plane), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_camera, far_plane), NOT_NEGATIVE},
};

static const khora_field light[] = {
    {KHORA_MEMBER(khora_light, kind), .kind = KHORA_FIELD_CHOICE, .choices = "point|spot|directional"},
    {KHORA_MEMBER(khora_light, color), .kind = KHORA_FIELD_COLOR, NOT_NEGATIVE, .zero_means = 1},
    {KHORA_MEMBER(khora_light, intensity), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_light, range), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_light, inner_cone), .kind = KHORA_FIELD_ANGLE, .max = RADIANS(90)},
    {KHORA_MEMBER(khora_light, outer_cone), .kind = KHORA_FIELD_ANGLE, .max = RADIANS(90), .zero_means = RADIANS(45)},
    {KHORA_MEMBER(khora_light, shadows), .kind = KHORA_FIELD_CHOICE, .choices = "default|on|off"},
};

static const khora_field renderable[] = {
    {KHORA_MEMBER(khora_renderable, mesh), .kind = KHORA_FIELD_ASSET},
    {KHORA_MEMBER(khora_renderable, material), .kind = KHORA_FIELD_ASSET},
    {KHORA_MEMBER(khora_renderable, variant), .kind = KHORA_FIELD_SIGNED, NOT_NEGATIVE},
    {KHORA_MEMBER(khora_renderable, hidden), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_renderable, casts_no_shadow), .kind = KHORA_FIELD_BOOL},
};

static const khora_field model_root[] = {
    {KHORA_MEMBER(khora_model_root, model), .kind = KHORA_FIELD_ASSET},
    {KHORA_MEMBER(khora_model_root, scene), .kind = KHORA_FIELD_SIGNED, .read_only = true},
    {KHORA_MEMBER(khora_model_root, variant), .kind = KHORA_FIELD_SIGNED, .read_only = true},
};

static const khora_field model_node[] = {
    {KHORA_MEMBER(khora_model_node, root), .kind = KHORA_FIELD_ENTITY},
    {KHORA_MEMBER(khora_model_node, node), .kind = KHORA_FIELD_SIGNED, .read_only = true},
    {KHORA_MEMBER(khora_model_node, instance), .kind = KHORA_FIELD_SIGNED, .read_only = true},
};

static const khora_field collider[] = {
    {KHORA_MEMBER(khora_collider, kind), .kind = KHORA_FIELD_CHOICE,
     .choices = "box|sphere|capsule|cylinder|convex|mesh"},
    {KHORA_MEMBER(khora_collider, size), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_collider, radius), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_collider, height), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_collider, taper)},
    {KHORA_MEMBER(khora_collider, mesh), .kind = KHORA_FIELD_ASSET},
    {KHORA_MEMBER(khora_collider, offset)},
    {KHORA_MEMBER(khora_collider, friction), NOT_NEGATIVE, .zero_means = 0.5},
    {KHORA_MEMBER(khora_collider, restitution), .max = 1},
    {KHORA_MEMBER(khora_collider, frictionless), .kind = KHORA_FIELD_BOOL},
};

static const khora_field body[] = {
    {KHORA_MEMBER(khora_body, kind), .kind = KHORA_FIELD_CHOICE,
     .choices = "dynamic|kinematic|static|trigger|cosmetic"},
    {KHORA_MEMBER(khora_body, mass), NOT_NEGATIVE, .zero_means = 1},
    {KHORA_MEMBER(khora_body, velocity)},
    {KHORA_MEMBER(khora_body, angular_velocity)},
    {KHORA_MEMBER(khora_body, damping), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_body, angular_damping), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_body, gravity_scale), .zero_means = 1},
    {KHORA_MEMBER(khora_body, layers), .kind = KHORA_FIELD_UNSIGNED, .zero_means = 1},
    {KHORA_MEMBER(khora_body, ignores), .kind = KHORA_FIELD_UNSIGNED},
    {KHORA_MEMBER(khora_body, has_center_of_mass), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_body, center_of_mass)},
    {KHORA_MEMBER(khora_body, inertia), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_body, inertia_rotation), .kind = KHORA_FIELD_ROTATION},
    {KHORA_MEMBER(khora_body, weightless), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_body, fixed_rotation), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_body, starts_asleep), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_body, never_sleeps), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_body, discrete), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_body, reports_contacts), .kind = KHORA_FIELD_BOOL},
};

static const khora_field joint[] = {
    {KHORA_MEMBER(khora_joint, kind), .kind = KHORA_FIELD_CHOICE,
     .choices = "fixed|ball|hinge|slider|distance|generic"},
    {KHORA_MEMBER(khora_joint, body), .kind = KHORA_FIELD_ENTITY},
    {KHORA_MEMBER(khora_joint, other), .kind = KHORA_FIELD_ENTITY},
    {KHORA_MEMBER(khora_joint, anchor)},
    {KHORA_MEMBER(khora_joint, axis)},
    {KHORA_MEMBER(khora_joint, other_anchor)},
    {KHORA_MEMBER(khora_joint, range.limited), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_joint, range.min)},
    {KHORA_MEMBER(khora_joint, range.max)},
    {KHORA_MEMBER(khora_joint, range.stiffness), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_joint, range.damping), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_joint, motor_speed)},
    {KHORA_MEMBER(khora_joint, motor_force), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_joint, collides), .kind = KHORA_FIELD_BOOL},
};

static const khora_field character[] = {
    {KHORA_MEMBER(khora_character, radius), NOT_NEGATIVE, .zero_means = 0.4},
    {KHORA_MEMBER(khora_character, height), NOT_NEGATIVE, .zero_means = 1.8},
    {KHORA_MEMBER(khora_character, step_height), NOT_NEGATIVE, .zero_means = 0.35},
    {KHORA_MEMBER(khora_character, max_slope), .kind = KHORA_FIELD_ANGLE, .max = RADIANS(90),
     .zero_means = RADIANS(50)},
    {KHORA_MEMBER(khora_character, mass), NOT_NEGATIVE, .zero_means = 70},
    {KHORA_MEMBER(khora_character, strength), NOT_NEGATIVE, .zero_means = 500},
    {KHORA_MEMBER(khora_character, layers), .kind = KHORA_FIELD_UNSIGNED, .zero_means = 1},
    {KHORA_MEMBER(khora_character, ignores), .kind = KHORA_FIELD_UNSIGNED},
    {KHORA_MEMBER(khora_character, reports_contacts), .kind = KHORA_FIELD_BOOL},
};

static const khora_field audio_source[] = {
    {KHORA_MEMBER(khora_audio_source, sound), .kind = KHORA_FIELD_ASSET},
    {KHORA_MEMBER(khora_audio_source, decibels), .min = -80, .max = 60},
    {KHORA_MEMBER(khora_audio_source, pitch), NOT_NEGATIVE, .zero_means = 1},
    {KHORA_MEMBER(khora_audio_source, loop), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_audio_source, paused), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(khora_audio_source, bus), .kind = KHORA_FIELD_SIGNED, .min = KHORA_BUS_EFFECTS,
     .max = KHORA_MAX_BUSES - 1, .zero_means = KHORA_BUS_EFFECTS},
    {KHORA_MEMBER(khora_audio_source, pan), .min = -1, .max = 1},
    {KHORA_MEMBER(khora_audio_source, priority)},
    {KHORA_MEMBER(khora_audio_source, start), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_audio_source, fade_in), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_audio_source, restarts), .kind = KHORA_FIELD_UNSIGNED},
    {KHORA_MEMBER(khora_audio_source, distance_model), .kind = KHORA_FIELD_CHOICE,
     .choices = "inverse|linear|exponential|none"},
    {KHORA_MEMBER(khora_audio_source, near_distance), NOT_NEGATIVE, .zero_means = 1},
    {KHORA_MEMBER(khora_audio_source, far_distance), NOT_NEGATIVE},
    {KHORA_MEMBER(khora_audio_source, rolloff), NOT_NEGATIVE, .zero_means = 1},
    {KHORA_MEMBER(khora_audio_source, inner_cone), .kind = KHORA_FIELD_ANGLE, .max = RADIANS(180)},
    {KHORA_MEMBER(khora_audio_source, outer_cone), .kind = KHORA_FIELD_ANGLE, .max = RADIANS(180)},
    {KHORA_MEMBER(khora_audio_source, outer_gain), .max = 1},
    {KHORA_MEMBER(khora_audio_source, no_doppler), .kind = KHORA_FIELD_BOOL},
};

#define DESCRIPTION(name) {khora_##name##_component(), name, KHORA_COUNT(name)}

khora_result khora_describe_built_ins(khora_inspector* inspector, khora_error* error) {
    const struct {
        khora_component_type type;
        const khora_field* fields;
        int count;
    } all[] = {
        DESCRIPTION(transform),  DESCRIPTION(world_transform), DESCRIPTION(camera),     DESCRIPTION(light),
        DESCRIPTION(renderable), DESCRIPTION(collider),        DESCRIPTION(body),       DESCRIPTION(joint),
        DESCRIPTION(character),  DESCRIPTION(audio_source),    DESCRIPTION(model_root), DESCRIPTION(model_node),
    };
    khora_result result = KHORA_OK;
    for (int i = 0; i < KHORA_COUNT(all) && result == KHORA_OK; i++) {
        result = khora_inspector_describe(inspector, all[i].type, all[i].fields, all[i].count, error);
    }
    return result;
}
