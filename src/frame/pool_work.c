// The pool's work: batches, tasks and jobs.
#include "frame/pool.h"

#include "base/bits.h"
#include "frame/tracing.h"

struct khora_job {
    khora_task task;
    atomic_size_t unfinished;
    khora_workers* workers;
    khora_job_function* function;
    void* state;
};

static void run_range(khora_range_function* function, void* state, size_t count, size_t grain, size_t range) {
    size_t begin = range * grain;
    function(state, begin, count - begin > grain ? begin + grain : count);
}

static void finish(khora_workers* workers, atomic_size_t* unfinished, size_t count) {
    if (atomic_fetch_sub(unfinished, count) == count) {
        khora_workers_note_progress(workers);
    }
}

// A batch cannot end while one of its claimed ranges is unfinished. So its fields are read only after a claim, and a
// thread that looks late either claims nothing or rightly joins the entry's next batch.
static size_t run_ranges(khora_workers* workers, int entry, size_t most) {
    khora_batch* batch = &workers->batches[entry];
    size_t ran = 0;
    size_t left = atomic_load(&batch->unclaimed);
    while (left > 0 && ran < most) {
        if (atomic_compare_exchange_weak(&batch->unclaimed, &left, left - 1)) {
            if (left == 1) {
                atomic_fetch_and(&workers->available, ~(UINT64_C(1) << entry));
            }
            run_range(batch->function, batch->state, batch->count, batch->grain, batch->ranges - left);
            ran++;
            left = atomic_load(&batch->unclaimed);
        }
    }
    return ran;
}

// A wave's items are agents, which have spans of their own.
static int64_t begin_share(const khora_workers* workers, int entry) {
    return UINT64_C(1) << entry != KHORA_WORK_WAVE ? khora_span_begin(&workers->traced) : 0;
}

static void end_share(khora_workers* workers, int64_t began) {
    khora_span_end(&workers->frame_view, began, KHORA_SPAN_TASK, "parallel for", nullptr, 0);
}

// The opener keeps range 0 for itself. There are at least two.
static void run_batch(khora_workers* workers, int entry, int helpers, khora_work_set wanted, khora_waiter waiter) {
    khora_batch* batch = &workers->batches[entry];
    atomic_store_explicit(&batch->unfinished, batch->ranges, memory_order_relaxed);
    // The bit goes first, or the thread that claims the last range could clear it before it is set.
    atomic_fetch_or(&workers->available, UINT64_C(1) << entry);
    atomic_store_explicit(&batch->unclaimed, batch->ranges - 1, memory_order_release);
    // Between two waves, a worker that is not spinning yet is about to be.
    khora_workers_wake(workers, helpers,
                       waiter == KHORA_WAITER_FRAME ? khora_workers_in_frame(workers)
                                                    : khora_workers_spinning(workers));
    khora_workers_rouse_waiters(workers);

    int64_t began = begin_share(workers, entry);
    run_range(batch->function, batch->state, batch->count, batch->grain, 0);
    size_t ran = 1 + run_ranges(workers, entry, SIZE_MAX);
    end_share(workers, began);
    if (atomic_fetch_sub(&batch->unfinished, ran) != ran) {
        khora_workers_wait(workers, &batch->unfinished, wanted, waiter);
    }
}

static void describe_batch(khora_batch* batch, size_t count, size_t grain, khora_range_function* function,
                           void* state) {
    batch->function = function;
    batch->state = state;
    batch->count = count;
    batch->grain = grain;
    batch->ranges = (count - 1) / grain + 1;
}

void khora_workers_run_wave(khora_workers* workers, size_t count, int helpers, khora_range_function* function,
                            void* state) {
    int entry = khora_lowest_bit(KHORA_WORK_WAVE);
    describe_batch(&workers->batches[entry], count, 1, function, state);
    // Not tasks: one of them might wait for a later wave, with this thread underneath it.
    run_batch(workers, entry, helpers, KHORA_WORK_FRAME_LOOPS, KHORA_WAITER_FRAME);
}

static int reserve_batch(const khora_pool* pool) {
    khora_work_set in_use = atomic_load(&pool->workers->batches_in_use);
    while ((pool->loops & ~in_use) != 0) {
        int entry = khora_lowest_bit(pool->loops & ~in_use);
        if (atomic_compare_exchange_weak(&pool->workers->batches_in_use, &in_use, in_use | UINT64_C(1) << entry)) {
            return entry;
        }
    }
    return -1;
}

void khora_parallel_for(khora_pool* pool, size_t count, size_t grain, khora_range_function* function, void* state) {
    grain = grain > 0 ? grain : 1;
    size_t ranges = count > 0 ? (count - 1) / grain + 1 : 0;
    // With every entry in use, there is already work for all.
    int entry = ranges > 1 && khora_pool_threads(pool) > 1 ? reserve_batch(pool) : -1;
    if (entry < 0) {
        for (size_t range = 0; range < ranges; range++) {
            run_range(function, state, count, grain, range);
        }
        return;
    }
    khora_workers* workers = pool->workers;
    describe_batch(&workers->batches[entry], count, grain, function, state);
    run_batch(workers, entry, ranges < KHORA_MAX_THREADS ? (int)ranges - 1 : KHORA_MAX_THREADS, 0, KHORA_WAITER_OWNER);
    atomic_fetch_and(&workers->batches_in_use, ~(UINT64_C(1) << entry));
}

static khora_task_queue* queue_of(khora_workers* workers, khora_work_set kind) {
    return kind == KHORA_WORK_TASKS ? &workers->tasks : &workers->jobs;
}

static void enqueue(khora_workers* workers, khora_work_set kind, khora_task* task) {
    atomic_fetch_add(task->unfinished, 1);
    task->next = nullptr;
    khora_task_queue* queue = queue_of(workers, kind);
    khora_monitor_lock(&workers->queue_lock);
    bool has_company = queue->first != nullptr;
    *(has_company ? &queue->last->next : &queue->first) = task;
    queue->last = task;
    atomic_fetch_or(&workers->available, kind);
    khora_monitor_unlock(&workers->queue_lock);
    khora_workers_wake(workers, has_company ? workers->threads : 1, khora_workers_spinning(workers));
}

// Runs the given task if it is still queued, or with null the oldest.
static bool run_queued(khora_workers* workers, khora_work_set kind, const khora_task* wanted) {
    khora_task_queue* queue = queue_of(workers, kind);
    khora_monitor_lock(&workers->queue_lock);
    khora_task* before = nullptr;
    khora_task* task = queue->first;
    while (task != nullptr && wanted != nullptr && task != wanted) {
        before = task;
        task = task->next;
    }
    if (task != nullptr) {
        *(before != nullptr ? &before->next : &queue->first) = task->next;
        queue->last = task == queue->last ? before : queue->last;
    }
    if (queue->first == nullptr) {
        atomic_fetch_and(&workers->available, ~kind);
    }
    khora_monitor_unlock(&workers->queue_lock);
    if (task != nullptr) {
        int64_t began = khora_span_begin(&workers->traced);
        task->function(task->state);
        khora_span_end(&workers->frame_view, began, KHORA_SPAN_TASK, kind == KHORA_WORK_JOBS ? "job" : "task", nullptr,
                       0);
        finish(workers, task->unfinished, 1);
    }
    return task != nullptr;
}

bool khora_workers_help(khora_workers* workers, khora_work_set wanted) {
    for (khora_work_set left = atomic_load(&workers->available) & wanted; left != 0; left &= left - 1) {
        int entry = khora_lowest_bit(left);
        khora_work_set kind = UINT64_C(1) << entry;
        if (entry >= KHORA_BATCH_COUNT) {
            if (run_queued(workers, kind, nullptr)) {
                return true;
            }
            continue;
        }
        int64_t began = begin_share(workers, entry);
        // Background ranges are taken singly, so that frame work never waits behind a whole loop.
        size_t ran = run_ranges(workers, entry, (kind & KHORA_WORK_BACKGROUND) != 0 ? 1 : SIZE_MAX);
        if (ran > 0) {
            end_share(workers, began);
            finish(workers, &workers->batches[entry].unfinished, ran);
            return true;
        }
    }
    return false;
}

void khora_workers_spawn(khora_workers* workers, khora_task* task) {
    enqueue(workers, KHORA_WORK_TASKS, task);
    khora_workers_rouse_waiters(workers);
}

static void run_job(void* argument) {
    khora_job* job = argument;
    job->function(job->state, &job->workers->background_view);
}

khora_job* khora_job_create(khora_pool* pool, khora_job_function* function, void* state) {
    khora_job* job = khora_allocate(&pool->workers->allocator, 1, sizeof *job);
    if (job != nullptr) {
        job->task = (khora_task){.function = run_job, .state = job, .unfinished = &job->unfinished};
        job->workers = pool->workers;
        job->function = function;
        job->state = state;
    }
    return job;
}

void khora_job_destroy(khora_job* job) {
    if (job != nullptr) {
        khora_job_wait(job);
        khora_release(&job->workers->allocator, job);
    }
}

void khora_job_start(khora_job* job) {
    if (job->workers->threads == 1) {
        run_job(job);
    } else if (khora_job_is_done(job)) {
        enqueue(job->workers, KHORA_WORK_JOBS, &job->task);
    }
}

bool khora_job_is_done(const khora_job* job) {
    return atomic_load(&job->unfinished) == 0;
}

void khora_job_wait(khora_job* job) {
    if (!khora_job_is_done(job) && !run_queued(job->workers, KHORA_WORK_JOBS, &job->task)) {
        khora_workers_wait(job->workers, &job->unfinished, KHORA_WORK_BACKGROUND_LOOPS, KHORA_WAITER_OWNER);
    }
}
