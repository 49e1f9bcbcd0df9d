// GPU times cannot be taken at their word: they may be absent, may follow the display rather than the work, or may
// grow because the GPU has lowered its clock.
#include "gorna/arbiter.h"

constexpr int DOUBT_STREAK = 6;
constexpr int SETTLING_FRAMES = 2; // After a switch, waits still show the strategies before it.
constexpr int LONGEST_WINDOW = 64;
constexpr int CLOCK_RAMP_FRAMES = 6;

bool khora_gpu_is_timed(const khora_arbiter* arbiter) {
    const khora_gpu_watch* gpu = &arbiter->gpu;
    if (!gpu->seen) {
        return arbiter->settings[KHORA_SETTING_GPU] != (float)KHORA_GPU_NONE && gpu->silence < KHORA_HISTORY;
    }
    return !gpu->doubted && gpu->silence < 4 * KHORA_HISTORY;
}

bool khora_may_use_gpu(const khora_member* member) {
    const khora_pricing* pricing = member->pricing;
    return !pricing->resting && !(pricing->idles_free && khora_is_idle(member, &pricing->counters));
}

bool khora_gpu_time_is_trusted(khora_arbiter* arbiter, const khora_pending_frame* frame, float ms) {
    khora_gpu_watch* gpu = &arbiter->gpu;
    if (ms <= 0) {
        return false;
    }
    // A GPU that is full sets the interval itself, so a timer that has shown headroom is believed when it shows none.
    gpu->shorter = ms < 0.85f * khora_least(frame->interval, frame->period) ? gpu->shorter + !gpu->proven : 0;
    gpu->proven |= gpu->shorter >= DOUBT_STREAK;
    bool on_time = frame->interval < 1.1f * frame->period;
    bool follows = fabsf(khora_change(ms, frame->interval)) < 0.03f || fabsf(khora_change(ms, frame->period)) < 0.01f;
    bool contradicts =
        gpu->doubted ? fabsf(khora_change(ms, frame->interval)) > 0.15f : follows && on_time && !gpu->proven;
    gpu->streak = contradicts ? gpu->streak + 1 : 0;
    if (gpu->streak >= DOUBT_STREAK) {
        gpu->streak = 0;
        gpu->doubted = !gpu->doubted;
        khora_notice(arbiter, "gpu", "GPU times %s the present interval of %.1f ms, so they are %s",
                     gpu->doubted ? "only follow" : "no longer follow", frame->interval,
                     gpu->doubted ? "ignored" : "used again");
    }
    if (gpu->doubted || (gpu->streak > 0 && !gpu->seen)) {
        return false;
    }
    gpu->seen = true;
    gpu->silence = 0;
    gpu->latest = ms;
    return true;
}

// The gauge is time for each unit of work. If it rises after the work has fallen, while frames stay on time, the
// clock has been lowered and will rise again with the work; dropping quality would only lower it further.
void khora_gpu_watch_clock(khora_arbiter* arbiter, int slot, float ms) {
    khora_gpu_watch* gpu = &arbiter->gpu;
    float work = 0;
    float time = 0;
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_account* account = &arbiter->priced[i]->pricing->accounts[KHORA_GPU];
        if (account->strategy >= 0) {
            work += account->price * account->misfit.value;
            time += account->price * account->misfit.value * account->load.value;
        }
    }
    if (work <= 0 || khora_shares_cores(arbiter)) {
        return;
    }
    gpu->gauge = arbiter->resources[KHORA_GPU].slowdown.value * time / work;
    float budget = arbiter->conditions.budget_ms;
    gpu->late = ms > budget ? gpu->late + 1 : 0;
    gpu->peak_work *= khora_most(1 - 0.0002f * arbiter->frames[slot].interval, 0);
    // The fastest that it has lately been.
    gpu->least_gauge *=
        gpu->full_speed_gauge > 0 ? 1 : 1 + 0.00002f * khora_least(arbiter->frames[slot].interval, 1000);
    gpu->least_gauge = gpu->least_gauge > 0 && gpu->late < 2 ? khora_least(gpu->least_gauge, gpu->gauge) : gpu->gauge;
    if (work >= 0.96f * gpu->peak_work || gpu->late > 1) {
        gpu->peak_work = khora_most(gpu->peak_work, work);
        gpu->peak_gauge = gpu->gauge;
    } else if (gpu->full_speed_gauge == 0 && gpu->late == 0 && gpu->gauge > 1.08f * gpu->peak_gauge &&
               gpu->gauge * work > 0.7f * budget && arbiter->now >= gpu->clock_doubted_until) {
        gpu->full_speed_gauge = gpu->least_gauge;
    }
    // The clock has had time to rise, so the GPU is simply slower.
    if (gpu->full_speed_gauge > 0 && gpu->late >= CLOCK_RAMP_FRAMES) {
        gpu->full_speed_gauge = 0;
        gpu->clock_doubted_until = arbiter->now + 120;
    }
    gpu->full_speed_gauge = gpu->gauge <= gpu->full_speed_gauge ? 0 : gpu->full_speed_gauge;
}

// Says only that the work did not fit, since vsync rounds a wait up to a whole refresh.
static void blame_gpu(khora_arbiter* arbiter, float mean) {
    khora_gpu_watch* gpu = &arbiter->gpu;
    float period = arbiter->conditions.budget_ms;
    float hints = 0;
    bool at_floors = true;
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_member* member = arbiter->priced[i];
        hints += khora_may_use_gpu(member) ? member->menu.offers[member->strategy].hint : 0;
        at_floors &=
            member->menu.offers[member->strategy].hint <= member->menu.offers[khora_member_lowest(member)].hint;
    }
    if (at_floors && gpu->window_frames < 8 + SETTLING_FRAMES) {
        return;
    }
    gpu->window_frames = 0;
    if (at_floors) {
        gpu->display_ms = mean;
        gpu->hidden = 0;
        khora_notice(arbiter, "rate", "frames are shown every %.1f ms even with the lowest strategies; aiming for that",
                     mean);
        return;
    }
    float ms = mean < 2.2f * period ? period + 0.25f * (mean - period) : mean - 0.9f * period;
    gpu->hidden = khora_least(ms / khora_most(hints, 1e-6f), 1e9f);
    // A rise that fails again soon is not retried for longer.
    bool again = arbiter->now - arbiter->policy.last_rise < 2 && arbiter->now > gpu->hidden_until;
    gpu->hidden_wait = khora_within(again ? 3 * gpu->hidden_wait : gpu->hidden_wait, 2, 30);
    gpu->hidden_until = arbiter->now + gpu->hidden_wait;
}

// With no GPU times, a frame that is late because it waited is all the evidence that there is.
void khora_gpu_watch_waits(khora_arbiter* arbiter, float busy, float waited) {
    khora_gpu_watch* gpu = &arbiter->gpu;
    gpu->silence += gpu->silence < 1000;
    if (khora_gpu_is_timed(arbiter) || arbiter->priced_count == 0 || !khora_is_adaptive(arbiter)) {
        gpu->display_ms = 0;
        return;
    }
    float period = khora_most(arbiter->conditions.period_ms, arbiter->conditions.budget_ms);
    if (arbiter->now > gpu->hidden_until) {
        gpu->hidden *= khora_most(1 - 0.0003f * period, 0);
        gpu->hidden_wait *= khora_most(1 - 0.0001f * period, 0);
    }
    if (++gpu->window_frames <= SETTLING_FRAMES) {
        gpu->window_sum = gpu->window_most = 0;
        return;
    }
    float ms = busy < period ? busy + waited : period;
    gpu->window_sum += ms;
    gpu->window_most = khora_most(gpu->window_most, ms);
    int frames = gpu->window_frames - SETTLING_FRAMES;
    // Leaving out the longest frame keeps one hitch from counting.
    float mean = frames > 2 ? (gpu->window_sum - gpu->window_most) / (float)(frames - 1) : period;
    if (mean > period * (1.015f + 0.15f / (float)frames)) {
        blame_gpu(arbiter, mean);
    } else if (frames >= LONGEST_WINDOW) {
        gpu->display_ms = mean < 0.6f * gpu->display_ms ? 0 : gpu->display_ms;
        gpu->window_frames = 0;
    }
}
