// Waiting for the pool's work, and noticing a wait that can never end.
//
// The census is one word: how many workers may be doing frame work, how many threads have found nothing to do but
// wait, and an epoch. Anything that could end a wait starts a new epoch with nobody stuck. If, within one epoch, all
// those workers and the frame thread are stuck, nothing will ever change.
#include "frame/pool.h"

constexpr uint64_t ONE_STUCK = 1;
constexpr uint64_t ONE_WORKER = UINT64_C(1) << 16;
constexpr uint64_t ONE_EPOCH = UINT64_C(1) << 32;
constexpr uint64_t NEVER_COUNTED = UINT64_MAX;

enum { SPIN_TIME = 100000, NAP_TIME = 1000000 }; // Nanoseconds.

static uint64_t stuck_threads(uint64_t census) {
    return census % ONE_WORKER;
}

static uint64_t frame_threads(uint64_t census) {
    return census % ONE_EPOCH / ONE_WORKER + 1;
}

static void start_epoch(khora_workers* workers, uint64_t leaving) {
    uint64_t census = atomic_load(&workers->census);
    while (!atomic_compare_exchange_weak(&workers->census, &census,
                                         census - stuck_threads(census) + ONE_EPOCH - leaving)) {
    }
}

void khora_workers_join_frame(khora_workers* workers) {
    atomic_fetch_add(&workers->census, ONE_WORKER);
}

void khora_workers_leave_frame(khora_workers* workers) {
    start_epoch(workers, ONE_WORKER);
}

int khora_workers_in_frame(const khora_workers* workers) {
    return (int)frame_threads(atomic_load(&workers->census)) - 1;
}

void khora_workers_rouse_waiters(khora_workers* workers) {
    if (atomic_load(&workers->waiting.sleepers) > 0) {
        khora_monitor_lock(&workers->waiting.monitor);
        khora_monitor_unlock(&workers->waiting.monitor);
        khora_monitor_wake_all(&workers->waiting.monitor);
    }
}

void khora_workers_note_progress(khora_workers* workers) {
    start_epoch(workers, 0);
    khora_workers_rouse_waiters(workers);
}

static bool can_go_on(const khora_workers* workers, const atomic_size_t* unfinished, khora_work_set wanted) {
    return atomic_load(unfinished) == 0 || (wanted != 0 && (atomic_load(&workers->available) & wanted) != 0);
}

static bool spin(const khora_workers* workers, const atomic_size_t* unfinished, khora_work_set wanted) {
    int64_t deadline = 0;
    for (unsigned round = 1; !can_go_on(workers, unfinished, wanted); round++) {
        khora_spin_pause();
        if (round % 256 != 0) {
            continue;
        }
        int64_t now = khora_system_now();
        deadline = deadline != 0 ? deadline : now + SPIN_TIME;
        if (now > deadline) {
            return false;
        }
    }
    return true;
}

// Naps are short because the census changes without waking anyone.
static void nap(khora_workers* workers, const atomic_size_t* unfinished, khora_work_set wanted) {
    khora_monitor_lock(&workers->waiting.monitor);
    atomic_fetch_add(&workers->waiting.sleepers, 1);
    if (!can_go_on(workers, unfinished, wanted)) {
        khora_monitor_wait(&workers->waiting.monitor, khora_system_now() + NAP_TIME);
    }
    atomic_fetch_sub(&workers->waiting.sleepers, 1);
    khora_monitor_unlock(&workers->waiting.monitor);
}

// Returns true when the caller can go on, and false when everyone is stuck.
static bool block(khora_workers* workers, const atomic_size_t* unfinished, khora_work_set wanted, khora_waiter waiter) {
    uint64_t counted_epoch = NEVER_COUNTED;
    bool hopeless = false;
    while (!hopeless) {
        uint64_t census = atomic_load(&workers->census);
        if (can_go_on(workers, unfinished, wanted)) {
            break;
        }
        if (waiter != KHORA_WAITER_OWNER && census / ONE_EPOCH != counted_epoch) {
            if (atomic_compare_exchange_strong(&workers->census, &census, census + ONE_STUCK)) {
                counted_epoch = census / ONE_EPOCH;
            }
        } else if (waiter == KHORA_WAITER_STAGE && stuck_threads(census) >= frame_threads(census)) {
            // Only the first to see it gives up: what it does next may free the others.
            hopeless =
                atomic_compare_exchange_strong(&workers->census, &census, census - stuck_threads(census) + ONE_EPOCH);
        } else {
            nap(workers, unfinished, wanted);
        }
    }
    if (counted_epoch != NEVER_COUNTED) {
        start_epoch(workers, 0);
    }
    return !hopeless;
}

bool khora_workers_wait(khora_workers* workers, const atomic_size_t* unfinished, khora_work_set wanted,
                        khora_waiter waiter) {
    while (atomic_load(unfinished) != 0) {
        if (!khora_workers_help(workers, wanted) && !spin(workers, unfinished, wanted) &&
            !block(workers, unfinished, wanted, waiter)) {
            return false;
        }
    }
    return true;
}
