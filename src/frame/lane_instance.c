#include "frame/lane_instance.h"

#include "base/bits.h"
#include "frame/scheduler.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_fraction(float value) {
    return value >= 0 && value <= 1;
}

static const char* find_mistake(const khora_lane* lane) {
    if (lane->execute == nullptr) {
        return "it has no `execute`";
    }
    if (strchr(lane->name, '@') != nullptr) {
        return "'@' separates a lane's name from a level's";
    }
    if (lane->level_count < 0 || lane->level_count > KHORA_MAX_STRATEGIES ||
        (lane->level_count > 0) != (lane->levels != nullptr)) {
        return "`levels` needs a `level_count` from 1 to KHORA_MAX_STRATEGIES";
    }
    bool in_range = is_fraction(lane->quality);
    for (int i = 0; i < lane->level_count; i++) {
        in_range = in_range && is_fraction(lane->levels[i].quality) && isfinite(lane->levels[i].value);
    }
    return in_range ? nullptr : "a `quality` is from 0 to 1, and a `value` is finite";
}

static khora_result copy_level(khora_lane_instance* instance, int index, khora_level level, khora_error* error) {
    char printed[KHORA_NAME_SIZE];
    snprintf(printed, sizeof printed, "%.7g", (double)level.value);
    khora_name* name = &instance->level_names[index];
    if (khora_name_set(name, level.name != nullptr ? level.name : printed, "a level", error) != KHORA_OK) {
        return error->code;
    }
    for (int i = 0; i < index; i++) {
        if (strcmp(instance->level_names[i].text, name->text) == 0) {
            return khora_fail(error, KHORA_ERROR_MISUSE, "lane %s has two levels named %s", instance->name.text,
                              name->text);
        }
    }
    level.name = name->text;
    if (level.quality == 0) {
        // More of anything helps less and less.
        level.quality = level.value > 0 ? sqrtf(level.value / instance->largest_value) : 1;
    }
    instance->levels[index] = level;
    return KHORA_OK;
}

static khora_result copy_lane(khora_lane_instance* instance, const khora_lane* lane, khora_error* error) {
    khora_runtime* runtime = instance->agent->runtime;
    int count = lane->level_count > 0 ? lane->level_count : 1;
    instance->levels = khora_allocate(&runtime->desc.allocator, (size_t)count, sizeof *instance->levels);
    instance->level_names = khora_allocate(&runtime->desc.allocator, (size_t)count, sizeof *instance->level_names);
    if (lane->runs_as_job) {
        instance->background.job = khora_job_create(runtime->pool, khora_lane_run_job, instance);
    }
    if (instance->levels == nullptr || instance->level_names == nullptr ||
        (lane->runs_as_job && instance->background.job == nullptr)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for lane %s", lane->name);
    }
    instance->has_levels = lane->level_count > 0;
    instance->lane = *lane;
    instance->lane.name = instance->name.text;
    instance->lane.quality = lane->quality > 0 ? lane->quality : 1;
    instance->lane.levels = instance->levels;
    instance->lane.level_count = count;
    for (int i = 0; i < lane->level_count; i++) {
        instance->largest_value = fmaxf(instance->largest_value, lane->levels[i].value);
    }
    khora_result result = KHORA_OK;
    for (int i = 0; i < count && result == KHORA_OK; i++) {
        result = copy_level(instance, i, instance->has_levels ? lane->levels[i] : (khora_level){}, error);
    }
    return result;
}

static void free_lane(khora_lane_instance* lane) {
    const khora_allocator* allocator = &lane->agent->runtime->desc.allocator;
    khora_job_destroy(lane->background.job);
    khora_store_destroy(&lane->slots);
    khora_release(allocator, lane->levels);
    khora_release(allocator, lane->level_names);
    khora_release(allocator, lane);
}

void khora_lane_describe_failure(const khora_lane_instance* lane, const char* hook_name, khora_result result,
                                 khora_error* error) {
    khora_fail(error, result, "lane %s failed in %s: %s", lane->name.text, hook_name,
               khora_failure_text(error, result));
}

void khora_lane_sweep_slots(khora_lane_instance* lane) {
    if (khora_store_is_empty(&lane->slots)) {
        return;
    }
    if (khora_is_power_of_two(++lane->leaks)) {
        char names[512];
        khora_store_describe(&lane->slots, names, sizeof names);
        khora_log(&lane->agent->runtime->desc.logger, KHORA_LOG_WARNING,
                  "lane %s of agent %s left %s in its slots; remove them in `cleanup`", lane->name.text,
                  lane->agent->name.text, names);
    }
    khora_store_clear(&lane->slots);
}

khora_lane_instance* khora_add_lane(const khora_engine_context* context, const khora_lane* lane) {
    khora_error* error = context->error;
    khora_agent_entry* agent = khora_require_agent(context->runtime, context->agent, __func__, error);
    khora_name name;
    if (agent == nullptr || khora_name_set(&name, lane->name, "a lane", error) != KHORA_OK) {
        return nullptr;
    }
    const char* mistake = find_mistake(lane);
    if (mistake != nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "lane %s is not valid: %s", lane->name, mistake);
        return nullptr;
    }
    khora_lane_instance* instance = khora_allocate(context->allocator, 1, sizeof *instance);
    if (instance == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for lane %s", lane->name);
        return nullptr;
    }
    instance->agent = agent;
    instance->traced = &agent->runtime->dispatcher.traced;
    instance->agent_id = context->agent;
    instance->name = name;
    instance->slots = (khora_slots){.runtime = context->runtime,
                                    .parent = &agent->lane_inputs,
                                    .kind = KHORA_STORE_LASTING,
                                    .description = instance->name.text};
    if (copy_lane(instance, lane, error) != KHORA_OK ||
        khora_is_failure(
            khora_lane_call(instance, lane->on_initialize, "on_initialize", context, agent->record.counters))) {
        free_lane(instance);
        return nullptr;
    }
    khora_lane_sweep_slots(instance);
    instance->next = agent->lanes;
    agent->lanes = instance;
    return instance;
}

void khora_destroy_lanes(const khora_engine_context* context, khora_agent_entry* agent) {
    // Lanes often share their agent's state, so no job may still run when the first lane shuts down.
    for (khora_lane_instance* lane = agent->lanes; lane != nullptr; lane = lane->next) {
        khora_lane_abandon_job(context, lane);
    }
    while (agent->lanes != nullptr) {
        khora_lane_instance* lane = agent->lanes;
        agent->lanes = lane->next;
        if (lane->lane.on_shutdown != nullptr) {
            lane->lane.on_shutdown(lane->lane.state);
        }
        free_lane(lane);
    }
}

khora_lane_stage khora_lane_current_stage(const khora_lane_instance* lane) {
    return lane->stage;
}

float khora_lane_estimate(const khora_engine_context* context, khora_lane_instance* lane, int level) {
    if (level < 0 || level >= lane->lane.level_count) {
        return 1;
    }
    if (lane->lane.estimate_cost == nullptr) {
        const khora_level* setting = &lane->levels[level];
        return lane->lane.quality * (setting->value > 0 ? setting->value / lane->largest_value : setting->quality);
    }
    // The lane's own slots may be in use by its job.
    khora_slots inputs = khora_store_view(&lane->agent->lane_inputs, "`estimate_cost` only reads", nullptr);
    khora_lane_context lane_context = khora_lane_context_for(lane, level, context, lane->agent->record.counters);
    lane_context.slots = &inputs;
    float estimate = lane->lane.estimate_cost(lane->lane.state, &lane_context);
    return isfinite(estimate) ? fmaxf(estimate, 0) : 1;
}
