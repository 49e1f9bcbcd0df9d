// The state of physics, and what its files offer one another.
#pragma once

#include "math/exact.h"
#include "physics/jolt.h"
#include "world/map.h"

#include <string.h>

// Bounds on input, far above what is useful, under which no product overflows a float.
constexpr float KHORA_LARGEST_LENGTH = 1e7f;
constexpr float KHORA_LARGEST_AMOUNT = 1e12f;

// What a character has beside the kinematic body that stands in for it.
typedef struct khora_walker {
    khora_jolt_character* character;
    float step_height;
    khora_vec3 walk;
    khora_vec3 velocity;
    float rise; // Its upward speed through the air.
    bool jumps;
    bool is_placed; // It has looked at its surroundings since it was made or teleported.
    khora_hit ground;
} khora_walker;

// One of Jolt's bodies. The fields that every step touches come first.
typedef struct khora_rigid {
    khora_jolt_body* body; // Null in a free slot.
    khora_entity entity;   // Zero for a mirror: a gameplay body's stand-in among the debris.
    khora_entity parent;
    khora_transform written; // The entity's transform as physics last saw or left it.
    khora_pose previous;     // The same, one step earlier.
    khora_pose pose;         // In the world.
    khora_transform* shown;  // While the transform holds an interpolated pose.
    khora_walker* walker;
    uint64_t steered_in; // The step, from 1, in which it follows its transform.
    uint32_t mirror;     // A slot among the debris, plus 1.
    khora_body_kind kind;
    uint8_t lists; // A bit for each list that has this slot. It outlives the body.
    bool awake;
    bool drifts; // A kinematic body that was given a velocity.
    bool nested; // An ancestor is a body that moves.
    bool reports;
    bool is_jointed; // Now or once.

    uint32_t id;
    uint32_t depth;
    uint32_t layers;
    uint32_t ignores;
    uint64_t serial; // Differs for each of Jolt's bodies.
    uint64_t signature;
    uint64_t velocity_hash; // Of the velocities in its component.
    uint64_t parent_hash;   // Of its parent's world matrix.
    khora_vec3 scale;
    float friction;
    float restitution;
    bool has_mesh;

    struct {
        khora_vec3 center;
        khora_vec3 velocity;
        khora_vec3 anchor; // It has stayed near here for `calm_time` seconds awake.
        float calm_time;
        float creep_time;
        int holds;     // Since it last moved fast.
        bool floats;   // Its weight or its damping may keep it slow in the air.
        bool is_borne; // Something keeps it from falling.
        bool never_sleeps;
        bool held;
        bool steady;
        bool went_through;
    } debris;
} khora_rigid;

typedef enum khora_list_name {
    KHORA_LIST_FRESH,   // Not yet inserted.
    KHORA_LIST_DOOMED,  // To be removed.
    KHORA_LIST_MOVING,  // Drawn between two poses.
    KHORA_LIST_STEERED, // To be stopped once the step that moves it is over.
    KHORA_LIST_NESTED,
    KHORA_LIST_WALKERS,
    KHORA_LIST_AHEAD, // Has moved since its mirror did.
    KHORA_LIST_HELD,
    KHORA_LIST_COUNT,
} khora_list_name;

// Slots, each at most once. One may have been freed or reused since it was listed.
typedef struct khora_slot_list {
    uint32_t* slots;
    size_t count;
    size_t capacity;
} khora_slot_list;

// Something to sort.
typedef struct khora_ranked {
    uint64_t major;
    uint64_t minor;
    uint32_t value;
} khora_ranked;

// One simulation. Gameplay and debris have one each, so that nothing can leak from the second into the first.
typedef struct khora_space {
    khora_jolt_space* jolt; // Null until it has a body.
    khora_rigid* rigids;    // By slot.
    size_t capacity;
    size_t room; // Slots that every array here can hold.
    size_t slot_limit;
    khora_slot_list lists[KHORA_LIST_COUNT];
    khora_slot_list ids; // Scratch.
    bool* stirred;       // By slot: made, removed or awake since events were last found.
    size_t stirred_capacity;
    khora_map jointed; // From a pair of slots to the number of joints that keep it from colliding.
    uint64_t steps;
    int count; // Without mirrors, as is the next.
    int awake_count;
    size_t inserted; // Since the broad phase was last rebuilt.
} khora_space;

// What physics knows of an entity.
typedef struct khora_link {
    uint32_t generation;
    uint32_t body;      // Its slot plus 1.
    uint32_t joint;     // Its index plus 1.
    khora_entity owner; // Of its collider.
    bool is_debris;
    bool is_ancestor; // Of a body or a collider, now or once.
    bool is_dirty;
    uint32_t family_sync; // The latest in which it was looked at with its descendants.
} khora_link;

// One collider of a body.
typedef struct khora_part {
    khora_collider collider; // Checked, with its defaults filled in.
    uint64_t mesh_version;
    khora_mat4 matrix; // In the body's entity's space.
} khora_part;

// The body that an entity's components ask for.
typedef struct khora_blueprint {
    khora_entity entity;
    khora_entity parent;
    khora_body settings; // Checked, with defaults filled in, as is the next.
    khora_character character;
    khora_transform local;
    khora_pose pose;
    khora_vec3 scale;
    const khora_part* parts; // Until the next blueprint.
    size_t part_count;
    uint64_t signature; // Of all that cannot change without making the body anew, except for the scale.
    uint64_t parent_hash;
    uint32_t depth;
    bool is_character;
    bool nested;
    bool rides_kinematic;
} khora_blueprint;

typedef struct khora_cached_shape {
    uint64_t key;
    khora_jolt_shape* shape;
} khora_cached_shape;

typedef struct khora_shape_cache {
    khora_map indices; // Plus 1.
    khora_cached_shape* shapes;
    size_t count;
    size_t capacity;
    size_t cursor;    // Checks go round and round, downwards.
    size_t unchecked; // How many may have lost their last body.
    size_t suspects;  // Bodies that have let go of a shape since the last check.
    khora_map meshes; // The indices of those from which a shape was built.
} khora_shape_cache;

// A joint. End 0 is `other`, and end 1 is `body`.
typedef struct khora_tie {
    khora_entity entity; // Zero once it is to be removed.
    khora_joint settings;
    khora_jolt_joint* joint; // Null while it lacks a body.
    khora_entity bodies[2];  // Zero is the world.
    uint32_t slots[2];
    uint64_t serials[2];
    khora_pose frames[2]; // Relative to the bodies.
    uint64_t frame_hash;  // Of what the frames were worked out from.
    float length;
    bool keeps_apart; // It is counted in `jointed`.
    bool is_edited;
} khora_tie;

// Two bodies that touch, in the order in which their events name them.
typedef struct khora_pair {
    uint64_t key;
    khora_entity entities[2];
    bool is_trigger;
} khora_pair;

typedef struct khora_touching {
    khora_jolt_touch* touches; // The latest step's.
    size_t touch_count;
    khora_pair* pairs[2]; // Sorted: those that touch now, and room for the next step's.
    size_t pair_capacities[2];
    size_t pair_count;
    khora_contact* events;
    size_t event_capacity;
    size_t event_count;
    size_t step_start;
    size_t frame_count;
    uint64_t frame; // In which the events arose.
    int reporters;
} khora_touching;

// How well debris is simulated: the settings of a level.
typedef struct khora_debris_quality {
    int stride; // The most fixed steps for each of its own.
    int velocity_iterations;
    int position_iterations;
    int most_awake;
    float holding_speed; // A faster piece is never held.
} khora_debris_quality;

struct khora_physics {
    khora_physics_desc desc;
    khora_runtime* runtime;
    khora_agent_id agent;
    khora_world* world;
    const khora_assets* assets; // May be null.
    khora_pool* pool;
    const khora_allocator* allocator;
    const khora_logger* logger;
    khora_jolt_account account;
    float step_length;
    khora_vec3 gravity;

    khora_space gameplay;
    khora_space debris;
    int debris_stride;     // Of its latest step.
    int debris_age;        // Fixed steps since then.
    size_t counted_debris; // For the work counter, in the latest frame.
    uint64_t steps_before_frame;
    uint64_t serials;

    khora_watch* models;
    khora_watch* components; // These three are made when the first collider appears.
    khora_watch* transforms;
    khora_watch* meshes;
    khora_asset_cursor asset_changes;
    uint32_t syncs;    // Wraps round, but is never 0 in one.
    khora_link* links; // By entity index.
    size_t link_capacity;
    khora_entity* dirty;
    size_t dirty_count;
    size_t dirty_capacity;

    khora_shape_cache shapes;
    khora_tie* ties;
    size_t tie_count;
    size_t tie_capacity;
    size_t waiting_ties; // Those that lack a body.
    bool ties_changed;   // One of them has, or a body that one holds or may be waiting for.
    khora_touching touching;
    uint64_t layer_names[31]; // Hashes of glTF's collision systems, for the layers after the first.

    khora_part* parts; // Scratch, as are the next.
    size_t part_capacity;
    khora_ranked* ranked;
    size_t ranked_capacity;

    struct khora_line* lines; // The overlay's.
    size_t line_count;
    size_t line_capacity;
    uint64_t shown_after; // One more than the steps completed when the overlay last ran, or 0.

    khora_error problem; // The first since `khora_physics_sync`.
    uint64_t problem_count;
};

static inline bool khora_is_within(float value, float low, float high) {
    return value >= low && value <= high;
}

static inline bool khora_vec3_is_within(khora_vec3 v, float limit) {
    return fabsf(v.x) <= limit && fabsf(v.y) <= limit && fabsf(v.z) <= limit;
}

static inline bool khora_pose_is_same(khora_pose a, khora_pose b) {
    return khora_vec3_is_same(a.position, b.position) && khora_quat_is_same(a.rotation, b.rotation);
}

static inline khora_pose khora_pose_of(const khora_transform* transform) {
    return (khora_pose){transform->position, transform->rotation};
}

static inline bool khora_is_simulated(khora_body_kind kind) {
    return kind == KHORA_BODY_DYNAMIC || kind == KHORA_BODY_COSMETIC;
}

static inline uint64_t khora_pair_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

// In this frame, with the one that is running.
static inline int khora_steps_left(const khora_physics* physics, const khora_time* time) {
    return time->steps_due - (int)(time->step - physics->steps_before_frame);
}

// Held pieces count, so that the amount does not depend on the level.
static inline size_t khora_busy_debris(const khora_physics* physics) {
    return (size_t)physics->debris.awake_count + physics->debris.lists[KHORA_LIST_HELD].count;
}

// For comparing within a run. It takes eight bytes at a time, where `khora_hash` takes one.
static inline uint64_t khora_digest(uint64_t seed, const void* bytes, size_t size) {
    for (size_t done = 0; done < size; done += sizeof seed) {
        uint64_t word = 0;
        memcpy(&word, (const char*)bytes + done, size - done < sizeof word ? size - done : sizeof word);
        seed = khora_scramble(seed + word + 1);
    }
    return seed;
}

// physics_agent.c

// Logs a problem and keeps it for `khora_physics_sync`, both with the name of the entity, unless that is zero.
void khora_physics_report(khora_physics* physics, khora_entity entity, const khora_error* cause);
khora_result khora_physics_blame(const khora_physics* physics, khora_entity entity, const khora_error* cause,
                                 khora_error* error);
khora_result khora_physics_no_memory(khora_error* error);
void khora_physics_report_no_memory(khora_physics* physics);

// processor.c

khora_result khora_check_processor(khora_error* error);

// space.c

// Makes a body, in place of `replaced` unless that is null, and sets the fields that `desc` gives. Other pointers to
// the space's rigids are then stale. Null on failure.
khora_rigid* khora_space_add(khora_physics* physics, khora_space* space, khora_jolt_body_desc desc,
                             khora_rigid* replaced, khora_error* error);

// Makes room for that many more bodies at once, if it can.
void khora_space_expect(const khora_physics* physics, khora_space* space, size_t count);

void khora_space_remove(khora_space* space, khora_rigid* rigid);
void khora_space_insert_fresh(khora_space* space);
void khora_space_wake(khora_space* space, khora_rigid* rigid);

// A kinematic body glides there during the next step, and this returns true. Any other jumps.
bool khora_space_move(khora_space* space, khora_rigid* rigid, khora_pose pose, float duration);

// Stops what was steered for an earlier step and has not been since.
void khora_space_end_steering(khora_space* space);

// Returns the number of touches. Afterwards whatever is awake is listed as moving.
size_t khora_space_step(khora_physics* physics, khora_space* space, khora_jolt_step_desc desc);
void khora_space_close(khora_physics* physics, khora_space* space);

void khora_enlist(khora_space* space, khora_list_name name, khora_rigid* rigid);

// Visits a list's bodies in order, and drops those for which `keep` is false, along with free slots.
void khora_sweep(khora_space* space, khora_list_name name, bool (*keep)(void* state, khora_rigid* rigid), void* state);

// Unlike qsort, it never allocates.
void khora_sort_ranked(khora_ranked* items, size_t count);

// sync.c

void khora_take_changes(khora_physics* physics);

// Null if the entity has no body.
khora_rigid* khora_find_rigid(const khora_physics* physics, khora_entity entity);

// The same, but it first makes a body that is still due.
khora_rigid* khora_require_rigid(khora_physics* physics, khora_entity entity, khora_error* error);

// blueprint.c

bool khora_has_own_body(const khora_world* world, khora_entity entity);

// The nearest body or character on or above the entity; failing that the entity, if it has a collider; or zero.
khora_entity khora_owner_of(const khora_world* world, khora_entity entity);

// The entity after all descendants of `current`, in a walk from `root`.
khora_entity khora_skip_descendants(const khora_world* world, khora_entity root, khora_entity current);

khora_result khora_draft(khora_physics* physics, khora_entity entity, khora_blueprint* blueprint, khora_error* error);

// shapes.c

// `entity`, which may be zero, gives the default mesh. `solid` turns triangles into their hull.
khora_result khora_check_collider(const khora_physics* physics, khora_entity entity, const khora_collider* collider,
                                  bool solid, khora_part* part, khora_error* error);

// The first is of the shape alone, and the second of its place too.
uint64_t khora_hash_collider(uint64_t seed, const khora_part* part);
uint64_t khora_hash_part(uint64_t seed, const khora_part* part);

// Before the first shape is made.
khora_result khora_start_jolt(khora_error* error);

// The caller holds the result; null on failure. `cache` and `center_of_mass` may be null.
const khora_jolt_shape* khora_build_shape(const khora_physics* physics, khora_shape_cache* cache,
                                          const khora_part* parts, size_t count, khora_vec3 scale,
                                          const khora_vec3* center_of_mass, khora_error* error);

// mesh_shapes.c

// For a checked collider. The caller holds the result; null on failure. Any thread.
khora_jolt_shape* khora_shape_from_mesh(const khora_physics* physics, const khora_collider* collider,
                                        khora_error* error);

// The unscaled shape of a part that has a mesh, or null if no body uses it.
const khora_jolt_shape* khora_mesh_shape(const khora_shape_cache* cache, const khora_part* part);

// Builds in parallel the shapes of meshes that the bodies of these entities are about to need. Faults are left for them
// to find.
void khora_prepare_mesh_shapes(khora_physics* physics, const khora_entity* entities, size_t count);

// shape_cache.c

khora_jolt_shape* khora_find_shape(const khora_shape_cache* cache, uint64_t key);

// Takes over the hold on `shape`, which was made for `part`. When out of memory it frees it, and returns false.
bool khora_keep_shape(khora_shape_cache* cache, const khora_allocator* allocator, uint64_t key, const khora_part* part,
                      khora_jolt_shape* shape);

// Says that a shape may no longer be in use.
void khora_suspect_shapes(khora_shape_cache* cache);

// Frees shapes that no body uses. Each call looks at a few for each suspect, until it has seen them all.
void khora_trim_shapes(khora_shape_cache* cache);

void khora_close_shape_cache(khora_shape_cache* cache, const khora_allocator* allocator);

// bodies.c

khora_result khora_add_rigid(khora_physics* physics, const khora_blueprint* blueprint, khora_error* error);
khora_result khora_update_rigid(khora_physics* physics, khora_rigid* rigid, const khora_blueprint* blueprint,
                                khora_error* error);
void khora_remove_rigid(khora_physics* physics, khora_space* space, khora_rigid* rigid);
khora_space* khora_space_for(khora_physics* physics, khora_body_kind kind);

// poses.c

// Copies the poses of a step into the world.
void khora_export_poses(khora_physics* physics, khora_space* space);

// Gives the world transforms their interpolated poses.
void khora_show_poses(khora_physics* physics, float interpolation);

// joints.c

// Notes that the entity's joint was added, edited or removed.
void khora_note_joint(khora_physics* physics, khora_entity entity, khora_link* link);
void khora_drop_joint(khora_physics* physics, khora_link* link);
void khora_sync_joints(khora_physics* physics);

// Says that a body is about to be made, or that `rigid` is about to be destroyed or made anew.
void khora_warn_joints(khora_physics* physics, const khora_rigid* rigid);

// characters.c

void khora_move_characters(khora_physics* physics);
void khora_add_character_touches(khora_physics* physics);

// contacts.c

// Says what the next step should listen to, and makes room for it.
khora_jolt_listening khora_prepare_touches(khora_physics* physics, const khora_time* time);

// Turns the step's touches into events. It needs to know what was awake before the step, so it precedes the poses.
void khora_find_events(khora_physics* physics);

// mirrors.c

// Makes, or makes anew, the mirror of a gameplay body, if there is any debris.
void khora_add_mirror(khora_physics* physics, khora_rigid* rigid);
void khora_remove_mirror(khora_physics* physics, khora_rigid* rigid);

// Has them glide to where they belong during the next step of the debris; with no duration, they jump.
void khora_move_mirrors(khora_physics* physics, float duration);

// debris.c

// Lets a piece move again, if the strategy is keeping it still.
void khora_release_debris(khora_physics* physics, khora_rigid* rigid);
void khora_step_debris(khora_physics* physics, const khora_debris_quality* quality, int steps_left);

// omi.c

// Gives newly spawned models the components that their files describe.
void khora_import_physics(khora_physics* physics);

// standard_lane.c and debug_lane.c

khora_lane khora_standard_physics_lane();
khora_lane khora_physics_debug_lane();
bool khora_is_overlay_on(const khora_physics* physics, const khora_time* time);

// Gives the renderer the overlay's latest lines. In every frame, since not all have a step.
void khora_hand_over_lines(khora_physics* physics, const khora_engine_context* context);
