// The worker pool: parallel loops, and jobs that outlast a frame.
#pragma once

#include <khora/base.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_pool khora_pool;
typedef struct khora_job khora_job;

/// The most threads that a pool can have.
#define KHORA_MAX_THREADS 256

/// The host's own task system, used in place of our threads.
typedef struct khora_task_system {
    /// Arranges for `run(argument)` to be called once, soon, on another thread. Called from any thread. A run that
    /// starts late costs only speed, since whoever opened the work also does it.
    void (*submit)(void* context, void (*run)(void* argument), void* argument);
    void* context;
} khora_task_system;

typedef struct khora_pool_desc {
    int threads; ///< With the caller's own, so 1 starts none. Default: `khora_usable_cores()`.
    khora_task_system task_system;
    khora_allocator allocator;
} khora_pool_desc;

/// The cores that this process may use, after its affinity mask and its control group's quota. Any thread.
KHORA_API int khora_usable_cores();

/// A pool for use without a runtime, which has its own. The caller owns it. Null on failure. Any thread.
KHORA_API khora_pool* khora_pool_create(const khora_pool_desc* desc, khora_error* error);

/// Stops the workers. Destroy the pool's jobs first. Not from one of its tasks. It waits for every run that was
/// submitted to the host's task system, so that must outlive the pool.
KHORA_API void khora_pool_destroy(khora_pool* pool);

/// The threads that can share a loop, the caller's included; 1 for null. Any thread.
KHORA_API int khora_pool_threads(const khora_pool* pool);

typedef void khora_range_function(void* state, size_t begin, size_t end);

/// Calls `function` on [0, grain), [grain, 2 grain) and so on up to `count`, and returns when all are done. The ranges
/// do not depend on the thread count, so `begin / grain` can index per-range output. Give a range about 20
/// microseconds of work or more. A null pool runs them in order. Allocates nothing; any thread; may be nested.
KHORA_API void khora_parallel_for(khora_pool* pool, size_t count, size_t grain, khora_range_function* function,
                                  void* state);

/// A job's work. Loops on the given `pool` are background work too: the frame thread never picks them up.
typedef void khora_job_function(void* state, khora_pool* pool);

/// An idle job, which the caller owns and may start any number of times. Null when out of memory. Any thread; the
/// job's other functions are for one thread at a time.
KHORA_API khora_job* khora_job_create(khora_pool* pool, khora_job_function* function, void* state);

/// Waits for the job, then frees it.
KHORA_API void khora_job_destroy(khora_job* job);

/// Queues the job behind all frame work; does nothing while it is under way. With one thread it runs here and now.
KHORA_API void khora_job_start(khora_job* job);

/// Whether the job is idle. Once it is, everything that it wrote is visible. Never blocks.
KHORA_API bool khora_job_is_done(const khora_job* job);

/// Returns when the job is idle, running it here if no worker has taken it.
KHORA_API void khora_job_wait(khora_job* job);

KHORA_END_DECLARATIONS
