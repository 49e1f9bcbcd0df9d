#include "frame/timeline.h"

#include "frame/scheduler.h"

#include <limits.h>
#include <math.h>

constexpr int DEFAULT_MAX_STEPS = 8;
constexpr int LONGEST_SET_DELTA = 86400; // Seconds.

static double to_seconds(int64_t nanoseconds) {
    return (double)nanoseconds * 1e-9;
}

void khora_timeline_init(khora_timeline* timeline, const khora_runtime_desc* desc) {
    int steps_on_time = (int)fmin(ceil(desc->fixed_rate / desc->target_fps), INT_MAX / 4.0);
    *timeline = (khora_timeline){
        .time = {.fixed_delta = 1 / desc->fixed_rate},
        .step_length = llround(1e9 / desc->fixed_rate),
        .next_delta = -1,
        .max_steps = desc->max_steps > 0 ? desc->max_steps : (int)fmax(DEFAULT_MAX_STEPS, 2.0 * steps_on_time),
        .steps_on_time = steps_on_time,
    };
}

// When a step takes about as long as it simulates, catching up only makes the next frame later still.
static int step_limit(const khora_timeline* timeline) {
    int64_t too_dear = timeline->step_length - timeline->step_length / 8;
    bool spirals = timeline->step_costs[0] > too_dear && timeline->step_costs[1] > too_dear;
    return spirals && timeline->steps_on_time < timeline->max_steps ? timeline->steps_on_time : timeline->max_steps;
}

KHORA_EVERY_FRAME void khora_timeline_advance(khora_timeline* timeline, int64_t real_delta, int64_t delta) {
    int limit = step_limit(timeline);
    if (timeline->next_delta >= 0) {
        delta = timeline->next_delta;
        limit = INT_MAX;
    } else if (timeline->paused) {
        delta = timeline->steps_once ? timeline->step_length : 0;
    }
    timeline->next_delta = -1;
    timeline->steps_once = false;

    timeline->unstepped += delta;
    int64_t steps = timeline->unstepped / timeline->step_length;
    timeline->unstepped -= steps * timeline->step_length;
    if (steps > limit) {
        int64_t dropped = (steps - limit) * timeline->step_length;
        timeline->dropped += dropped;
        delta -= dropped;
        steps = limit;
    }
    timeline->elapsed += delta;

    khora_time* time = &timeline->time;
    time->delta = to_seconds(delta);
    time->elapsed = to_seconds(timeline->elapsed);
    time->real_delta = to_seconds(real_delta);
    time->steps_due = (int)steps;
    time->interpolation = (double)timeline->unstepped / (double)timeline->step_length;
    time->dropped = to_seconds(timeline->dropped);
}

KHORA_EVERY_FRAME void khora_timeline_note_steps(khora_timeline* timeline, int64_t time) {
    timeline->step_costs[1] = timeline->step_costs[0];
    timeline->step_costs[0] = time / timeline->time.steps_due;
}

void khora_set_paused(khora_runtime* runtime, bool paused) {
    runtime->timeline.paused = paused;
}

bool khora_is_paused(const khora_runtime* runtime) {
    return runtime->timeline.paused;
}

void khora_single_step(khora_runtime* runtime) {
    runtime->timeline.steps_once = true;
}

khora_result khora_set_next_delta(khora_runtime* runtime, double seconds, khora_error* error) {
    if (isnan(seconds) || seconds < 0 || seconds > LONGEST_SET_DELTA) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "a frame can advance by 0 to %d seconds, not %g",
                          LONGEST_SET_DELTA, seconds);
    }
    runtime->timeline.next_delta = llround(seconds * 1e9);
    return KHORA_OK;
}
