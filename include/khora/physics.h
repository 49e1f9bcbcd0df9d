// Rigid bodies. A collider alone is static scenery; add a body and it moves.
//
//     KHORA_ENTITY(world, khora_collider_value(&(khora_collider){.size = {20, 1, 20}}));
//     khora_entity ball = KHORA_ENTITY(world, khora_transform_value(&(khora_transform){.position = {0, 5, 0}}),
//                                      khora_collider_value(&(khora_collider){KHORA_COLLIDER_SPHERE, .radius = 0.5f}),
//                                      khora_body_value(&(khora_body){.mass = 2}));
//     khora_apply_impulse(physics, ball, (khora_vec3){4, 0, 0}, nullptr);
//
// Each fixed step takes up what has changed in the world, simulates, and writes exact poses to `khora_transform`.
// `khora_world_transform` gets poses between two steps, which are for drawing alone. A game that acts only in fixed
// steps plays out the same, bit for bit, at any frame rate, thread count and strategy.
//
// Units are metres, kilograms, seconds and radians. Vectors are in the world's space unless stated otherwise.
//
// Threads: a function that takes a `khora_physics*` needs the world to itself, as between frames, in a hook or in an
// exclusive agent. Any number of threads may call those that take a const one, wherever they may read the world.
//
// Errors: a component that cannot be simulated is logged with its entity and the cause, and reported by
// `khora_physics_sync`. Its body stays as it was, or out of the simulation, until the component is mended. The
// code is KHORA_ERROR_MISUSE for a bad field, KHORA_ERROR_LIMIT for a full table, KHORA_ERROR_FORMAT for a fault in a
// model's file, and KHORA_ERROR_UNSUPPORTED for a Jolt library that Khora was not built for.
#pragma once

#include <khora/asset_store.h>
#include <khora/runtime.h>
#include <khora/scene.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_physics khora_physics;

typedef struct khora_physics_desc {
    int max_bodies;   ///< Gameplay bodies, static ones included. Default 65,536.
    int max_debris;   ///< Cosmetic bodies. Default 65,536.
    int max_contacts; ///< Touching surfaces at one time, for each of the two. Default 131,072.
} khora_physics_desc;

/// Adds the agent "physics" to a runtime whose world is a `khora_world`. The runtime owns the result. Next to nothing
/// is allocated until there is a collider. `desc` may be null. Between frames; null on failure.
KHORA_API khora_physics* khora_add_physics_agent(khora_runtime* runtime, const khora_physics_desc* desc,
                                                 khora_error* error);

/// The runtime's physics, or null. Also from any hook.
KHORA_API khora_physics* khora_find_physics(const khora_runtime* runtime);

/// Takes up changes to the world now, as the next step would, so that casts see them. Returns the first problem since
/// the previous call, whether it arose here or in a step.
KHORA_API khora_result khora_physics_sync(khora_physics* physics, khora_error* error);

/// Gravity starts as {0, -9.81, 0}. Changing it wakes every body. A component past 1e6, or not finite, is
/// KHORA_ERROR_MISUSE.
KHORA_API khora_result khora_set_gravity(khora_physics* physics, khora_vec3 gravity, khora_error* error);

/// Turns the PhysicsDebug overlay on or off: outlines of colliders, with contacts and joints.
KHORA_API void khora_show_physics(khora_physics* physics, bool shown);

/// Whether that overlay is on.
KHORA_API bool khora_physics_is_shown(const khora_physics* physics);

/// A hash of the pose and velocity of every gameplay body, for checking that two runs agree.
KHORA_API uint64_t khora_physics_hash(const khora_physics* physics);

typedef struct khora_physics_counts {
    int bodies; ///< Gameplay bodies of every kind.
    int awake_bodies;
    int debris;
    int awake_debris;
    int held_debris; ///< Kept still by the current strategy.
    int joints;
    uint64_t memory; ///< Bytes that Jolt has reserved from the runtime's allocator.
} khora_physics_counts;

/// What is being simulated.
KHORA_API khora_physics_counts khora_count_physics(const khora_physics* physics);

// Colliders.

typedef enum khora_collider_kind {
    KHORA_COLLIDER_BOX,      ///< `size`.
    KHORA_COLLIDER_SPHERE,   ///< `radius`.
    KHORA_COLLIDER_CAPSULE,  ///< `radius`, and `height` between the centres of its ends.
    KHORA_COLLIDER_CYLINDER, ///< `radius` and `height`.
    KHORA_COLLIDER_CONVEX,   ///< The convex hull of `mesh`.

    /// The triangles of `mesh`, solid from the sides that are drawn. Triangles enclose nothing, so a dynamic, cosmetic
    /// or trigger body uses their hull; build a hollow one from several colliders.
    KHORA_COLLIDER_MESH,
} khora_collider_kind;

/// A solid shape, centred on its entity and scaled with it, whose axis is y. It belongs to the nearest body on the
/// entity or above it, so colliders on children make a compound. Sizes have no default.
typedef struct khora_collider {
    khora_collider_kind kind;
    khora_vec3 size; ///< Whole lengths.
    float radius;
    float height;
    float taper;       ///< Added to `radius` at the top of a capsule or a cylinder.
    khora_asset mesh;  ///< Default: that of the entity's `khora_renderable`. Keep it in the store.
    khora_vec3 offset; ///< Of its centre, in the entity's space.

    float friction;    ///< Default 0.5. A pair has the geometric mean.
    float restitution; ///< From 0 to 1: the share of speed that a bounce keeps. A pair has the larger.
    bool frictionless;
} khora_collider;
KHORA_COMPONENT(khora_collider)

/// Makes a level solid: gives a mesh collider to whatever is drawn at or below `root`, except in parts that already
/// have colliders. Fails only when out of memory.
KHORA_API khora_result khora_add_mesh_colliders(khora_physics* physics, khora_entity root, khora_error* error);

// Bodies.

typedef enum khora_body_kind {
    KHORA_BODY_DYNAMIC,   ///< Moved by forces and contacts. Writing its transform teleports it.
    KHORA_BODY_KINEMATIC, ///< Moved by its velocity or by writing its transform, and pushes whatever is in the way.
    KHORA_BODY_STATIC,
    KHORA_BODY_TRIGGER, ///< Not solid: reports the dynamic and kinematic bodies and characters that enter and leave.

    /// Debris. It is pushed by gameplay bodies, but never pushes them, and no cast, event or joint involves it. Its
    /// motion depends on the strategy, so the game must not act on it.
    KHORA_BODY_COSMETIC,
} khora_body_kind;

/// Any field may be edited at any time. A body that moves needs a `khora_transform`.
typedef struct khora_body {
    khora_body_kind kind;
    float mass; ///< Default 1.

    /// To start with, or whenever one of them is edited. `khora_body_motion` has the current ones.
    khora_vec3 velocity;
    khora_vec3 angular_velocity;

    float damping; ///< Speed decays by about this share a second.
    float angular_damping;
    float gravity_scale; ///< Default 1.

    uint32_t layers;  ///< Bits for the layers that it is in. Default 1.
    uint32_t ignores; ///< Two bodies pass through each other if either ignores a layer of the other.

    khora_vec3 center_of_mass;   ///< In the entity's space, if `has_center_of_mass`; otherwise that of its volume.
    khora_vec3 inertia;          ///< The principal moments. Default: those of its colliders.
    khora_quat inertia_rotation; ///< Of the principal axes. Default: none.
    bool has_center_of_mass;

    bool weightless;
    bool fixed_rotation;
    bool starts_asleep; ///< It costs nothing until something touches or pushes it.
    bool never_sleeps;
    bool discrete;         ///< Turns continuous collision off, so that at speed it may pass through thin things.
    bool reports_contacts; ///< Its contacts become events.
} khora_body;
KHORA_COMPONENT(khora_body)

typedef struct khora_motion {
    khora_vec3 velocity; ///< Of the centre of mass.
    khora_vec3 angular_velocity;
    bool awake;
} khora_motion;

/// How a body or a character is moving; zeros for any other entity.
KHORA_API khora_motion khora_body_motion(const khora_physics* physics, khora_entity entity);

// These wake the body, and work on one that was only just made. They fail with KHORA_ERROR_MISUSE for a vector that is
// not finite, or an entity that cannot be moved in that way, and with the cause if its body cannot be made. Speeds are
// limited to 500 m/s and 100 rad/s.

/// For a dynamic, cosmetic or kinematic body.
KHORA_API khora_result khora_set_velocity(khora_physics* physics, khora_entity entity, khora_vec3 velocity,
                                          khora_vec3 angular_velocity, khora_error* error);

/// Pushes the centre of mass throughout the next step.
KHORA_API khora_result khora_apply_force(khora_physics* physics, khora_entity entity, khora_vec3 force,
                                         khora_error* error);

/// Pushes a point throughout the next step.
KHORA_API khora_result khora_apply_force_at(khora_physics* physics, khora_entity entity, khora_vec3 force,
                                            khora_vec3 point, khora_error* error);

/// Twists throughout the next step.
KHORA_API khora_result khora_apply_torque(khora_physics* physics, khora_entity entity, khora_vec3 torque,
                                          khora_error* error);

/// Strikes the centre of mass, at once.
KHORA_API khora_result khora_apply_impulse(khora_physics* physics, khora_entity entity, khora_vec3 impulse,
                                           khora_error* error);

/// Strikes a point, at once.
KHORA_API khora_result khora_apply_impulse_at(khora_physics* physics, khora_entity entity, khora_vec3 impulse,
                                              khora_vec3 point, khora_error* error);

/// Throws the dynamic and cosmetic bodies within `radius` away from `center`, whatever their mass: by `speed` there,
/// fading to nothing. It syncs first. A number that is not finite, or a radius that is not positive, is
/// KHORA_ERROR_MISUSE.
KHORA_API khora_result khora_explode(khora_physics* physics, khora_vec3 center, float radius, float speed,
                                     khora_error* error);

// Events.

typedef enum khora_contact_kind {
    KHORA_CONTACT_BEGAN,
    KHORA_CONTACT_ENDED, ///< Also when either body is destroyed, but not when they fall asleep.
    KHORA_TRIGGER_ENTERED,
    KHORA_TRIGGER_LEFT,
} khora_contact_kind;

/// One event for a pair of bodies, at however many points they touch. Either entity may have died since.
typedef struct khora_contact {
    khora_contact_kind kind;
    khora_entity entity; ///< The trigger, or a body that reports its contacts.
    khora_entity other;
    khora_vec3 point;  ///< Where they first met.
    khora_vec3 normal; ///< From `entity` to `other`.
    float speed;       ///< At which they then closed: how hard the hit was.
} khora_contact;

/// Physics owns the array, which lasts until its next step.
typedef struct khora_contacts {
    const khora_contact* items;
    int count;
} khora_contacts;

/// The latest step's events. Read them in each fixed step, to see each once.
KHORA_API khora_contacts khora_step_contacts(const khora_physics* physics);

/// The events of all steps in the latest frame. Read them in each frame, to see each once: for sounds and effects.
KHORA_API khora_contacts khora_frame_contacts(const khora_physics* physics);

// Casts. They see gameplay bodies as of the latest step or sync. Input that is not valid is logged, and finds nothing.

/// Null finds every body but triggers.
typedef struct khora_cast_filter {
    uint32_t ignores;    ///< Layers to pass through.
    khora_entity except; ///< A body to pass through, such as the caster's own.
    bool finds_triggers;
} khora_cast_filter;

typedef struct khora_hit {
    bool found;
    khora_entity entity; ///< The body's; for a compound, not the child's.
    khora_vec3 point;
    khora_vec3 normal; ///< Out of what was hit.
    float distance;    ///< Travelled. 0 for a cast that starts inside something.
} khora_hit;

/// The first thing on the way from one point to another.
KHORA_API khora_hit khora_cast_ray(const khora_physics* physics, khora_vec3 from, khora_vec3 to,
                                   const khora_cast_filter* filter);

/// The first thing that a shape meets on that way. A zeroed rotation is none, and a mesh stands for its hull.
KHORA_API khora_hit khora_cast_shape(const khora_physics* physics, const khora_collider* shape, khora_quat rotation,
                                     khora_vec3 from, khora_vec3 to, const khora_cast_filter* filter);

/// Writes up to `capacity` of the bodies that a shape overlaps, and returns how many there are.
KHORA_API int khora_overlap(const khora_physics* physics, const khora_collider* shape, khora_quat rotation,
                            khora_vec3 position, const khora_cast_filter* filter, khora_entity* entities, int capacity);

// Joints.

typedef enum khora_joint_kind {
    KHORA_JOINT_FIXED,    ///< Welds the two as they stand.
    KHORA_JOINT_BALL,     ///< Turns freely about `anchor`.
    KHORA_JOINT_HINGE,    ///< Turns about `axis`, through `anchor`.
    KHORA_JOINT_SLIDER,   ///< Slides along `axis`.
    KHORA_JOINT_DISTANCE, ///< Keeps `anchor` and `other_anchor` as far apart as they stand, or within `range`.
    KHORA_JOINT_GENERIC,  ///< Limits the frame of `body`, at `anchor`, within that of `other`, at `other_anchor`.
} khora_joint_kind;

/// How far a joint may go. Zero is no limit.
typedef struct khora_joint_range {
    bool limited;
    float min;
    float max;
    float stiffness; ///< Of a spring that pulls it back, in N/m or N m/rad. Default: a hard stop.
    float damping;   ///< Of that spring, in N s/m or N m s/rad.
} khora_joint_range;

/// Ties two bodies together. It may be on any entity, and holds while both bodies exist. Editing its range or its motor
/// keeps the pose from which it counts.
typedef struct khora_joint {
    khora_joint_kind kind;
    khora_entity body;       ///< A body, or a descendant that stands for it. Default: the joint's own entity.
    khora_entity other;      ///< Likewise. Default: the world, for which an entity with no body also stands.
    khora_vec3 anchor;       ///< In the space of `body`.
    khora_vec3 axis;         ///< In the space of `body`. Default: y.
    khora_vec3 other_anchor; ///< In the space of `other`.

    /// A hinge's angle, within half a turn each way, or a slider's travel, both of which include 0, where it starts; or
    /// a distance.
    khora_joint_range range;
    float motor_speed; ///< Of a hinge or a slider.
    float motor_force; ///< The most that the motor exerts, in N m or N; 0 turns it off. At no speed, it is friction.

    khora_joint_range linear[3];  ///< A generic joint's travel along x, y and z.
    khora_joint_range angular[3]; ///< And its turn about them, where a spring needs `min` to equal `max`.
    bool collides;                ///< The two bodies still collide with each other.
} khora_joint;
KHORA_COMPONENT(khora_joint)

// Characters.

/// An upright capsule that walks: it slides along walls, climbs steps, rides platforms and pushes dynamic bodies. It
/// takes the place of a body and its colliders. Its entity's position is at its feet, and writing it teleports. The
/// rotation is the game's own.
typedef struct khora_character {
    float radius;      ///< Default 0.4.
    float height;      ///< From head to foot. Default 1.8.
    float step_height; ///< Default 0.35.
    float max_slope;   ///< On anything steeper it slides. Default: 50 degrees.
    float mass;        ///< With which it weighs on what it stands on. Default 70.
    float strength;    ///< The most force with which it pushes. Default 500.
    uint32_t layers;   ///< These three are as in `khora_body`.
    uint32_t ignores;
    bool reports_contacts;
} khora_character;
KHORA_COMPONENT(khora_character)

/// Sets its velocity over the ground or through the air, until the next call; y is ignored. Errors as for a force.
KHORA_API khora_result khora_character_walk(khora_physics* physics, khora_entity entity, khora_vec3 velocity,
                                            khora_error* error);

/// Sets its upward speed, whether or not it is on the ground; a negative one is a dive. Errors as for a force.
KHORA_API khora_result khora_character_jump(khora_physics* physics, khora_entity entity, float speed,
                                            khora_error* error);

/// What it stands on. Nothing is found in the air or on too steep a slope.
KHORA_API khora_hit khora_character_ground(const khora_physics* physics, khora_entity entity);

KHORA_END_DECLARATIONS
