// The DCC: twenty times a second it negotiates with the agents, learns from the samples and reads the sensors.
//
// The frame thread posts a round and later collects the answer, each with one atomic store or load. It never waits,
// locks or wakes the DCC: while a round is late, frames go on with the prices that they have.
#include "gorna/live.h"

constexpr int ROUND_TIME = 50000000; // Nanoseconds.
constexpr int SENSOR_ROUNDS = 20;

// Agents without a choice take turns, so that thousands of them do not make a frame late.
constexpr int UNPRICED_IN_A_ROUND = 64;

static void answer_round(khora_dcc* dcc) {
    khora_arbiter_learn(dcc->members);
    for (khora_link* link = dcc->links; link != nullptr; link = link->next_in_round) {
        khora_link_negotiate(link, &dcc->response);
    }
}

static void run_dcc(void* argument) {
    khora_dcc* dcc = argument;
    khora_monitor_lock(&dcc->monitor);
    while (!dcc->stopping) {
        int64_t next = khora_system_now() + ROUND_TIME;
        if (atomic_load_explicit(&dcc->mailbox, memory_order_acquire) == KHORA_MAILBOX_POSTED) {
            khora_monitor_unlock(&dcc->monitor);
            answer_round(dcc);
            if (++dcc->rounds % SENSOR_ROUNDS == 0) {
                dcc->sensors = khora_read_sensors("", &dcc->throttle_count);
            }
            khora_monitor_lock(&dcc->monitor);
            atomic_store_explicit(&dcc->mailbox, KHORA_MAILBOX_ANSWERED, memory_order_release);
            khora_monitor_wake_all(&dcc->monitor);
        }
        if (!dcc->stopping) {
            khora_monitor_wait(&dcc->monitor, next);
        }
    }
    khora_monitor_unlock(&dcc->monitor);
}

bool khora_dcc_start(khora_controller* controller) {
    khora_dcc* dcc = &controller->dcc;
    if (dcc->running || controller->desc->no_threads) {
        return true;
    }
    khora_monitor_init(&dcc->monitor);
    dcc->running = khora_thread_start(&dcc->thread, run_dcc, dcc);
    if (!dcc->running) {
        khora_monitor_destroy(&dcc->monitor);
    }
    return dcc->running;
}

void khora_dcc_stop(khora_controller* controller) {
    khora_dcc* dcc = &controller->dcc;
    if (!dcc->running) {
        return;
    }
    khora_monitor_lock(&dcc->monitor);
    dcc->stopping = true;
    khora_monitor_wake_all(&dcc->monitor);
    khora_monitor_unlock(&dcc->monitor);
    khora_thread_join(&dcc->thread);
    khora_monitor_destroy(&dcc->monitor);
}

static void include_agent(khora_controller* controller, const khora_member* member) {
    khora_link* link = member->owner;
    khora_link_prepare(controller, link);
    link->next_in_round = controller->dcc.links;
    controller->dcc.links = link;
}

static void fill_round(khora_controller* controller) {
    khora_dcc* dcc = &controller->dcc;
    khora_arbiter* arbiter = &controller->arbiter;
    dcc->links = nullptr;
    for (int i = 0; i < arbiter->member_count && i < UNPRICED_IN_A_ROUND; i++) {
        dcc->next_unpriced = (dcc->next_unpriced + 1) % arbiter->member_count;
        if (arbiter->members[dcc->next_unpriced]->pricing == nullptr) {
            include_agent(controller, arbiter->members[dcc->next_unpriced]);
        }
    }
    for (int i = arbiter->priced_count - 1; i >= 0; i--) {
        include_agent(controller, arbiter->priced[i]);
    }
    khora_arbiter_apply(arbiter, KHORA_INPUT_ROUND, "", nullptr, 0);
    dcc->members = arbiter->round;
}

static void answer_inline(khora_dcc* dcc) {
    answer_round(dcc);
    atomic_store_explicit(&dcc->mailbox, KHORA_MAILBOX_ANSWERED, memory_order_relaxed);
}

// The rest of the answer, which is not needed for the choice and so waits for the frame's end.
static void collect_links(khora_controller* controller) {
    khora_dcc* dcc = &controller->dcc;
    if (atomic_load_explicit(&dcc->mailbox, memory_order_relaxed) != KHORA_MAILBOX_PRICES_TAKEN) {
        return;
    }
    for (khora_link* link = dcc->links; link != nullptr; link = link->next_in_round) {
        khora_link_collect(controller, link);
    }
    controller->system_sensors = dcc->sensors;
    khora_send_sensors(controller);
    controller->limits_are_due = true;
    khora_apply_budgets(controller);
    atomic_store_explicit(&dcc->mailbox, KHORA_MAILBOX_EMPTY, memory_order_relaxed);
}

void khora_dcc_post(khora_controller* controller, int64_t now) {
    khora_dcc* dcc = &controller->dcc;
    collect_links(controller);
    int state = atomic_load_explicit(&dcc->mailbox, memory_order_relaxed);
    if (state == KHORA_MAILBOX_EMPTY) {
        fill_round(controller);
        dcc->posted_at = now;
        atomic_store_explicit(&dcc->mailbox, KHORA_MAILBOX_POSTED, memory_order_release);
    } else if (state == KHORA_MAILBOX_POSTED && !dcc->running && now - dcc->posted_at >= ROUND_TIME / 2) {
        // As late as the thread would be, on average.
        answer_inline(dcc);
    }
}

void khora_dcc_collect(khora_controller* controller) {
    khora_dcc* dcc = &controller->dcc;
    if (atomic_load_explicit(&dcc->mailbox, memory_order_acquire) != KHORA_MAILBOX_ANSWERED) {
        return;
    }
    controller->arbiter.round_is_learnt = true;
    khora_arbiter_apply(&controller->arbiter, KHORA_INPUT_PRICES, "", nullptr, 0);
    atomic_store_explicit(&dcc->mailbox, KHORA_MAILBOX_PRICES_TAKEN, memory_order_relaxed);
}

void khora_dcc_settle(khora_controller* controller) {
    khora_dcc* dcc = &controller->dcc;
    if (dcc->running) {
        khora_monitor_lock(&dcc->monitor);
        while (atomic_load(&dcc->mailbox) == KHORA_MAILBOX_POSTED) {
            khora_monitor_wake_all(&dcc->monitor);
            khora_monitor_wait(&dcc->monitor, KHORA_FOREVER);
        }
        khora_monitor_unlock(&dcc->monitor);
    } else if (atomic_load(&dcc->mailbox) == KHORA_MAILBOX_POSTED) {
        answer_inline(dcc);
    }
    khora_dcc_collect(controller);
    collect_links(controller);
}
