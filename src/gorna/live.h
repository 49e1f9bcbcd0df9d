// The controller around the arbiter: what touches clocks, threads and agents' hooks.
#pragma once

#include "base/system.h"
#include "gorna/arbiter.h"
#include "gorna/controller.h"

#include <stdatomic.h>

// An agent's side of a round. While one is out, the DCC owns all but the first group of fields.
typedef struct khora_link {
    khora_agent_record* record;
    khora_member* member;
    khora_budget budget; // As last applied.
    bool has_budget;
    khora_status status;
    float gpu_ms; // Of the report that is being passed on.

    struct khora_link* next_in_round;
    void (*negotiate)(const void* published, const khora_request* request, khora_response* response);
    void (*report_status)(const void* published, khora_status* status);
    void* published;
    khora_request request;
    khora_strategy_option* answer;
    int answer_capacity;
    int answer_count; // May exceed the capacity, which then grows for the next round.
    khora_status reported;
} khora_link;

// The mailbox holds one round, so the prices in it are always the latest.
typedef enum khora_mailbox_state {
    KHORA_MAILBOX_EMPTY,
    KHORA_MAILBOX_POSTED,
    KHORA_MAILBOX_ANSWERED,
    KHORA_MAILBOX_PRICES_TAKEN,
} khora_mailbox_state;

typedef struct khora_dcc {
    atomic_int mailbox;
    int64_t posted_at;
    int next_unpriced;
    khora_link* links;
    khora_member* members;
    khora_sensors sensors;
    uint64_t throttle_count;
    int rounds;

    bool running;
    khora_thread thread;
    khora_monitor monitor; // Never taken by a frame.
    bool stopping;
    khora_response response;
} khora_dcc;

typedef struct khora_pacer {
    int64_t period;
    int64_t due;
    int64_t debt; // Clock time that game time has yet to catch up with.
    int64_t usual;
    bool vsync;
    bool display_paces; // A frame for each refresh.
    bool slept;
} khora_pacer;

struct khora_controller {
    khora_pacer pacer;
    int64_t skip_after;
    int64_t began;
    int64_t busy;
    bool has_begun;
    bool frame_is_priced;
    bool limits_are_due;
    khora_arbiter arbiter;

    const khora_runtime_desc* desc;
    khora_gorna_desc settings;
    double target_fps;
    khora_sensors fed_sensors;
    khora_sensors system_sensors;
    float sent_sensors[8];
    float* values; // Room for the longest input.
    size_t value_capacity;
    uint64_t early_frame; // One whose GPU times came before its end.
    float early_total;
    bool early_by_agent;
    bool has_early;
    khora_response response; // For an agent's first negotiation.
    khora_dcc dcc;
};

// Zero for not-a-number.
static inline float khora_as_input(float value) {
    return khora_within(value, 0, KHORA_LARGEST_INPUT);
}

#define KHORA_APPLY(controller, kind, text, ...)                                                                       \
    khora_arbiter_apply(&(controller)->arbiter, kind, text, (const float[]){__VA_ARGS__},                              \
                        KHORA_COUNT(((const float[]){__VA_ARGS__})))

// controller.c
khora_result khora_send_settings(khora_controller* controller, const khora_gorna_desc* settings, double target_fps,
                                 khora_error* error);
void khora_send_sensors(khora_controller* controller);
void khora_apply_budgets(khora_controller* controller); // Also brings the pacer up to date.

// controls.c
void khora_send_early_gpu_times(khora_controller* controller);

// dcc.c
bool khora_dcc_start(khora_controller* controller);
void khora_dcc_stop(khora_controller* controller);
void khora_dcc_post(khora_controller* controller, int64_t now);
void khora_dcc_collect(khora_controller* controller);
void khora_dcc_settle(khora_controller* controller); // Waits for the round that is out, and collects it.

// negotiation.c
void khora_link_prepare(const khora_controller* controller, khora_link* link);
void khora_link_negotiate(khora_link* link, khora_response* response);
void khora_link_send_options(khora_controller* controller, khora_link* link, const khora_strategy_option* options,
                             int count);
void khora_link_collect(khora_controller* controller, khora_link* link);

// sensors.c. `throttle_count` is the kernel's running total, from the reading before.
khora_sensors khora_read_sensors(const char* root, uint64_t* throttle_count);
