// The pool's threads: starting them, and when they spin, sleep and wake.
#include "frame/pool.h"

// Nanoseconds. Waking a sleeping core takes tens of microseconds, which is more than many waves last, so a worker
// lingers after its last item, and sets an alarm for just before the next frame is expected.
enum {
    LINGER = 40000,
    ALARM_LEAD = 250000,
    ALARM_PATIENCE = 200000,
    PERIOD_PER_EARLY_RISER = 6000000, // Keeps all early spinning under about 4% of one core.
};

static bool has_work(const khora_workers* workers) {
    return atomic_load(&workers->available) != 0;
}

// Spinning yields now and then, so that it takes nothing from a thread that has real work.
static bool spin_for_work(khora_workers* workers, int64_t at_least_until) {
    atomic_fetch_add(&workers->spinning, 1);
    int64_t began = khora_system_now();
    int64_t deadline = at_least_until > began + LINGER ? at_least_until : began + LINGER;
    for (unsigned round = 1; !has_work(workers) && !atomic_load(&workers->stopping); round++) {
        khora_spin_pause();
        if (round % 512 == 0) {
            if (khora_system_now() > deadline) {
                break;
            }
            khora_thread_yield();
        }
    }
    atomic_fetch_sub(&workers->spinning, 1);
    return has_work(workers);
}

static void work_until_idle(khora_workers* workers, int64_t at_least_until) {
    khora_workers_join_frame(workers);
    while (has_work(workers) || spin_for_work(workers, at_least_until)) {
        at_least_until = 0;
        if (!khora_workers_help(workers, KHORA_WORK_FRAME) &&
            (atomic_load(&workers->available) & KHORA_WORK_BACKGROUND) != 0) {
            khora_workers_leave_frame(workers);
            khora_workers_help(workers, KHORA_WORK_BACKGROUND);
            khora_workers_join_frame(workers);
        }
    }
    khora_workers_leave_frame(workers);
}

static bool take_one(atomic_int* supply) {
    int left = atomic_load(supply);
    while (left > 0 && !atomic_compare_exchange_weak(supply, &left, left - 1)) {
    }
    return left > 0;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

// A wake-up is a system call, so the caller makes one and the first worker up makes the rest.
static void call_sleepers(khora_workers* workers, int count) {
    khora_monitor_lock(&workers->idle.monitor);
    count = smaller(count, workers->idle.sleepers) - workers->rising;
    if (count > 0) {
        workers->rising += count;
        workers->calls_to_pass_on += count - 1;
    }
    khora_monitor_unlock(&workers->idle.monitor);
    if (count > 0) {
        khora_monitor_wake_one(&workers->idle.monitor);
    }
}

// Returns how long to keep looking for work afterwards.
static int64_t sleep_until_needed(khora_workers* workers) {
    int64_t expected = atomic_load(&workers->expected_time);
    bool rises_early = expected > khora_system_now() && take_one(&workers->early_risers);
    int64_t alarm = rises_early ? expected - ALARM_LEAD : KHORA_FOREVER;

    khora_monitor_lock(&workers->idle.monitor);
    atomic_fetch_add(&workers->idle.sleepers, 1);
    if (!has_work(workers) && !atomic_load(&workers->stopping)) {
        khora_monitor_wait(&workers->idle.monitor, alarm);
    }
    atomic_fetch_sub(&workers->idle.sleepers, 1);
    workers->rising -= workers->rising > 0;
    int calls = smaller(workers->calls_to_pass_on, workers->rising);
    workers->calls_to_pass_on = 0;
    khora_monitor_unlock(&workers->idle.monitor);

    for (; calls > 0; calls--) {
        khora_monitor_wake_one(&workers->idle.monitor);
    }
    if (rises_early && khora_system_now() < alarm) {
        atomic_fetch_add(&workers->early_risers, 1);
        return 0;
    }
    return rises_early ? expected + ALARM_PATIENCE : 0;
}

static void run_worker(void* argument) {
    khora_workers* workers = argument;
    while (!atomic_load(&workers->stopping)) {
        work_until_idle(workers, sleep_until_needed(workers));
    }
}

static bool reserve_host_run(khora_workers* workers) {
    int runs = atomic_load(&workers->host_runs);
    while (runs < workers->threads - 1 && !atomic_compare_exchange_weak(&workers->host_runs, &runs, runs + 1)) {
    }
    return runs < workers->threads - 1;
}

static void run_on_host_thread(void* argument) {
    khora_workers* workers = argument;
    do {
        work_until_idle(workers, 0);
        atomic_fetch_sub(&workers->host_runs, 1);
    } while (has_work(workers) && reserve_host_run(workers));
    atomic_fetch_sub(&workers->host_runs_alive, 1);
}

void khora_workers_wake(khora_workers* workers, int wanted, int coming) {
    int missing = smaller(wanted, workers->threads - 1) - coming;
    if (workers->task_system.submit != nullptr) {
        for (; missing > 0 && reserve_host_run(workers); missing--) {
            atomic_fetch_add(&workers->host_runs_alive, 1);
            workers->task_system.submit(workers->task_system.context, run_on_host_thread, workers);
        }
    } else if (smaller(missing, workers->idle.sleepers) > workers->rising) {
        call_sleepers(workers, missing);
    }
}

void khora_workers_expect(khora_workers* workers, int64_t time, int64_t period, int count) {
    int64_t affordable = period / PERIOD_PER_EARLY_RISER;
    atomic_store(&workers->early_risers, affordable < count ? (int)affordable : count);
    atomic_store(&workers->expected_time, time);
}

static khora_result start_threads(khora_workers* workers, khora_error* error) {
    workers->handles = khora_allocate(&workers->allocator, (size_t)workers->threads, sizeof *workers->handles);
    if (workers->handles == nullptr) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the worker pool");
    }
    for (; workers->started < workers->threads - 1; workers->started++) {
        if (!khora_thread_start(&workers->handles[workers->started], run_worker, workers)) {
            return khora_fail(error, KHORA_ERROR_FAILED, "the system refused to start worker %d; lower `threads`",
                              workers->started + 1);
        }
    }
    return KHORA_OK;
}

khora_pool* khora_pool_create(const khora_pool_desc* desc, khora_error* error) {
    khora_pool_desc chosen = desc != nullptr ? *desc : (khora_pool_desc){};
    if (chosen.threads < 0 || chosen.threads > KHORA_MAX_THREADS) {
        khora_fail(error, KHORA_ERROR_MISUSE, "`threads` must be from 1 to %d, not %d", KHORA_MAX_THREADS,
                   chosen.threads);
        return nullptr;
    }
    khora_workers* workers = khora_allocate(&chosen.allocator, 1, sizeof *workers);
    if (workers == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the worker pool");
        return nullptr;
    }
    workers->frame_view = (khora_pool){workers, KHORA_WORK_FRAME_LOOPS};
    workers->background_view = (khora_pool){workers, KHORA_WORK_BACKGROUND_LOOPS};
    workers->threads = chosen.threads > 0 ? chosen.threads : khora_usable_cores();
    workers->task_system = chosen.task_system;
    workers->allocator = chosen.allocator;
    khora_monitor_init(&workers->idle.monitor);
    khora_monitor_init(&workers->waiting.monitor);
    khora_monitor_init(&workers->queue_lock);
    khora_monitor_init(&workers->tracers.lock);
    if (workers->task_system.submit == nullptr && start_threads(workers, error) != KHORA_OK) {
        khora_pool_destroy(&workers->frame_view);
        return nullptr;
    }
    return &workers->frame_view;
}

void khora_pool_destroy(khora_pool* pool) {
    if (pool == nullptr) {
        return;
    }
    khora_workers* workers = pool->workers;
    khora_monitor_lock(&workers->idle.monitor);
    atomic_store(&workers->stopping, true);
    khora_monitor_wake_all(&workers->idle.monitor);
    khora_monitor_unlock(&workers->idle.monitor);
    for (int i = 0; i < workers->started; i++) {
        khora_thread_join(&workers->handles[i]);
    }
    while (atomic_load(&workers->host_runs_alive) > 0) {
        khora_thread_yield();
    }
    khora_monitor_destroy(&workers->idle.monitor);
    khora_monitor_destroy(&workers->waiting.monitor);
    khora_monitor_destroy(&workers->queue_lock);
    khora_monitor_destroy(&workers->tracers.lock);
    khora_allocator allocator = workers->allocator;
    khora_release(&allocator, workers->tracers.threads);
    khora_release(&allocator, workers->handles);
    khora_release(&allocator, workers);
}

int khora_pool_threads(const khora_pool* pool) {
    return pool != nullptr ? pool->workers->threads : 1;
}
