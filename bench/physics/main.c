// Physics through the world, the agent and the lane, against bare Jolt on the same bodies.
#include "peer.h"
#include "support/support.h"

#include <khora/physics.h>

enum { BOXES = 4000, BLOCKS = 40, BLOCK = 4, SPAWNS = 7, RAYS = 10000, RAY_ROUNDS = 15 };

typedef struct stage {
    khora_world* world;
    khora_runtime* runtime;
    khora_physics* physics;
} stage;

static double milliseconds_since(int64_t start) {
    return (double)(khora_now(nullptr) - start) * 1e-6;
}

// Towers of four that lean a little, and land in the first steps.
static void lay_out(khora_vec3* positions) {
    for (int i = 0; i < BOXES; i++) {
        int tower = i / 4;
        int row = tower / 32;
        float floor = (float)(i % 4);
        positions[i] = (khora_vec3){2 * (float)(tower % 32) + 0.05f * floor, 0.55f + 1.05f * floor, 2 * (float)row};
    }
}

static stage open_stage(const char* strategy) {
    stage made = {.world = khora_world_create(nullptr, nullptr)};
    made.runtime = khora_runtime_create(&(khora_runtime_desc){.threads = BENCH_THREADS, .world = made.world}, nullptr);
    made.physics = khora_add_physics_agent(made.runtime, nullptr, nullptr);
    bench_require(made.physics != nullptr && khora_pin(made.runtime, "physics", strategy, nullptr) == KHORA_OK,
                  "physics");
    KHORA_ENTITY(made.world,
                 khora_collider_value(&(khora_collider){.size = {FLOOR_SIZE, 1, FLOOR_SIZE}, .offset.y = -0.5f}));
    khora_physics_sync(made.physics, nullptr);
    return made;
}

static void close_stage(const stage* done) {
    bench_require(khora_physics_sync(done->physics, nullptr) == KHORA_OK, "no problems");
    khora_runtime_destroy(done->runtime);
    khora_world_destroy(done->world);
}

static void add_boxes(const stage* to, const khora_vec3* positions, khora_body_kind kind) {
    for (int i = 0; i < BOXES; i++) {
        KHORA_ENTITY(to->world, khora_transform_value(&(khora_transform){.position = positions[i]}),
                     khora_collider_value(&(khora_collider){.size = {1, 1, 1}}),
                     khora_body_value(&(khora_body){kind, .never_sleeps = true}));
    }
    khora_physics_sync(to->physics, nullptr);
}

// A whole frame: the step, the poses written to the world, and interpolated world transforms.
static void step(const stage* ours) {
    khora_set_next_delta(ours->runtime, 1.0 / 60, nullptr);
    khora_runtime_begin_frame(ours->runtime);
    khora_runtime_run(ours->runtime, nullptr);
    khora_runtime_end_frame(ours->runtime);
}

static double mean_height(const stage* ours) {
    double sum = 0;
    for (khora_chunk chunk = khora_transform_each(ours->world); khora_chunk_next(&chunk);) {
        for (size_t i = 0; i < chunk.count; i++) {
            sum += khora_transform_column(&chunk)[i].position.y;
        }
    }
    return sum / (double)BOXES;
}

// The two take turns, a few steps at a time.
static void race_steps(const bench_run* run, const char* name, const khora_vec3* positions, khora_body_kind kind,
                       const char* strategy, double tolerance) {
    if (!bench_wants(run, name)) {
        return;
    }
    stage ours = open_stage(strategy);
    bare_jolt* bare = bare_create();
    add_boxes(&ours, positions, kind);
    bare_add_boxes(bare, positions, BOXES);
    double times[2][BLOCKS];
    for (int block = 0; block < BLOCKS; block++) {
        int64_t start = khora_now(nullptr);
        for (int i = 0; i < BLOCK; i++) {
            step(&ours);
        }
        times[0][block] = milliseconds_since(start) / (double)BLOCK;
        start = khora_now(nullptr);
        for (int i = 0; i < BLOCK; i++) {
            bare_step(bare);
        }
        times[1][block] = milliseconds_since(start) / (double)BLOCK;
    }
    khora_physics_counts counts = khora_count_physics(ours.physics);
    bench_require(bare_awake(bare) == BOXES && counts.awake_bodies + counts.awake_debris + counts.held_debris == BOXES,
                  "none is asleep");
    bench_require(fabs(mean_height(&ours) - bare_mean_height(bare)) < tolerance, "the same towers");
    bench_report(run, name, "ms", bench_median(times[0], BLOCKS), bench_median(times[1], BLOCKS), "bare Jolt");
    bare_destroy(bare);
    close_stage(&ours);
}

static void race_spawning(const bench_run* run, const khora_vec3* positions) {
    double times[2][SPAWNS];
    for (int round = 0; round < SPAWNS; round++) {
        stage ours = open_stage(nullptr);
        bare_jolt* bare = bare_create();
        int64_t start = khora_now(nullptr);
        add_boxes(&ours, positions, KHORA_BODY_DYNAMIC);
        times[0][round] = milliseconds_since(start);
        start = khora_now(nullptr);
        bare_add_boxes(bare, positions, BOXES);
        times[1][round] = milliseconds_since(start);
        bench_require(khora_count_physics(ours.physics).bodies == BOXES + 1 && bare_awake(bare) == BOXES, "all made");
        bare_destroy(bare);
        close_stage(&ours);
    }
    bench_report(run, "spawn-4000", "ms", bench_median(times[0], SPAWNS), bench_median(times[1], SPAWNS), "bare Jolt");
}

// Returns the time, and adds up what was found.
static double cast_rays(const stage* ours, const bare_jolt* bare, uint64_t seed, double* sum) {
    khora_random random = {seed};
    int64_t start = khora_now(nullptr);
    for (int i = 0; i < RAYS; i++) {
        khora_vec3 from = {khora_random_between(&random, 0, 64), 10, khora_random_between(&random, 0, 64)};
        khora_vec3 to = {khora_random_between(&random, 0, 64), -1, khora_random_between(&random, 0, 64)};
        khora_hit hit = {};
        if (ours != nullptr) {
            hit = khora_cast_ray(ours->physics, from, to, nullptr);
        } else {
            hit.distance = bare_cast_ray(bare, from, to, &hit.normal);
        }
        *sum += hit.distance + hit.normal.y;
    }
    return milliseconds_since(start);
}

static void race_rays(const bench_run* run, const khora_vec3* positions) {
    stage ours = open_stage(nullptr);
    bare_jolt* bare = bare_create();
    add_boxes(&ours, positions, KHORA_BODY_DYNAMIC);
    bare_add_boxes(bare, positions, BOXES);
    double times[2][RAY_ROUNDS];
    double sums[2] = {};
    for (int round = 0; round < RAY_ROUNDS; round++) {
        times[0][round] = cast_rays(&ours, nullptr, round, &sums[0]);
        times[1][round] = cast_rays(nullptr, bare, round, &sums[1]);
    }
    bench_require(fabs(sums[0] / sums[1] - 1) < 1e-4, "the same hits");
    bench_report(run, "rays-10000", "ms", bench_median(times[0], RAY_ROUNDS), bench_median(times[1], RAY_ROUNDS),
                 "bare Jolt");
    bare_destroy(bare);
    close_stage(&ours);
}

int main(int count, char** arguments) {
    bench_run run = {"physics", count, arguments};
    static khora_vec3 positions[BOXES];
    lay_out(positions);
    race_steps(&run, "step-4000", positions, KHORA_BODY_DYNAMIC, nullptr, 0.005);
    race_steps(&run, "debris-4000-full", positions, KHORA_BODY_COSMETIC, "StandardPhysics@full", 0.005);
    race_steps(&run, "debris-4000-medium", positions, KHORA_BODY_COSMETIC, "StandardPhysics@medium", 0.1);
    race_steps(&run, "debris-4000-least", positions, KHORA_BODY_COSMETIC, "StandardPhysics@least", 0.3);
    if (bench_wants(&run, "spawn-4000")) {
        race_spawning(&run, positions);
    }
    if (bench_wants(&run, "rays-10000")) {
        race_rays(&run, positions);
    }
    return 0;
}
