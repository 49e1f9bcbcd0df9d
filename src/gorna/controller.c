// Turns the runtime's calls into the arbiter's inputs, and its choices into budgets.
#include "gorna/live.h"

#include <float.h>

constexpr float DEFAULT_TOLERATED_MISSES = 0.001f;

static float milliseconds(int64_t nanoseconds) {
    return khora_as_input((float)nanoseconds * 1e-6f);
}

static const char* find_mistake(const khora_gorna_desc* settings, double target_fps) {
    if (!(target_fps > 0 && target_fps <= DBL_MAX)) {
        return "the target rate must be a positive number";
    }
    if ((unsigned)settings->quality > KHORA_QUALITY_MIN || (unsigned)settings->adaptation > KHORA_ADAPT_MANUAL ||
        (unsigned)settings->gpu > KHORA_GPU_SOFTWARE) {
        return "GORNA's quality, adaptation or gpu is not a value of its type";
    }
    if (!(settings->tolerated_misses >= 0 && settings->tolerated_misses < 0.5f)) {
        return "tolerated_misses must be a share below 0.5";
    }
    if (!(settings->vsync_hz == 0 || (settings->vsync_hz >= 1 && settings->vsync_hz <= 1e6f))) {
        return "vsync_hz must be 0 or a refresh rate";
    }
    return nullptr;
}

khora_result khora_send_settings(khora_controller* controller, const khora_gorna_desc* settings, double target_fps,
                                 khora_error* error) {
    const char* mistake = find_mistake(settings, target_fps);
    if (mistake != nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s", mistake);
    }
    controller->settings = *settings;
    controller->target_fps = target_fps;
    if (settings->tolerated_misses == 0) {
        controller->settings.tolerated_misses = DEFAULT_TOLERATED_MISSES;
    }
    const khora_runtime_desc* desc = controller->desc;
    const float values[KHORA_SETTINGS] = {
        [KHORA_SETTING_TARGET_MS] = (float)fmin(fmax(1000 / target_fps, 1e-6), 1e9),
        [KHORA_SETTING_QUALITY] = (float)settings->quality,
        [KHORA_SETTING_ADAPTATION] = (float)settings->adaptation,
        [KHORA_SETTING_GPU] = (float)settings->gpu,
        [KHORA_SETTING_TOLERATED_MISSES] = controller->settings.tolerated_misses,
        [KHORA_SETTING_MEMORY] = khora_as_input((float)settings->memory_limit),
        [KHORA_SETTING_GPU_MEMORY] = khora_as_input((float)settings->gpu_memory_limit),
        [KHORA_SETTING_VSYNC_HZ] = settings->vsync_hz,
        [KHORA_SETTING_FIRST_QUALITY] = khora_within(settings->first_quality, 0, 1),
        [KHORA_SETTING_FIXED_RATE] = (float)fmin(desc->fixed_rate, 1e9),
        [KHORA_SETTING_MAX_STEPS] = desc->max_steps > 0 ? khora_least((float)desc->max_steps, 1e6f) : 1e6f,
        [KHORA_SETTING_THREADS] = khora_within((float)desc->threads, 1, 1e6f),
    };
    khora_arbiter_apply(&controller->arbiter, KHORA_INPUT_SETTINGS, "", values, KHORA_SETTINGS);
    khora_apply_budgets(controller);
    return KHORA_OK;
}

// Rounded, so that the log is not filled with tremors.
static float graver(float fed, float read) {
    return roundf(100 * khora_within(khora_most(fed, read), 0, 1)) / 100;
}

void khora_send_sensors(khora_controller* controller) {
    const khora_sensors* fed = &controller->fed_sensors;
    const khora_sensors* read = &controller->system_sensors;
    const float values[KHORA_COUNT(controller->sent_sensors)] = {
        graver(fed->heat, read->heat),
        graver(fed->throttled, read->throttled),
        graver(fed->on_battery, read->on_battery),
        graver(fed->battery_used, read->battery_used),
        graver(fed->memory_pressure, read->memory_pressure),
        graver(fed->cpu_pressure, read->cpu_pressure),
        graver(fed->gpu_pressure, read->gpu_pressure),
        graver(fed->background, read->background),
    };
    bool changed = false;
    for (int i = 0; i < KHORA_COUNT(values); i++) {
        changed |= values[i] != controller->sent_sensors[i];
        controller->sent_sensors[i] = values[i];
    }
    if (changed) {
        khora_arbiter_apply(&controller->arbiter, KHORA_INPUT_SENSORS, "", values, KHORA_COUNT(values));
    }
}

// What nobody's strategy needs is shared equally.
static uint64_t memory_share(uint64_t limit, uint64_t used, uint64_t own, int agents) {
    if (limit == 0) {
        return 0;
    }
    uint64_t share = own + (limit > used ? (limit - used) / agents : 0);
    return share > 0 ? share : 1;
}

// An agent's time limit is its part of the fuller resource, scaled up to the budget.
static float time_limit(const khora_arbiter* arbiter, const khora_member* member) {
    float budget = arbiter->conditions.budget_ms;
    float frame = khora_most(arbiter->channels[KHORA_CPU].mean, arbiter->channels[KHORA_GPU].mean);
    if (member->pricing == nullptr || frame <= 0) {
        return budget;
    }
    const float* mean = member->pricing->strategies[member->strategy].mean;
    float own =
        khora_shares_cores(arbiter) ? mean[KHORA_CPU] + mean[KHORA_GPU] : khora_most(mean[KHORA_CPU], mean[KHORA_GPU]);
    return own > 0 ? khora_within(own * budget / frame, 0.01f * budget, budget) : budget;
}

static void apply_budget(khora_controller* controller, const khora_member* member, const khora_budget* used) {
    khora_link* link = member->owner;
    const khora_gorna_desc* settings = &controller->settings;
    if (member->menu.count == 0 || !member->offered) {
        return;
    }
    const khora_strategy_option* option = khora_option_of(member, member->strategy);
    int agents = controller->arbiter.member_count;
    khora_budget budget = {
        .strategy = member->strategy,
        .time_limit_ms = time_limit(&controller->arbiter, member),
        .memory_limit = memory_share(settings->memory_limit, used->memory_limit, option->memory, agents),
        .gpu_memory_limit =
            memory_share(settings->gpu_memory_limit, used->gpu_memory_limit, option->gpu_memory, agents),
    };
    const khora_budget* old = &link->budget;
    if (link->has_budget && budget.strategy == old->strategy && budget.memory_limit == old->memory_limit &&
        budget.gpu_memory_limit == old->gpu_memory_limit &&
        fabsf(khora_change(budget.time_limit_ms, old->time_limit_ms)) < 0.25f) {
        return;
    }
    link->budget = budget;
    link->has_budget = true;
    link->record->strategy = budget.strategy;
    if (link->record->hooks.apply_budget != nullptr) {
        link->record->hooks.apply_budget(link->record->hooks.info.state, &budget);
    }
}

static khora_budget memory_in_use(const khora_controller* controller) {
    khora_budget used = {};
    bool limited = controller->settings.memory_limit > 0 || controller->settings.gpu_memory_limit > 0;
    for (int i = 0; i < controller->arbiter.member_count && limited; i++) {
        const khora_member* member = controller->arbiter.members[i];
        if (member->menu.count > 0) {
            used.memory_limit += khora_option_of(member, member->strategy)->memory;
            used.gpu_memory_limit += khora_option_of(member, member->strategy)->gpu_memory;
        }
    }
    return used;
}

static void update_pacer(khora_controller* controller) {
    const khora_conditions* conditions = &controller->arbiter.conditions;
    // The target is a double, so that a long run does not drift from the rate that was asked for.
    double period = conditions->period_ms * 1e6;
    if (conditions->period_ms == controller->arbiter.settings[KHORA_SETTING_TARGET_MS]) {
        period = 1e9 / controller->target_fps;
    }
    controller->pacer.period = (int64_t)(fmin(period, 1e15) + 0.5);
    controller->pacer.vsync = controller->settings.vsync_hz > 0;
    controller->pacer.display_paces =
        controller->pacer.vsync && conditions->period_ms * controller->settings.vsync_hz < 1500;
    bool adapts = controller->settings.quality == KHORA_QUALITY_AUTO;
    controller->skip_after = adapts ? controller->pacer.period : KHORA_FOREVER;
}

void khora_apply_budgets(khora_controller* controller) {
    khora_arbiter* arbiter = &controller->arbiter;
    update_pacer(controller);
    if (!arbiter->budgets_changed && !controller->limits_are_due) {
        return;
    }
    khora_budget used = memory_in_use(controller);
    khora_member* const* members = arbiter->budgets_changed ? arbiter->members : arbiter->priced;
    int count = arbiter->budgets_changed ? arbiter->member_count : arbiter->priced_count;
    for (int i = 0; i < count; i++) {
        apply_budget(controller, members[i], &used);
    }
    arbiter->budgets_changed = false;
    controller->limits_are_due = false;
}

khora_controller* khora_controller_create(const khora_runtime_desc* desc, khora_error* error) {
    khora_controller* controller = khora_allocate(&desc->allocator, 1, sizeof *controller);
    if (controller == nullptr || !KHORA_RESERVE(&desc->allocator, controller->values, controller->value_capacity, 2)) {
        khora_release(&desc->allocator, controller);
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for GORNA");
        return nullptr;
    }
    controller->desc = desc;
    khora_arbiter_init(&controller->arbiter, &desc->allocator);
    if (khora_send_settings(controller, &desc->gorna, desc->target_fps, error) != KHORA_OK) {
        khora_controller_destroy(controller);
        return nullptr;
    }
    return controller;
}

static void release_link(const khora_allocator* allocator, khora_link* link) {
    if (link != nullptr) {
        khora_release(allocator, link->published);
        khora_release(allocator, link->answer);
        khora_release(allocator, link);
    }
}

void khora_controller_destroy(khora_controller* controller) {
    const khora_allocator* allocator = &controller->desc->allocator;
    khora_dcc_stop(controller);
    for (int i = 0; i < controller->arbiter.member_count; i++) {
        release_link(allocator, controller->arbiter.members[i]->owner);
    }
    khora_arbiter_destroy(&controller->arbiter);
    khora_release(allocator, controller->values);
    khora_release(allocator, controller);
}

static bool admit(khora_controller* controller, khora_link* link) {
    const khora_allocator* allocator = &controller->desc->allocator;
    const khora_agent_info* info = &link->record->hooks.info;
    khora_arbiter* arbiter = &controller->arbiter;
    size_t values = 2 + (size_t)(arbiter->member_count + 1) * (1 + KHORA_MAX_COUNTERS);
    link->published = khora_allocate(allocator, link->record->hooks.published_size + 1, 1);
    if (link->published == nullptr ||
        !KHORA_RESERVE(allocator, controller->values, controller->value_capacity, values)) {
        return false;
    }
    khora_link_prepare(controller, link);
    khora_link_negotiate(link, &controller->response);
    link->status = link->reported;
    link->answer_capacity = link->answer_count;
    link->answer = khora_allocate(allocator, link->answer_count + 1, sizeof *link->answer);
    int other_phases = 0;
    for (khora_phase phases = info->timing.phases & ~KHORA_PHASE_FIXED_STEP; phases != 0; phases &= phases - 1) {
        other_phases++;
    }
    return link->answer != nullptr &&
           KHORA_APPLY(controller, KHORA_INPUT_AGENT, info->name, khora_within(info->weight, 1e-9f, 1e9f),
                       (float)info->counter_count, (float)link->answer_count,
                       (info->timing.phases & KHORA_PHASE_FIXED_STEP) != 0, (float)other_phases) == KHORA_OK;
}

khora_result khora_controller_add_agent(khora_controller* controller, khora_agent_record* agent, khora_error* error) {
    const khora_agent_info* info = &agent->hooks.info;
    if (!khora_dcc_start(controller)) {
        return khora_fail(error, KHORA_ERROR_FAILED, "the DCC's thread could not be started for agent %s", info->name);
    }
    khora_link* link = khora_allocate(&controller->desc->allocator, 1, sizeof *link);
    if (link != nullptr) {
        link->record = agent;
        link->negotiate = agent->hooks.negotiate;
        link->report_status = agent->hooks.report_status;
    }
    if (link == nullptr || !admit(controller, link)) {
        release_link(&controller->desc->allocator, link);
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the costs of agent %s", info->name);
    }
    khora_arbiter* arbiter = &controller->arbiter;
    khora_member* member = link->member = arbiter->members[arbiter->member_count - 1];
    member->owner = agent->control = link;
    for (int c = 0; c < info->counter_count && member->pricing != nullptr; c++) {
        KHORA_APPLY(controller, KHORA_INPUT_COUNTER, info->counters[c], (float)member->index, (float)c);
    }
    khora_link_send_options(controller, link, controller->response.options, link->answer_count);
    khora_budget used = memory_in_use(controller);
    apply_budget(controller, member, &used);
    return KHORA_OK;
}

void khora_controller_remove_agent(khora_controller* controller, khora_agent_record* agent) {
    khora_link* link = agent->control;
    if (link == nullptr) {
        return;
    }
    khora_dcc_settle(controller);
    KHORA_APPLY(controller, KHORA_INPUT_REMOVE, "", (float)link->member->index);
    release_link(&controller->desc->allocator, link);
    agent->control = nullptr;
}

static const khora_agent_record* priced_record(const khora_arbiter* arbiter, int position) {
    const khora_link* link = arbiter->priced[position]->owner;
    return link->record;
}

KHORA_EVERY_FRAME int64_t khora_controller_choose(khora_controller* controller, const khora_frame_progress* progress) {
    khora_arbiter* arbiter = &controller->arbiter;
    int64_t interval = controller->has_begun ? progress->began - controller->began : 0;
    controller->began = progress->began;
    controller->has_begun = true;
    arbiter->frame = progress->frame;
    if (arbiter->member_count > 0) {
        khora_dcc_collect(controller);
    }
    controller->frame_is_priced = arbiter->priced_count > 0 || arbiter->observer_count > 0;
    if (controller->frame_is_priced) {
        float* value = controller->values;
        *value++ = milliseconds(interval);
        // Steps beyond the planned ones only catch up after a late frame.
        float planned = (float)arbiter->planned_steps;
        *value++ = milliseconds(progress->steps_time) * planned / khora_most((float)progress->steps_due, planned);
        for (int i = 0; i < arbiter->priced_count; i++) {
            const khora_agent_record* record = priced_record(arbiter, i);
            *value++ = record->resting ? 0 : khora_as_input((float)record->wave + 1);
            for (int c = 0; c < arbiter->priced[i]->counter_count; c++) {
                *value++ = khora_as_input(record->counters[c]);
            }
        }
        khora_arbiter_apply(arbiter, KHORA_INPUT_CHOOSE, "", controller->values, (int)(value - controller->values));
        khora_apply_budgets(controller);
    }
    return controller->skip_after;
}

KHORA_EVERY_FRAME void khora_controller_observe(khora_controller* controller, const khora_frame_progress* progress) {
    khora_arbiter* arbiter = &controller->arbiter;
    controller->busy = progress->now - progress->began - progress->waited;
    if (controller->frame_is_priced) {
        float* value = controller->values;
        *value++ = milliseconds(controller->busy);
        *value++ = milliseconds(progress->waited);
        // What a thread that is always busy takes from the pool. It makes a strategy dearer, but is not busy time.
        float thread_ms = arbiter->conditions.period_ms / (float)progress->threads;
        for (int i = 0; i < arbiter->priced_count; i++) {
            const khora_agent_record* record = priced_record(arbiter, i);
            // The time of a failed run says nothing about its strategy.
            bool measured = record->measured_frame == progress->frame && !record->failed && record->ran_strategy >= 0 &&
                            record->ran_strategy < arbiter->priced[i]->menu.count;
            *value++ = measured ? (float)record->runs : 0;
            *value++ = measured ? (float)record->ran_strategy : 0;
            *value++ = measured ? milliseconds(record->cpu_time) + record->thread_load * thread_ms : 0;
        }
        khora_arbiter_apply(arbiter, KHORA_INPUT_MEASURE, "", controller->values, (int)(value - controller->values));
        khora_send_early_gpu_times(controller);
    }
    if (arbiter->member_count > 0) {
        khora_dcc_post(controller, progress->now);
    }
}
