// What moves the target over seconds: heat, battery, the background, memory pressure, a death spiral, and floors that
// do not fit.
#include "gorna/arbiter.h"

constexpr float SHARE_SLEW = 0.15f; // For each second.
constexpr int BACKGROUND_MULTIPLE = 4;
constexpr double SLOW_DOWN_AFTER = 1.5; // Seconds.
constexpr double SPEED_UP_AFTER = 1.0;
constexpr int SPIRAL_FRAMES = 12;
constexpr int RECOVERY_FRAMES = 30;
constexpr float TIGHT_MEMORY = 0.7f;

void khora_update_budget(khora_arbiter* arbiter) {
    khora_conditions* conditions = &arbiter->conditions;
    const float* settings = arbiter->settings;
    float refresh = settings[KHORA_SETTING_VSYNC_HZ] > 0 ? 1000 / settings[KHORA_SETTING_VSYNC_HZ] : 0;
    conditions->target_ms = khora_most(settings[KHORA_SETTING_TARGET_MS], refresh);
    conditions->base_ms = conditions->target_ms;
    if (refresh > 0) {
        conditions->base_ms = refresh * floorf(conditions->target_ms / refresh + 0.02f);
    }
    conditions->period_ms = conditions->budget_ms = conditions->base_ms;
    if (khora_is_adaptive(arbiter)) {
        conditions->period_ms *= conditions->multiple;
        // With vsync a lower rate leaves whole refreshes to spend; without, it is only as low as the floors need.
        conditions->budget_ms =
            khora_most(refresh > 0 ? conditions->period_ms : conditions->base_ms, arbiter->gpu.display_ms);
    }
    float steps = ceilf(settings[KHORA_SETTING_FIXED_RATE] * conditions->budget_ms / 1000 - 0.05f);
    arbiter->planned_steps = (int)khora_within(steps, 1, settings[KHORA_SETTING_MAX_STEPS]);
    if (khora_is_adaptive(arbiter)) {
        conditions->budget_ms *= conditions->share;
        conditions->period_ms *= arbiter->sensors.background ? BACKGROUND_MULTIPLE : 1;
    }
}

// Doing less in each frame is the only way that we have to draw less power.
static void follow_sensors(khora_arbiter* arbiter, float seconds) {
    const khora_sensors* sensors = &arbiter->sensors;
    khora_conditions* conditions = &arbiter->conditions;
    float for_heat = sensors->throttled ? 0.6f : 1 - khora_most(sensors->heat - 0.7f, 0);
    float for_battery = sensors->on_battery ? 1 - khora_most(sensors->battery_used - 0.6f, 0) : 1;
    float wanted = khora_least(for_heat, for_battery);
    float step = SHARE_SLEW * khora_least(seconds, 1);
    conditions->share = khora_within(wanted, conditions->share - step, conditions->share + step / 2);
    if (conditions->told_share ? wanted == 1 : wanted < 0.95f) {
        conditions->told_share = !conditions->told_share;
        khora_notice(arbiter, "budget", "heat %.2f%s, battery at %.0f%%: work may take %.0f%% of the frame",
                     sensors->heat, sensors->throttled ? " and throttled" : "", 100 * (1 - sensors->battery_used),
                     100 * wanted);
    }
    if (conditions->told_memory != (sensors->memory_pressure > TIGHT_MEMORY)) {
        conditions->told_memory = !conditions->told_memory;
        khora_notice(arbiter, "memory", "memory pressure is %.2f: strategies that need much are %s",
                     sensors->memory_pressure, conditions->told_memory ? "given up" : "allowed again");
    }
}

// Rates that divide the target evenly look steadiest, and with vsync there are no others.
static float steady_multiple(const khora_arbiter* arbiter, float ms) {
    float multiple = khora_within(ms / arbiter->conditions.base_ms, 1, 1e9f);
    float vsync_hz = arbiter->settings[KHORA_SETTING_VSYNC_HZ];
    float step = multiple < 3 ? 0.25f : 1;
    step = vsync_hz > 0 ? 1000 / vsync_hz / arbiter->conditions.base_ms : step;
    return khora_most(step * ceilf(multiple / step - 0.001f), 1);
}

static void choose_rate(khora_arbiter* arbiter) {
    khora_conditions* conditions = &arbiter->conditions;
    float floor = 0;
    float padded = 0;
    for (int i = 0; i < KHORA_RESOURCES; i++) {
        const khora_channel* channel = &arbiter->channels[i];
        floor = khora_most(floor, channel->floor);
        padded = khora_most(padded, channel->floor + khora_least(channel->floor_margin, 0.1f * channel->floor));
    }
    // A wild price must not put the program to sleep.
    padded = khora_least(padded, 2 * conditions->longest_ms);
    float wanted = arbiter->priced_count > 0 ? steady_multiple(arbiter, padded) : 1;
    bool too_fast = wanted > conditions->multiple && floor > conditions->base_ms * conditions->multiple;
    if (!too_fast && wanted >= conditions->multiple) {
        conditions->rate_doubted_since = -1;
        return;
    }
    if (conditions->rate_doubted_since < 0) {
        conditions->rate_doubted_since = arbiter->now;
    }
    if (arbiter->now - conditions->rate_doubted_since >= (too_fast ? SLOW_DOWN_AFTER : SPEED_UP_AFTER)) {
        conditions->multiple = wanted;
        conditions->rate_doubted_since = -1;
        khora_notice(arbiter, "rate", "the lowest strategies take %.3g ms of %.3g: %s %.3g frames a second", floor,
                     conditions->target_ms, too_fast ? "settling on" : "climbing back to",
                     1000 / (conditions->base_ms * wanted));
    }
}

void khora_apply_heuristics(khora_arbiter* arbiter, float seconds) {
    if (khora_is_adaptive(arbiter)) {
        follow_sensors(arbiter, seconds);
        choose_rate(arbiter);
    }
    khora_update_budget(arbiter);
}

// Frames that stay far over what was planned for them, as when each late frame makes more fixed steps for the next.
void khora_watch_for_spiral(khora_arbiter* arbiter, const khora_pending_frame* frame, float ms) {
    khora_conditions* conditions = &arbiter->conditions;
    float planned = khora_most(khora_most(frame->mean[KHORA_CPU], frame->mean[KHORA_GPU]), frame->period);
    bool runaway = ms > 1.4f * planned && khora_is_adaptive(arbiter) && arbiter->priced_count > 0;
    conditions->spiral_streak = runaway != conditions->spiral ? conditions->spiral_streak + 1 : 0;
    if (conditions->spiral_streak >= (conditions->spiral ? RECOVERY_FRAMES : SPIRAL_FRAMES)) {
        conditions->spiral = runaway;
        conditions->spiral_streak = 0;
        khora_notice(arbiter, "spiral", "frames take %.3g ms where %.3g were planned: %s", ms, planned,
                     runaway ? "holding the lowest strategies until they recover" : "recovered");
    }
}

float khora_memory_capacity(const khora_arbiter* arbiter, int dimension) {
    float limit = arbiter->settings[dimension == KHORA_MEMORY ? KHORA_SETTING_MEMORY : KHORA_SETTING_GPU_MEMORY];
    limit = limit > 0 ? limit : 1e30f;
    if (dimension != KHORA_MEMORY || arbiter->sensors.memory_pressure <= TIGHT_MEMORY) {
        return limit;
    }
    float most = 0;
    for (int i = 0; i < arbiter->priced_count; i++) {
        float largest = 0;
        for (int s = 0; s < arbiter->priced[i]->menu.count; s++) {
            largest = khora_most(largest, (float)khora_option_of(arbiter->priced[i], s)->memory);
        }
        most += largest;
    }
    return khora_least(limit, most * (1 - arbiter->sensors.memory_pressure) / (1 - TIGHT_MEMORY));
}
