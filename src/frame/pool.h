// The inside of the worker pool, shared by pool_workers.c, pool_work.c and pool_wait.c.
//
// Work comes in three forms. A batch is a counted set of items that its opener runs too, so it finishes even if no
// worker turns up. A task belongs to the frame, which finishes it. A job is background work that only workers take.
#pragma once

#include "base/system.h"

#include <khora/frame.h>

#include <stdatomic.h>

typedef struct khora_workers khora_workers;

// Which work a thread is willing to take. The low bits are those of the batch table, which is divided by kind so that
// a thread looking at a reused entry still finds the kind that it wanted.
typedef uint64_t khora_work_set;
constexpr khora_work_set KHORA_WORK_WAVE = 0x1;
constexpr khora_work_set KHORA_WORK_FRAME_LOOPS = 0x00000000FFFFFFFE;
constexpr khora_work_set KHORA_WORK_BACKGROUND_LOOPS = 0x3FFFFFFF00000000;
constexpr khora_work_set KHORA_WORK_TASKS = UINT64_C(1) << 62;
constexpr khora_work_set KHORA_WORK_JOBS = UINT64_C(1) << 63;
constexpr khora_work_set KHORA_WORK_FRAME = KHORA_WORK_WAVE | KHORA_WORK_FRAME_LOOPS | KHORA_WORK_TASKS;
constexpr khora_work_set KHORA_WORK_BACKGROUND = KHORA_WORK_BACKGROUND_LOOPS | KHORA_WORK_JOBS;
enum { KHORA_BATCH_COUNT = 62 };

// A pool is a view of the workers: jobs get a second one, whose loops are background work.
struct khora_pool {
    khora_workers* workers;
    khora_work_set loops;
};

typedef struct khora_batch {
    alignas(KHORA_CACHE_LINE) atomic_size_t unclaimed;
    atomic_size_t unfinished;
    khora_range_function* function;
    void* state;
    size_t count;
    size_t grain;
    size_t ranges;
} khora_batch;

typedef struct khora_task {
    void (*function)(void* state);
    void* state;
    atomic_size_t* unfinished; // Decremented once it has run.
    struct khora_task* next;
} khora_task;

typedef struct khora_task_queue {
    khora_task* first;
    khora_task* last;
} khora_task_queue;

// A place to sleep that costs its wakers one load while nobody is there.
typedef struct khora_dormitory {
    atomic_int sleepers;
    khora_monitor monitor;
} khora_dormitory;

enum { KHORA_MAX_TRACERS = 4 };

// The pool keeps the tracers, since its jobs outlast frames. All of this is under `lock`.
typedef struct khora_tracers {
    khora_monitor lock;
    khora_tracer list[KHORA_MAX_TRACERS];
    int count;
    uintptr_t* threads; // The identity of each number.
    size_t thread_count;
    size_t thread_capacity;
} khora_tracers;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the padding keeps busy fields apart.
struct khora_workers {
    khora_pool frame_view;
    khora_pool background_view;
    atomic_bool traced;
    int threads;
    int started;
    khora_thread* handles;
    khora_task_system task_system;
    khora_allocator allocator;

    alignas(KHORA_CACHE_LINE) _Atomic khora_work_set available; // What idle workers watch.
    atomic_bool stopping;

    alignas(KHORA_CACHE_LINE) atomic_int spinning; // Workers that are awake and idle.
    atomic_int rising;          // Sleepers that have been called, or will be. Changed under the lock of `idle`.
    int calls_to_pass_on;       // Those of them that the first to wake is to call.
    atomic_int host_runs;       // Submitted to the host, and still taking work.
    atomic_int host_runs_alive; // Submitted to the host, and still using this memory.

    // When the next frame should need workers, and how many should be up by then.
    _Atomic int64_t expected_time;
    atomic_int early_risers;

    alignas(KHORA_CACHE_LINE) _Atomic uint64_t census; // See pool_wait.c.
    alignas(KHORA_CACHE_LINE) _Atomic khora_work_set batches_in_use;
    khora_dormitory idle;
    khora_dormitory waiting;

    khora_monitor queue_lock;
    khora_task_queue tasks;
    khora_task_queue jobs;
    khora_batch batches[KHORA_BATCH_COUNT];
    khora_tracers tracers;
};

// pool_workers.c

// Gets about `wanted` workers looking for work, counting `coming` that soon will be.
void khora_workers_wake(khora_workers* workers, int wanted, int coming);

// Has up to `count` workers wake by themselves just before `time` on the system clock, `period` from now.
void khora_workers_expect(khora_workers* workers, int64_t time, int64_t period, int count);

// Workers that are awake and idle.
static inline int khora_workers_spinning(const khora_workers* workers) {
    return atomic_load(&workers->spinning);
}

// pool_work.c

// Runs some of the work in `wanted`; false if there was none.
bool khora_workers_help(khora_workers* workers, khora_work_set wanted);

// Runs items 0 to `count` - 1 of a wave, starting them in order, with about `helpers` workers. Frame thread.
void khora_workers_run_wave(khora_workers* workers, size_t count, int helpers, khora_range_function* function,
                            void* state);

// Queues a task of the frame, and increments its `unfinished`.
void khora_workers_spawn(khora_workers* workers, khora_task* task);

// pool_wait.c

typedef enum khora_waiter {
    KHORA_WAITER_OWNER, // Waits for work that needs nobody else: a loop or a job.
    KHORA_WAITER_FRAME, // The frame thread, waiting for agents or tasks, which may be waiting for stages.
    KHORA_WAITER_STAGE, // Gives up if nothing is left that could end its wait.
} khora_waiter;

// Takes `wanted` work until `*unfinished` is zero. False only for a stage that can never be marked.
bool khora_workers_wait(khora_workers* workers, const atomic_size_t* unfinished, khora_work_set wanted,
                        khora_waiter waiter);

// Follows any change that may end a wait.
void khora_workers_note_progress(khora_workers* workers);

// Follows new work that a sleeping waiter could take.
void khora_workers_rouse_waiters(khora_workers* workers);

// A worker is counted for as long as it may be doing the frame's work.
void khora_workers_join_frame(khora_workers* workers);
void khora_workers_leave_frame(khora_workers* workers);
int khora_workers_in_frame(const khora_workers* workers);
