#include "fixture.h"

#include <pthread.h>

enum { ITEMS = 3000 };

typedef struct coverage {
    khora_pool* pool;
    size_t grain;
    atomic_int misaligned;
    atomic_int visits[ITEMS];
} coverage;

static void visit(void* state, size_t begin, size_t end) {
    coverage* covered = state;
    covered->misaligned += begin % covered->grain != 0 || end - begin > covered->grain;
    for (size_t i = begin; i < end; i++) {
        covered->visits[i]++;
    }
}

static void check_random_loops(khora_pool* pool) {
    khora_random random = {7};
    for (int round = 0; round < 100; round++) {
        coverage covered = {.grain = 1 + (size_t)khora_random_below(&random, 200)};
        int count = round < 3 ? round : khora_random_below(&random, ITEMS);
        khora_parallel_for(pool, (size_t)count, covered.grain, visit, &covered);
        assert_int_equal(covered.misaligned, 0);
        for (int i = 0; i < ITEMS; i++) {
            assert_int_equal(covered.visits[i], i < count);
        }
    }
}

static void a_loop_visits_each_item_once_in_fixed_ranges(void**) {
    check_random_loops(nullptr);
    for (int threads = 1; threads <= 8; threads *= 2) {
        khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = threads}, nullptr);
        assert_int_equal(khora_pool_threads(pool), threads);
        check_random_loops(pool);
        khora_pool_destroy(pool);
    }
}

static void meet_three(void* state, size_t, size_t) {
    meet(state, 3);
}

static void every_worker_wakes_for_a_loop(void**) {
    khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = 3}, nullptr);
    atomic_int arrivals = 0;
    khora_sleep_until(nullptr, khora_now(nullptr) + 5 * MILLISECOND);
    khora_parallel_for(pool, 3, 1, meet_three, &arrivals);
    assert_int_equal(arrivals, 3);
    khora_pool_destroy(pool);
}

typedef struct nest {
    khora_pool* pool;
    int depth;
    atomic_int* leaves;
} nest;

// The first range goes deeper than the pool has room for open loops.
// NOLINTNEXTLINE(misc-no-recursion)
static void descend(void* state, size_t begin, size_t) {
    nest inner = *(nest*)state;
    if (inner.depth-- == 0 || begin > 0) {
        ++*inner.leaves;
    } else {
        khora_parallel_for(inner.pool, 3, 1, descend, &inner);
    }
}

static void loops_nest_to_any_depth(void**) {
    atomic_int leaves = 0;
    nest outer = {khora_pool_create(&(khora_pool_desc){.threads = 4}, nullptr), 100, &leaves};
    descend(&outer, 0, 1);
    assert_int_equal(leaves, 2 * 100 + 1);
    khora_pool_destroy(outer.pool);
}

static void cover_in_background(void* state, khora_pool* pool) {
    khora_parallel_for(pool, ITEMS, ((coverage*)state)->grain, visit, state);
}

static void a_job_can_be_run_again_and_again(void**) {
    for (int threads = 1; threads <= 4; threads += 3) {
        khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = threads}, nullptr);
        coverage covered = {.grain = 100};
        khora_job* job = khora_job_create(pool, cover_in_background, &covered);
        for (int round = 1; round <= 50; round++) {
            khora_job_start(job);
            khora_job_wait(job);
            assert_true(khora_job_is_done(job));
            assert_int_equal(covered.visits[ITEMS - 1], round);
        }
        khora_job_destroy(job);
        khora_pool_destroy(pool);
    }
}

static void meet_twice(void* state, khora_pool*) {
    atomic_int* arrivals = state;
    meet(&arrivals[0], 2);
    meet(&arrivals[1], 2);
}

static void loops_and_waits_go_on_while_the_only_worker_is_busy(void**) {
    khora_pool* pool = khora_pool_create(&(khora_pool_desc){.threads = 2}, nullptr);
    atomic_int arrivals[2] = {};
    coverage covered = {.grain = 100};
    khora_job* hog = khora_job_create(pool, meet_twice, &arrivals);
    khora_job* queued = khora_job_create(pool, cover_in_background, &covered);
    khora_job_start(hog);
    meet(&arrivals[0], 2);

    khora_job_start(queued);
    check_random_loops(pool);
    assert_false(khora_job_is_done(queued));
    khora_job_wait(queued);
    assert_int_equal(covered.visits[0], 1);
    assert_false(khora_job_is_done(hog));

    meet(&arrivals[1], 2);
    khora_job_destroy(hog);
    khora_job_destroy(queued);
    khora_pool_destroy(pool);
}

// A host task system that makes one thread for each run.
typedef struct host_run {
    void (*run)(void* argument);
    void* argument;
    pthread_t thread;
} host_run;

typedef struct host_tasks {
    int count;
    host_run runs[512];
} host_tasks;

static void* enter_host_run(void* argument) {
    host_run* submitted = argument;
    submitted->run(submitted->argument);
    return nullptr;
}

static void submit_to_host(void* context, void (*run)(void* argument), void* argument) {
    host_tasks* tasks = context;
    assert_true(tasks->count < KHORA_COUNT(tasks->runs));
    host_run* submitted = &tasks->runs[tasks->count++];
    *submitted = (host_run){.run = run, .argument = argument};
    assert_int_equal(pthread_create(&submitted->thread, nullptr, enter_host_run, submitted), 0);
}

static void the_host_can_supply_the_threads(void**) {
    host_tasks tasks = {};
    khora_pool* pool =
        khora_pool_create(&(khora_pool_desc){.threads = 3, .task_system = {submit_to_host, &tasks}}, nullptr);
    assert_int_equal(tasks.count, 0);
    atomic_int arrivals = 0;
    khora_parallel_for(pool, 3, 1, meet_three, &arrivals);
    assert_int_equal(tasks.count, 2);
    check_random_loops(pool);
    khora_pool_destroy(pool);
    for (int i = 0; i < tasks.count; i++) {
        pthread_join(tasks.runs[i].thread, nullptr);
    }
}

static void an_impossible_thread_count_is_refused(void**) {
    khora_error error;
    assert_null(khora_pool_create(&(khora_pool_desc){.threads = KHORA_MAX_THREADS + 1}, &error));
    assert_contains(error.message, "`threads` must be from 1 to 256");
}

int run_pool_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_visits_each_item_once_in_fixed_ranges),
        cmocka_unit_test(every_worker_wakes_for_a_loop),
        cmocka_unit_test(loops_nest_to_any_depth),
        cmocka_unit_test(a_job_can_be_run_again_and_again),
        cmocka_unit_test(loops_and_waits_go_on_while_the_only_worker_is_busy),
        cmocka_unit_test(the_host_can_supply_the_threads),
        cmocka_unit_test(an_impossible_thread_count_is_refused),
    };
    return cmocka_run_group_tests_name("pool", tests, nullptr, nullptr);
}
