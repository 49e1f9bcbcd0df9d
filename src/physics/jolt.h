// Jolt, in C. Nothing here checks its input or decides anything: that is for the callers.
#pragma once

#include <khora/physics.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_jolt_space khora_jolt_space;
typedef struct khora_jolt_shape khora_jolt_shape;
typedef struct khora_jolt_body khora_jolt_body;
typedef struct khora_jolt_joint khora_jolt_joint;
typedef struct khora_jolt_character khora_jolt_character;

constexpr float KHORA_MAX_SPEED = 500.0f;
constexpr float KHORA_MAX_SPIN = 100.0f;
constexpr float KHORA_PENETRATION_SLOP = 0.01f;

typedef struct khora_pose {
    khora_vec3 position;
    khora_quat rotation;
} khora_pose;

// Memory and start-up: jolt_space.cpp.

typedef struct khora_jolt_account {
    khora_allocator allocator;
    uint64_t bytes;
} khora_jolt_account;

// Sets Jolt up, once in a process. It fails if the library was built with other options than its headers were given.
khora_result khora_jolt_start(khora_error* error);

// What Jolt allocates on this thread comes from the account from now on; with null, from the C library.
// Returns the account before.
khora_jolt_account* khora_jolt_charge(khora_jolt_account* account);

// Spaces: jolt_space.cpp. A body's slot is a small number that Jolt gives it, and reuses.

// Two bodies that touch, in the order of their slots.
typedef struct khora_jolt_touch {
    uint32_t slots[2];
    khora_vec3 point;
    khora_vec3 normal; // From the first to the second.
    float speed;
} khora_jolt_touch;

typedef struct khora_jolt_space_desc {
    int max_bodies;
    int max_contacts;
    void* context;
    bool (*may_collide)(const void* context, uint32_t a, uint32_t b); // For a pair with a filtered body. Any thread.
} khora_jolt_space_desc;

typedef enum khora_jolt_listening {
    KHORA_LISTEN_TO_NONE,
    KHORA_LISTEN_TO_REPORTERS,
    KHORA_LISTEN_TO_ALL,
} khora_jolt_listening;

typedef struct khora_jolt_step_desc {
    float duration;
    khora_vec3 gravity;
    int velocity_iterations;
    int position_iterations;
    khora_pool* pool;
    khora_jolt_listening listening;
    khora_jolt_touch* touches; // Room for `max_contacts`, unless it listens to none. They come in any order.
} khora_jolt_step_desc;

typedef struct khora_jolt_step_result {
    size_t touch_count;
    bool overflowed;
} khora_jolt_step_result;

khora_jolt_space* khora_jolt_space_create(const khora_jolt_space_desc* desc);

// Destroys its bodies too. Joints and characters go first.
void khora_jolt_space_destroy(khora_jolt_space* space);

khora_jolt_step_result khora_jolt_step(khora_jolt_space* space, const khora_jolt_step_desc* desc);

// Rebuilds the broad phase.
void khora_jolt_optimize(khora_jolt_space* space);

// The ids of the bodies that are awake, in no fixed order, until any body wakes or sleeps.
const uint32_t* khora_jolt_awake(const khora_jolt_space* space, size_t* count);

static inline uint32_t khora_jolt_slot(uint32_t id) {
    return id & 0x7FFFFFU;
}

// Shapes and casts: jolt_shapes.cpp. Shapes are counted; the caller holds a new one. Null on failure.

typedef struct khora_jolt_shape_desc {
    khora_collider_kind kind;
    khora_vec3 half_size; // A capsule or a cylinder has its bottom radius, half its height and its top radius.
    float friction;
    float restitution;
    const khora_vec3* points;
    size_t point_count;
    const uint32_t* indices;
    size_t index_count;
} khora_jolt_shape_desc;

typedef struct khora_jolt_part {
    const khora_jolt_shape* shape;
    khora_pose pose;
    khora_vec3 scale;
} khora_jolt_part;

khora_jolt_shape* khora_jolt_shape_create(const khora_jolt_shape_desc* desc, khora_error* error);

// Of any number of parts. `center_of_mass` may be null.
const khora_jolt_shape* khora_jolt_compound(const khora_jolt_part* parts, size_t count,
                                            const khora_vec3* center_of_mass, khora_error* error);

void khora_jolt_shape_release(const khora_jolt_shape* shape);
bool khora_jolt_shape_is_shared(const khora_jolt_shape* shape);

// Of a sphere that fits inside.
float khora_jolt_inner_radius(const khora_jolt_shape* shape);

// Hands over the surface of a shape that is not a compound, three corners a triangle, until `take` returns false.
void khora_jolt_triangles(const khora_jolt_shape* shape, bool (*take)(void* context, const khora_vec3* corners),
                          void* context);

typedef struct khora_jolt_query {
    const khora_jolt_shape* shape; // Null for a ray.
    khora_pose start;
    khora_vec3 travel;
    bool finds_triggers;
    bool static_only;
    const void* context;
    bool (*accepts)(const void* context, uint32_t slot); // Optional.
} khora_jolt_query;

typedef struct khora_jolt_hit {
    uint32_t slot;
    float fraction;
    khora_vec3 point;
    khora_vec3 normal;
} khora_jolt_hit;

bool khora_jolt_cast(const khora_jolt_space* space, const khora_jolt_query* query, khora_jolt_hit* hit);

// Calls `take` once for each body.
void khora_jolt_overlap(const khora_jolt_space* space, const khora_jolt_query* query,
                        void (*take)(void* context, uint32_t slot), void* context);

// Bodies: jolt_bodies.cpp. Different bodies may be read, and have their velocity set, in parallel.

typedef struct khora_jolt_body_desc {
    const khora_body* settings; // With its defaults filled in.
    const khora_jolt_shape* shape;
    khora_pose pose;
    float friction; // Negative if its parts differ.
    float restitution;
    bool filtered;
    const uint32_t* id; // That of a body which was just destroyed, or null for a new one.
} khora_jolt_body_desc;

// Null if the space is full. It takes no part until it is inserted.
khora_jolt_body* khora_jolt_body_create(khora_jolt_space* space, const khora_jolt_body_desc* desc, uint32_t* id);

// Inserts bodies, asleep. It reorders `ids`.
void khora_jolt_insert(khora_jolt_space* space, uint32_t* ids, size_t count);

void khora_jolt_body_destroy(khora_jolt_space* space, khora_jolt_body* body);

// It lasts as long as the body.
const khora_jolt_shape* khora_jolt_body_shape(const khora_jolt_body* body);

// Returns whether it is awake.
bool khora_jolt_read_pose(const khora_jolt_body* body, khora_pose* pose);
khora_vec3 khora_jolt_center(const khora_jolt_body* body);
khora_motion khora_jolt_motion(const khora_jolt_body* body);

void khora_jolt_set_pose(khora_jolt_space* space, khora_jolt_body* body, khora_pose pose);
void khora_jolt_set_velocity(khora_jolt_body* body, khora_vec3 velocity, khora_vec3 angular_velocity);

// Gives a kinematic body the velocity that takes it there.
void khora_jolt_steer(khora_jolt_body* body, khora_pose target, float duration);

void khora_jolt_add_force(khora_jolt_body* body, khora_vec3 force, khora_vec3 torque);
void khora_jolt_add_impulse(khora_jolt_body* body, khora_vec3 impulse, khora_vec3 angular_impulse);
void khora_jolt_set_awake(khora_jolt_space* space, khora_jolt_body* body, bool awake);
void khora_jolt_allow_sleep(khora_jolt_body* body, bool allowed);
void khora_jolt_wake_neighbors(khora_jolt_space* space, const khora_jolt_body* body);

// Writes the slots of the dynamic bodies, held or not, that may reach into a sphere, in no fixed order. Returns how
// many.
size_t khora_jolt_find_near(const khora_jolt_space* space, khora_vec3 center, float radius, uint32_t* slots);

void khora_jolt_filter_body(khora_jolt_space* space, khora_jolt_body* body);

// Makes a dynamic body static, or dynamic again.
void khora_jolt_hold(khora_jolt_space* space, khora_jolt_body* body, bool held);

// Joints: jolt_joints.cpp.

typedef struct khora_jolt_joint_desc {
    const khora_joint* settings;
    khora_jolt_body* bodies[2]; // The second moves relative to the first. Null is the world.
    khora_pose frames[2];       // In the world. A hinge's or a slider's axis is x.
    uint32_t priority;          // Joints are solved in this order.
} khora_jolt_joint_desc;

khora_jolt_joint* khora_jolt_joint_create(khora_jolt_space* space, const khora_jolt_joint_desc* desc);

// Its bodies may be gone already, as long as there has been no step since.
void khora_jolt_joint_destroy(khora_jolt_space* space, khora_jolt_joint* joint);

// Characters: jolt_bodies.cpp.

typedef struct khora_jolt_stride {
    khora_vec3 position;
    khora_vec3 velocity;
    khora_vec3 gravity;
    float duration; // With 0 it only looks at its surroundings.
    float step_height;
    uint32_t slot; // Of the body that stands in for it.
} khora_jolt_stride;

typedef struct khora_jolt_ground {
    bool found;
    khora_jolt_hit hit;
    khora_vec3 velocity;
} khora_jolt_ground;

khora_jolt_character* khora_jolt_character_create(khora_jolt_space* space, const khora_character* settings,
                                                  const khora_jolt_shape* shape);
void khora_jolt_character_destroy(khora_jolt_character* character);

// Returns its new position.
khora_vec3 khora_jolt_character_move(khora_jolt_space* space, khora_jolt_character* character,
                                     const khora_jolt_stride* stride);

// Where it last stood, with that ground's present velocity.
khora_jolt_ground khora_jolt_character_ground(khora_jolt_character* character);

// Calls `take` for what it last ran into, with a normal towards the character.
void khora_jolt_character_touches(const khora_jolt_character* character,
                                  void (*take)(void* context, const khora_jolt_hit* hit, khora_vec3 velocity),
                                  void* context);

KHORA_END_DECLARATIONS
