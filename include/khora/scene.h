// What subsystems share: transforms, the hierarchy, names, cameras and lights. The rules of world.h apply.
#pragma once

#include <khora/math.h>
#include <khora/world.h>

KHORA_BEGIN_DECLARATIONS

// Transforms.

/// Where an entity is, relative to its parent. When one is created or set, a zeroed rotation is stored as the identity
/// and a zeroed scale as 1, so `{.position = {0, 2, 0}}` is enough. An edit is taken as written.
typedef struct khora_transform {
    khora_vec3 position;
    khora_quat rotation;
    khora_vec3 scale;
} khora_transform;
KHORA_COMPONENT(khora_transform)

/// Where an entity is in the world, as of the last `khora_update_transforms`. It comes and goes with `khora_transform`,
/// and is only to be read.
typedef struct khora_world_transform {
    khora_mat4 matrix;
} khora_world_transform;
KHORA_COMPONENT(khora_world_transform)

/// The same scale, in a form that is not taken for the default if it is zero: for values from a file. Any thread.
KHORA_API khora_vec3 khora_literal_scale(khora_vec3 scale);

/// A transform at `eye` whose -Z points at `target`, with +Y up. Any thread.
KHORA_API khora_transform khora_transform_look_at(khora_vec3 eye, khora_vec3 target);

/// Brings up to date the world transforms of what has moved, and of its descendants. The engine calls this before
/// extraction. `pool` may be null. Allocates nothing.
KHORA_API void khora_update_transforms(khora_world* world, khora_pool* pool);

/// The entity's world matrix right now, from its own transform and its ancestors'. The identity if it has none.
KHORA_API khora_mat4 khora_compute_world_matrix(const khora_world* world, khora_entity entity);

// The hierarchy, which may have any depth. A function that returns an entity returns zero when there is none.

/// Makes `child` the last child of `parent`, or a root if that is zero. Its local transform is kept; either entity gets
/// a default one if it has none. A cycle or a dead entity is KHORA_ERROR_MISUSE.
KHORA_API khora_result khora_set_parent(khora_world* world, khora_entity child, khora_entity parent,
                                        khora_error* error);

KHORA_API khora_entity khora_parent(const khora_world* world, khora_entity entity);
KHORA_API khora_entity khora_first_child(const khora_world* world, khora_entity entity);
KHORA_API khora_entity khora_next_sibling(const khora_world* world, khora_entity entity);

/// The next entity without a parent, by rising index. Start from zero; `after` need not be alive. A whole walk reads
/// every index once.
KHORA_API khora_entity khora_next_root(const khora_world* world, khora_entity after);

/// The entity after `current` in a walk that starts at `root` and visits each parent before its children.
KHORA_API khora_entity khora_next_descendant(const khora_world* world, khora_entity root, khora_entity current);

// Names, which may have any length and need not be unique.

/// Copies the name. Null or "" removes it. An entity that is not alive is KHORA_ERROR_MISUSE.
KHORA_API khora_result khora_set_name(khora_world* world, khora_entity entity, const char* name, khora_error* error);

/// The name, or "". It lasts until the entity is renamed or destroyed.
KHORA_API const char* khora_entity_name(const khora_world* world, khora_entity entity);

/// The entity that has had this name for longest, in constant time.
KHORA_API khora_entity khora_find_entity(const khora_world* world, const char* name);

/// The first entity with this name among `root` and its descendants.
KHORA_API khora_entity khora_find_descendant(const khora_world* world, khora_entity root, const char* name);

// Cameras.

typedef enum khora_projection { KHORA_PERSPECTIVE, KHORA_ORTHOGRAPHIC } khora_projection;

/// Looks along its entity's -Z. The picture's width follows from its height and the shape of the target.
typedef struct khora_camera {
    khora_projection projection;
    float vertical_fov; ///< Perspective, in radians. Default: 60 degrees.
    float half_height;  ///< Orthographic, in metres. Default 1.
    float near_plane;   ///< Default: 0.1 in perspective, and 0 otherwise.
    float far_plane;    ///< Default: none in perspective, and 1,000 otherwise.
} khora_camera;
KHORA_COMPONENT(khora_camera)

/// Chooses the camera to draw from. Zero takes the choice back.
KHORA_API void khora_set_active_camera(khora_world* world, khora_entity camera);

/// The chosen entity while it has a camera, and otherwise the camera with the lowest index, or zero.
KHORA_API khora_entity khora_active_camera(const khora_world* world);

/// The camera with its defaults filled in; no far plane is INFINITY. Any thread.
KHORA_API khora_camera khora_camera_resolve(khora_camera camera);

/// The projection for a target of that width over height, with reversed depth: 1 is near and 0 is far. Any thread.
KHORA_API khora_mat4 khora_camera_projection(khora_camera camera, float aspect);

/// The view matrix of a camera with this world matrix, whose scale is ignored. Any thread.
KHORA_API khora_mat4 khora_camera_view(khora_mat4 world_matrix);

// Lights.

typedef enum khora_light_kind { KHORA_LIGHT_POINT, KHORA_LIGHT_SPOT, KHORA_LIGHT_DIRECTIONAL } khora_light_kind;

typedef enum khora_light_shadows {
    KHORA_SHADOWS_DEFAULT, ///< On for a directional light, and off for the others.
    KHORA_SHADOWS_ON,
    KHORA_SHADOWS_OFF,
} khora_light_shadows;

/// A light as in glTF's KHR_lights_punctual. It shines along its entity's -Z, and ignores scale.
typedef struct khora_light {
    khora_light_kind kind;
    khora_vec3 color; ///< Linear. Default: white. For a light that is off, set `intensity` to 0.
    float intensity;  ///< Candela; lux for a directional light.
    float range;      ///< In metres; 0 is unlimited.
    float inner_cone; ///< A spot's angle from its axis at which it starts to fade.
    float outer_cone; ///< And at which it ends. Default: 45 degrees.
    khora_light_shadows shadows;
} khora_light;
KHORA_COMPONENT(khora_light)

/// The light with its defaults filled in, so that `shadows` is on or off. Any thread.
KHORA_API khora_light khora_light_resolve(khora_light light);

KHORA_END_DECLARATIONS
