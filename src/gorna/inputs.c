// The arbiter's one door. Inputs may come from a damaged log, so each is checked before it is used.
#include "gorna/arbiter.h"

#include <stdio.h>
#include <string.h>

typedef struct input {
    khora_member* member;
    const char* text;
    const float* values;
    int count;
} input;

static bool is_index(float value, int count) {
    return value >= 0 && value < (float)count && value == (float)(int)value;
}

static khora_result take_settings(khora_arbiter* arbiter, const input* in) {
    const float* values = in->values;
    if (!(values[KHORA_SETTING_TARGET_MS] > 0) || !(values[KHORA_SETTING_TOLERATED_MISSES] > 0) ||
        values[KHORA_SETTING_THREADS] < 1 || values[KHORA_SETTING_THREADS] > 1e6f ||
        values[KHORA_SETTING_MAX_STEPS] < 1 || values[KHORA_SETTING_MAX_STEPS] > 1e6f) {
        return KHORA_ERROR_FORMAT;
    }
    bool tolerance_changed =
        arbiter->settings[KHORA_SETTING_TOLERATED_MISSES] != values[KHORA_SETTING_TOLERATED_MISSES];
    for (int channel = 0; channel < KHORA_RESOURCES && tolerance_changed; channel++) {
        arbiter->channels[channel].tail = khora_normal_quantile(values[KHORA_SETTING_TOLERATED_MISSES]);
    }
    if (arbiter->settings[KHORA_SETTING_TARGET_MS] != values[KHORA_SETTING_TARGET_MS] ||
        arbiter->settings[KHORA_SETTING_QUALITY] != values[KHORA_SETTING_QUALITY]) {
        arbiter->conditions.multiple = 1;
        arbiter->policy.hold_until = 0;
    }
    if (arbiter->settings[KHORA_SETTING_VSYNC_HZ] != values[KHORA_SETTING_VSYNC_HZ]) {
        arbiter->gpu.proven = false;
        arbiter->gpu.shorter = 0;
    }
    memcpy(arbiter->settings, values, sizeof arbiter->settings);
    for (int channel = 0; channel < KHORA_RESOURCES; channel++) {
        arbiter->channels[channel].normal = khora_normal_quantile(values[KHORA_SETTING_TOLERATED_MISSES]);
    }
    arbiter->knapsack.threads = (int)values[KHORA_SETTING_THREADS];
    khora_update_budget(arbiter);
    for (int i = 0; i < arbiter->member_count; i++) {
        khora_member_constrain(arbiter, arbiter->members[i]);
    }
    arbiter->budgets_changed = true;
    return KHORA_OK;
}

static khora_result take_sensors(khora_arbiter* arbiter, const input* in) {
    arbiter->sensors = (khora_sensors){
        .heat = khora_within(in->values[0], 0, 1),
        .throttled = in->values[1] != 0,
        .on_battery = in->values[2] != 0,
        .battery_used = khora_within(in->values[3], 0, 1),
        .memory_pressure = khora_within(in->values[4], 0, 1),
        .cpu_pressure = khora_within(in->values[5], 0, 1),
        .gpu_pressure = khora_within(in->values[6], 0, 1),
        .background = in->values[7] != 0,
    };
    khora_update_budget(arbiter);
    return KHORA_OK;
}

static khora_result take_agent(khora_arbiter* arbiter, const input* in) {
    if (!(in->values[0] > 0) || !is_index(in->values[1], KHORA_MAX_COUNTERS + 1) ||
        !is_index(in->values[2], KHORA_MAX_STRATEGIES + 1) || !is_index(in->values[4], 33)) {
        return KHORA_ERROR_FORMAT;
    }
    return khora_member_add(arbiter, in->text, in->values);
}

static khora_result take_counter(khora_arbiter*, const input* in) {
    if (in->member->pricing == nullptr || !is_index(in->values[1], in->member->counter_count)) {
        return KHORA_ERROR_FORMAT;
    }
    snprintf(in->member->pricing->counter_names[(int)in->values[1]], KHORA_NAME_SIZE, "%s", in->text);
    return KHORA_OK;
}

static khora_result take_menu(khora_arbiter* arbiter, const input* in) {
    if (!is_index(in->values[1], KHORA_MAX_STRATEGIES + 1) || (int)in->values[1] <= in->member->menu.count) {
        return KHORA_ERROR_FORMAT;
    }
    return khora_member_resize(arbiter, in->member, (int)in->values[1]);
}

static khora_result take_option(khora_arbiter*, const input* in) {
    khora_menu* menu = &in->member->menu;
    if (!is_index(in->values[1], menu->count)) {
        return KHORA_ERROR_FORMAT;
    }
    khora_strategy_option* option = &menu->offers[(int)in->values[1]].option;
    menu->estimates_move |= in->member->offered && option->name[0] != '\0' && option->estimate != in->values[3];
    *option = (khora_strategy_option){
        .quality = khora_least(in->values[2], 1),
        .estimate = in->values[3],
        .estimated_ms = in->values[4],
        .memory = (uint64_t)in->values[5],
        .gpu_memory = (uint64_t)in->values[6],
        .unavailable = in->values[7] != 0,
    };
    snprintf(option->name, sizeof option->name, "%s", in->text);
    return KHORA_OK;
}

// Outside a round, the frame thread may do the DCC's work itself.
static void price_now(khora_member* member) {
    for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
        khora_costs_learn(&member->pricing->models[resource], &member->menu);
        khora_adopt_prices(member, resource);
    }
}

static khora_result take_offered(khora_arbiter* arbiter, const input* in) {
    khora_member* member = in->member;
    if (member->offered && arbiter->round_is_out) {
        return KHORA_ERROR_FORMAT;
    }
    khora_menu_index(&member->menu);
    if (member->pricing != nullptr) {
        member->pricing->models[KHORA_CPU].stale = true;
        member->pricing->models[KHORA_GPU].stale = true;
        if (!member->offered || !member->pricing->accounts[KHORA_CPU].list.known) {
            price_now(member);
        }
    }
    khora_member_constrain(arbiter, member);
    member->offered = true;
    arbiter->budgets_changed = true;
    return KHORA_OK;
}

static khora_result take_status(khora_arbiter* arbiter, const input* in) {
    khora_member* member = in->member;
    member->health = in->values[1];
    member->stalled = in->values[2] != 0;
    khora_notice(arbiter, "status", "%s is %s, with health %.2f%s%s", member->name,
                 member->stalled ? "stalled" : "running", member->health, in->text[0] != '\0' ? ": " : "", in->text);
    khora_member_constrain(arbiter, member);
    return KHORA_OK;
}

static khora_result take_remove(khora_arbiter* arbiter, const input* in) {
    khora_close_frames(arbiter, arbiter->measured);
    khora_member_remove(arbiter, in->member);
    return KHORA_OK;
}

static khora_result take_pin(khora_arbiter* arbiter, const input* in) {
    snprintf(in->member->pin, sizeof in->member->pin, "%s", in->text);
    khora_member_constrain(arbiter, in->member);
    arbiter->policy.hold_until = 0;
    return KHORA_OK;
}

static khora_result take_bound(khora_arbiter* arbiter, const input* in) {
    in->member->min_quality = in->values[1];
    in->member->max_quality = in->values[2];
    khora_member_constrain(arbiter, in->member);
    arbiter->policy.hold_until = 0;
    return KHORA_OK;
}

static khora_result take_weight(khora_arbiter* arbiter, const input* in) {
    if (!(in->values[1] > 0)) {
        return KHORA_ERROR_FORMAT;
    }
    in->member->weight = in->values[1];
    arbiter->policy.hold_until = 0;
    return KHORA_OK;
}

static khora_result take_cut(khora_arbiter* arbiter, const input*) {
    arbiter->policy.cut_announced = true;
    return KHORA_OK;
}

static khora_result take_spawn(khora_arbiter* arbiter, const input* in) {
    khora_pricing* pricing = in->member->pricing;
    float factor = khora_within(in->values[1], 1e-3f, 1e3f);
    for (int resource = 0; resource < KHORA_RESOURCES && pricing != nullptr; resource++) {
        khora_factor* load = &pricing->accounts[resource].load;
        load->value = khora_within(load->value * factor, 1e-6f, 1e6f);
        load->variance += khora_squared(0.1f * khora_change(factor, 1));
    }
    // Frames in flight show the time before, and would take the announcement back.
    in->member->first_trusted = arbiter->opened;
    arbiter->policy.cut_announced = true;
    return KHORA_OK;
}

static khora_result take_anchor(khora_arbiter* arbiter, const input* in) {
    khora_member* member = in->member;
    if (member->pricing == nullptr || in->count != 5 + member->counter_count ||
        !is_index(in->values[1], member->menu.count) || !is_index(in->values[2], KHORA_RESOURCES) ||
        !(in->values[4] > 0)) {
        return KHORA_ERROR_FORMAT;
    }
    int resource = (int)in->values[2];
    khora_sample sample = {.strategy = (int)in->values[1], .ms = khora_within(in->values[3], KHORA_LEAST_MS, 1e7f)};
    memcpy(sample.counters.value, &in->values[5], sizeof(float) * member->counter_count);
    khora_cost_model* model = &member->pricing->models[resource];
    model->counters = sample.counters;
    khora_costs_remember(model, &sample, khora_least(in->values[4], 16));
    // Today the machine may be faster or slower.
    arbiter->resources[resource].slowdown.variance = khora_squared(0.1f);
    return KHORA_OK;
}

static khora_result take_round(khora_arbiter* arbiter, const input*) {
    arbiter->round = nullptr;
    for (int i = arbiter->priced_count - 1; i >= 0; i--) {
        khora_member* member = arbiter->priced[i];
        for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
            khora_account* account = &member->pricing->accounts[resource];
            khora_cost_model* model = &member->pricing->models[resource];
            memcpy(model->samples.items, account->samples.items, sizeof(khora_sample) * account->samples.count);
            model->samples.count = account->samples.count;
            account->samples.count = 0;
            model->counters = member->pricing->worked;
            model->noise = account->noise;
            model->grain_ms = 0.01f * arbiter->conditions.budget_ms;
        }
        member->next_in_round = arbiter->round;
        arbiter->round = member;
    }
    arbiter->round_is_out = true;
    arbiter->round_is_learnt = false;
    return KHORA_OK;
}

void khora_arbiter_learn(khora_member* round) {
    for (khora_member* member = round; member != nullptr; member = member->next_in_round) {
        for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
            khora_costs_learn(&member->pricing->models[resource], &member->menu);
        }
    }
}

static khora_result take_prices(khora_arbiter* arbiter, const input*) {
    if (!arbiter->round_is_out) {
        return KHORA_ERROR_FORMAT;
    }
    if (!arbiter->round_is_learnt) {
        khora_arbiter_learn(arbiter->round);
    }
    for (khora_member* member = arbiter->round; member != nullptr; member = member->next_in_round) {
        khora_adopt_prices(member, KHORA_CPU);
        khora_adopt_prices(member, KHORA_GPU);
    }
    arbiter->round_is_out = false;
    return KHORA_OK;
}

static khora_result take_choose(khora_arbiter* arbiter, const input* in) {
    int count = 2;
    for (int i = 0; i < arbiter->priced_count; i++) {
        count += 1 + arbiter->priced[i]->counter_count;
    }
    if (in->count != count) {
        return KHORA_ERROR_FORMAT;
    }
    khora_open_frame(arbiter, in->values);
    return KHORA_OK;
}

static khora_result take_measure(khora_arbiter* arbiter, const input* in) {
    if (in->count != 2 + 3 * arbiter->priced_count || arbiter->measured + 1 != arbiter->opened) {
        return KHORA_ERROR_FORMAT;
    }
    for (int i = 0; i < arbiter->priced_count; i++) {
        if (!is_index(in->values[3 + 3 * i], arbiter->priced[i]->menu.count)) {
            return KHORA_ERROR_FORMAT;
        }
    }
    khora_measure_frame(arbiter, in->values);
    return KHORA_OK;
}

static khora_result take_gpu(khora_arbiter* arbiter, const input* in) {
    if ((in->count != 2 && in->count != 2 + arbiter->priced_count) ||
        !is_index(in->values[0], (int)(arbiter->measured - arbiter->closed))) {
        return KHORA_ERROR_FORMAT;
    }
    khora_take_gpu_times(arbiter, in->values, in->count);
    return KHORA_OK;
}

enum { OF_AGENT = 1, OR_MORE = 2, BETWEEN_ROUNDS = 4 };

static const struct input_rule {
    char name[16];
    khora_result (*take)(khora_arbiter* arbiter, const input* in);
    int count;
    int flags;
} rules[KHORA_INPUT_KINDS] = {
    [KHORA_INPUT_SETTINGS] = {"settings", take_settings, KHORA_SETTINGS, 0},
    [KHORA_INPUT_SENSORS] = {"sensors", take_sensors, 8, 0},
    [KHORA_INPUT_AGENT] = {"agent", take_agent, 5, 0},
    [KHORA_INPUT_COUNTER] = {"counter", take_counter, 2, OF_AGENT},
    [KHORA_INPUT_MENU] = {"menu", take_menu, 2, OF_AGENT | BETWEEN_ROUNDS},
    [KHORA_INPUT_OPTION] = {"option", take_option, 8, OF_AGENT},
    [KHORA_INPUT_OFFERED] = {"offered", take_offered, 1, OF_AGENT},
    [KHORA_INPUT_STATUS] = {"status", take_status, 3, OF_AGENT},
    [KHORA_INPUT_REMOVE] = {"remove", take_remove, 1, OF_AGENT | BETWEEN_ROUNDS},
    [KHORA_INPUT_PIN] = {"pin", take_pin, 1, OF_AGENT},
    [KHORA_INPUT_BOUND] = {"bound", take_bound, 3, OF_AGENT},
    [KHORA_INPUT_WEIGHT] = {"weight", take_weight, 2, OF_AGENT},
    [KHORA_INPUT_CUT] = {"cut", take_cut, 0, 0},
    [KHORA_INPUT_SPAWN] = {"spawn", take_spawn, 2, OF_AGENT},
    [KHORA_INPUT_ANCHOR] = {"anchor", take_anchor, 5, OF_AGENT | OR_MORE | BETWEEN_ROUNDS},
    [KHORA_INPUT_ROUND] = {"round", take_round, 0, BETWEEN_ROUNDS},
    [KHORA_INPUT_PRICES] = {"prices", take_prices, 0, 0},
    [KHORA_INPUT_CHOOSE] = {"choose", take_choose, 2, OR_MORE},
    [KHORA_INPUT_MEASURE] = {"measure", take_measure, 2, OR_MORE},
    [KHORA_INPUT_GPU] = {"gpu", take_gpu, 2, OR_MORE},
};

khora_input_kind khora_input_named(const char* name) {
    int kind = 0;
    while (kind < KHORA_INPUT_KINDS && strncmp(rules[kind].name, name, sizeof rules[kind].name) != 0) {
        kind++;
    }
    return (khora_input_kind)kind;
}

static bool is_well_formed(const khora_arbiter* arbiter, khora_input_kind kind, const input* in) {
    const struct input_rule* rule = &rules[kind];
    bool well = in->count == rule->count || (in->count > rule->count && (rule->flags & OR_MORE) != 0);
    for (int i = 0; i < in->count; i++) {
        well &= (in->values[i] >= 0) & (in->values[i] <= KHORA_LARGEST_INPUT);
    }
    return well && (kind == KHORA_INPUT_SETTINGS || arbiter->knapsack.threads > 0) &&
           !((rule->flags & BETWEEN_ROUNDS) != 0 && arbiter->round_is_out) &&
           ((rule->flags & OF_AGENT) == 0 || is_index(in->values[0], arbiter->member_count));
}

khora_result khora_arbiter_apply(khora_arbiter* arbiter, khora_input_kind kind, const char* text, const float* values,
                                 int count) {
    input in = {.text = text, .values = values, .count = count};
    if (!is_well_formed(arbiter, kind, &in)) {
        return KHORA_ERROR_FORMAT;
    }
    in.member = (rules[kind].flags & OF_AGENT) != 0 ? arbiter->members[(int)values[0]] : nullptr;
    khora_result result = rules[kind].take(arbiter, &in);
    if (result == KHORA_OK && arbiter->observer_count > 0) {
        khora_record record = {.type = KHORA_RECORD_INPUT, .frame = arbiter->frame};
        record.as.input = (khora_input_record){.values = values, .value_count = count};
        memcpy(record.as.input.kind, rules[kind].name, sizeof record.as.input.kind);
        snprintf(record.as.input.text, sizeof record.as.input.text, "%s", text);
        khora_emit(arbiter, &record);
    }
    return result;
}

void khora_arbiter_init(khora_arbiter* arbiter, const khora_allocator* allocator) {
    *arbiter = (khora_arbiter){
        .allocator = allocator != nullptr ? *allocator : (khora_allocator){},
        .conditions = {.share = 1, .multiple = 1, .rate_doubted_since = -1},
        .policy = {.last_cut = -1e9,
                   .last_rise = -1e9,
                   .last_drop = -1e9,
                   .level = 1,
                   .fits_since = -1,
                   .relieved_since = -1,
                   .trials = 40,
                   .trial_ended = -1},
        .quality = 1,
    };
    for (int resource = 0; resource < KHORA_RESOURCES; resource++) {
        arbiter->resources[resource] = (khora_resource){.slowdown = {.value = 1}, .explained_slowdown = 1};
        arbiter->channels[resource] = (khora_channel){.spread = 1, .since_beyond = 1000};
    }
}

void khora_arbiter_destroy(khora_arbiter* arbiter) {
    khora_close_frames(arbiter, arbiter->measured);
    while (arbiter->member_count > 0) {
        khora_member_remove(arbiter, arbiter->members[arbiter->member_count - 1]);
    }
    khora_release(&arbiter->allocator, arbiter->members);
    khora_release(&arbiter->allocator, arbiter->priced);
    khora_release(&arbiter->allocator, arbiter->knapsack.groups);
    khora_release(&arbiter->allocator, arbiter->frame_agents);
}
