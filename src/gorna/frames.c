// A frame is opened by the choice, measured at its end, and closed when its GPU time has come or no longer can.
#include "gorna/arbiter.h"

static void sort_by_wave(khora_arbiter* arbiter) {
    for (int i = 1; i < arbiter->priced_count; i++) {
        khora_member* member = arbiter->priced[i];
        int place = i;
        for (; place > 0 && arbiter->priced[place - 1]->pricing->wave > member->pricing->wave; place--) {
            arbiter->priced[place] = arbiter->priced[place - 1];
        }
        arbiter->priced[place] = member;
    }
}

static khora_hold find_hold(const khora_arbiter* arbiter, const khora_member* member) {
    if (!khora_is_adaptive(arbiter)) {
        return KHORA_HOLD_MODE;
    }
    if (arbiter->policy.tried == member) {
        return KHORA_HOLD_TRIAL;
    }
    if (member->pin[0] != '\0') {
        return KHORA_HOLD_PIN;
    }
    return member->min_quality > 0 ? KHORA_HOLD_BOUND : KHORA_HOLD_NONE;
}

// Also finds the frame's quality.
static void remember_choice(khora_arbiter* arbiter, int slot) {
    float quality = 0;
    float weights = 0;
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_member* member = arbiter->priced[i];
        khora_pricing* pricing = member->pricing;
        const khora_strategy_state* strategy = &pricing->strategies[member->strategy];
        pricing->frames[slot] = (khora_member_frame){
            .strategy = member->strategy,
            .hold = find_hold(arbiter, member),
            .unforeseen = pricing->unforeseen,
            .wakes = pricing->wakes,
            .counters = pricing->counters,
            .counter_variance = pricing->counter_variance,
            .predicted = {strategy->mean[KHORA_CPU], strategy->mean[KHORA_GPU]},
        };
        if (member->menu.count > 1) {
            quality += member->weight * khora_option_of(member, member->strategy)->quality;
            weights += member->weight;
        }
    }
    arbiter->quality = weights > 0 ? khora_least(quality / weights, 1) : 1;
}

void khora_open_frame(khora_arbiter* arbiter, const float* values) {
    arbiter->measured = arbiter->opened;
    if (arbiter->opened >= KHORA_HISTORY) {
        khora_close_frames(arbiter, arbiter->opened - KHORA_HISTORY + 1);
    }
    float interval = values[0];
    arbiter->now += interval / 1000.0;
    arbiter->steps_ms = khora_least(values[1], 1e7f);
    khora_policy* policy = &arbiter->policy;
    policy->cut = khora_filter_counters(arbiter, &values[2], policy->cut_announced);
    policy->cut_announced = false;
    sort_by_wave(arbiter);
    khora_apply_heuristics(arbiter, interval / 1000);
    khora_forecast(arbiter);
    khora_forecast_frame(arbiter);
    policy->steps_are_past = false;
    if (khora_is_adaptive(arbiter) && arbiter->priced_count > 0) {
        khora_choose(arbiter);
        khora_pay_for_steps(arbiter);
    }
    int slot = (int)(arbiter->opened++ % KHORA_HISTORY);
    remember_choice(arbiter, slot);
    const khora_channel* channels = arbiter->channels;
    arbiter->frames[slot] = (khora_pending_frame){
        .number = arbiter->frame,
        .t = arbiter->now,
        .interval = interval,
        .quality = arbiter->quality,
        .target = arbiter->conditions.target_ms,
        .period = arbiter->conditions.period_ms,
        .floor = khora_most(channels[KHORA_CPU].floor, channels[KHORA_GPU].floor),
        .mean = {channels[KHORA_CPU].mean, channels[KHORA_GPU].mean},
        .deviation = {channels[KHORA_CPU].deviation, channels[KHORA_GPU].deviation},
        .doubtful = policy->tried != nullptr || policy->steps_are_past || arbiter->gpu.full_speed_gauge > 0,
    };
}

// What a switch costs, from strategies that are well known.
static void learn_switch(khora_arbiter* arbiter, const khora_pricing* pricing, const khora_member_frame* frame) {
    khora_policy* policy = &arbiter->policy;
    if (pricing->accounts[KHORA_CPU].list.prices[frame->strategy].samples < 8 || pricing->runs > 1) {
        return;
    }
    float limit = 0.05f * arbiter->conditions.budget_ms;
    float extra = khora_within(frame->measured[KHORA_CPU] - frame->predicted[KHORA_CPU], -limit, limit);
    policy->switch_samples = khora_least(policy->switch_samples + 1, 50);
    policy->switch_ms = khora_most(policy->switch_ms + (extra - policy->switch_ms) / (policy->switch_samples + 3), 0);
}

static void note_run(khora_arbiter* arbiter, khora_member* member, khora_member_frame* frame, const float* values) {
    khora_pricing* pricing = member->pricing;
    int strategy = (int)values[1];
    frame->measured[KHORA_CPU] = khora_least(values[2] / khora_most(values[0], 1), 1e7f) + KHORA_LEAST_MS;
    frame->runs = values[0];
    // A fixed step has run before the choice, so the switch is still to be paid for.
    frame->switched = pricing->switched && strategy == member->strategy;
    pricing->switched &= !frame->switched;
    if (frame->switched && strategy == frame->strategy) {
        learn_switch(arbiter, pricing, frame);
    }
    frame->strategy = strategy;
    khora_strategy_state* state = &pricing->strategies[strategy];
    state->measured[KHORA_CPU] = values[2];
    state->last_run = arbiter->now;
    state->peak_load[KHORA_CPU] = state->peak_load[KHORA_GPU] = 0;
}

void khora_measure_frame(khora_arbiter* arbiter, const float* values) {
    uint64_t number = arbiter->measured++;
    int slot = (int)(number % KHORA_HISTORY);
    int threads = arbiter->knapsack.threads;
    khora_path actual = {};
    khora_path planned = {};
    float step_hooks_ms = arbiter->steps_ms;
    for (int i = 0; i < arbiter->priced_count; i++) {
        khora_member* member = arbiter->priced[i];
        khora_member_frame* frame = &member->pricing->frames[slot];
        const float* own = &values[2 + 3 * i];
        float expected = member->steps ? frame->predicted[KHORA_CPU] : 0;
        if (own[0] > 0) {
            note_run(arbiter, member, frame, own);
            expected = frame->measured[KHORA_CPU] * member->pricing->runs;
        }
        step_hooks_ms -= member->steps ? own[2] : 0;
        khora_path_add(&actual, threads, member->pricing->wave, own[2]);
        khora_path_add(&planned, threads, member->pricing->wave, expected);
    }
    // It follows a fall slowly, since a frame may have no steps.
    arbiter->step_hooks_ms = khora_most(step_hooks_ms, 0.9f * arbiter->step_hooks_ms);
    float busy = khora_least(values[0], 1e7f);
    float overhead = khora_most(busy - khora_path_length(&actual, threads), 0);
    khora_pending_frame* frame = &arbiter->frames[slot];
    arbiter->cpu_ms = frame->measured[KHORA_CPU] = busy;
    frame->planned_cpu = overhead + khora_path_length(&planned, threads);
    khora_track_overhead(arbiter, KHORA_CPU, overhead);
    frame->doubtful |= arbiter->resources[KHORA_CPU].overhead.gate.held != 0;
    khora_track(arbiter, KHORA_CPU, number);
    khora_gpu_watch_waits(arbiter, busy, values[1]);
    if (arbiter->settings[KHORA_SETTING_GPU] == (float)KHORA_GPU_NONE && !arbiter->gpu.seen) {
        khora_close_frames(arbiter, arbiter->measured);
    }
}

// With no times by agent, the total is shared as the prices have it, or at first as the estimates do.
static float gpu_share(const khora_member* member, int slot) {
    const khora_member_frame* frame = &member->pricing->frames[slot];
    if (member->pricing->resting) {
        return 0;
    }
    return frame->predicted[KHORA_GPU] > 0 ? frame->predicted[KHORA_GPU] : member->menu.offers[frame->strategy].hint;
}

static void attribute_gpu_time(khora_arbiter* arbiter, uint64_t number, float total, const float* times) {
    int slot = (int)(number % KHORA_HISTORY);
    float shares = 0;
    for (int i = 0; i < arbiter->priced_count && times == nullptr; i++) {
        shares += gpu_share(arbiter->priced[i], slot);
    }
    float attributed = 0;
    for (int i = 0; i < arbiter->priced_count; i++) {
        const khora_member* member = arbiter->priced[i];
        khora_member_frame* frame = &member->pricing->frames[slot];
        float ms = times != nullptr ? times[i] : total * gpu_share(member, slot) / khora_most(shares, 1e-9f);
        // No work in no time is no evidence. Beside it, work that comes in lone frames would be taken for a hitch.
        bool idle = khora_is_idle(member, &frame->counters);
        if (idle && frame->runs > 0) {
            member->pricing->idles_free = ms == 0;
        }
        // An agent that was skipped has not become free.
        if (number >= member->first_frame && (ms > 0 || (frame->runs > 0 && !idle))) {
            frame->measured[KHORA_GPU] = khora_least(ms, 1e7f) + KHORA_LEAST_MS;
            attributed += ms;
        }
        member->pricing->strategies[frame->strategy].measured[KHORA_GPU] = ms;
    }
    khora_track_overhead(arbiter, KHORA_GPU, khora_most(total - attributed, 0));
    arbiter->frames[slot].doubtful |= arbiter->resources[KHORA_GPU].overhead.gate.held != 0;
}

void khora_take_gpu_times(khora_arbiter* arbiter, const float* values, int count) {
    uint64_t number = arbiter->measured - 1 - (uint64_t)values[0];
    int slot = (int)(number % KHORA_HISTORY);
    khora_close_frames(arbiter, number);
    khora_pending_frame* frame = &arbiter->frames[slot];
    float total = khora_least(values[1], 1e7f);
    if (khora_gpu_time_is_trusted(arbiter, frame, total)) {
        frame->measured[KHORA_GPU] = total;
        attribute_gpu_time(arbiter, number, total, count > 2 ? &values[2] : nullptr);
        khora_track(arbiter, KHORA_GPU, number);
        khora_gpu_watch_clock(arbiter, slot, total);
    }
    khora_close_frames(arbiter, number + 1);
}

static void learn_margins(khora_arbiter* arbiter, const khora_pending_frame* frame) {
    float gpu = frame->measured[KHORA_GPU];
    float actual[KHORA_RESOURCES] = {frame->planned_cpu, gpu};
    if (khora_shares_cores(arbiter)) {
        actual[KHORA_CPU] = gpu > 0 || !khora_gpu_is_timed(arbiter) ? frame->planned_cpu + gpu : 0;
        actual[KHORA_GPU] = 0;
    }
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        khora_channel* state = &arbiter->channels[channel];
        state->since_beyond += state->since_beyond < 1000;
        // A channel with little to do has nothing to say about margins.
        if (actual[channel] > 0 && frame->deviation[channel] > 0.002f * frame->period) {
            khora_learn_margin(arbiter, channel, frame, actual[channel]);
        }
    }
}

void khora_close_frames(khora_arbiter* arbiter, uint64_t end) {
    for (; arbiter->closed < end; arbiter->closed++) {
        const khora_pending_frame* frame = &arbiter->frames[arbiter->closed % KHORA_HISTORY];
        float cpu = frame->measured[KHORA_CPU];
        float gpu = frame->measured[KHORA_GPU];
        float ms = khora_shares_cores(arbiter) ? cpu + gpu : khora_most(cpu, gpu);
        arbiter->conditions.longest_ms = khora_most(ms, 0.8f * arbiter->conditions.longest_ms);
        learn_margins(arbiter, frame);
        khora_watch_for_spiral(arbiter, frame, ms);
        if (arbiter->observer_count > 0) {
            khora_emit_frame(arbiter, arbiter->closed, ms);
        }
    }
}
