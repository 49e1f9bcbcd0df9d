#include "rig.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

constexpr int MOST_TIMED_AGENTS = 128;

static void spend(rig* machine, float ms) {
    machine->time += (int64_t)(ms * 1e6f);
    machine->ms[CPU] += ms;
}

static khora_result extract(void* state, khora_engine_context*, float* counters) {
    const rig_agent* agent = state;
    counters[0] = agent->counter;
    for (int c = 0; c < agent->info.counter_count; c++) {
        counters[c] = agent->counters[c];
    }
    return KHORA_OK;
}

static khora_result execute(void* state, khora_engine_context*) {
    rig_agent* agent = state;
    rig* machine = agent->rig;
    int strategy = agent->budget.strategy;
    if (strategy != agent->ran && machine->frames > 0) {
        machine->switches++;
        spend(machine, machine->switch_ms);
    }
    agent->ran = strategy;
    spend(machine, agent->cost[strategy][CPU] * agent->scale[CPU] + agent->extra[CPU]);
    float gpu_ms = agent->cost[strategy][GPU] * agent->scale[GPU] + agent->extra[GPU];
    agent->gpu_ms[machine->frames % RIG_GPU_QUEUE] += gpu_ms;
    machine->ms[GPU] += gpu_ms;
    return KHORA_OK;
}

static void apply_budget(void* state, const khora_budget* budget) {
    ((rig_agent*)state)->budget = *budget;
}

static void publish(void* state, const khora_engine_context*, void* published) {
    *(rig_menu*)published = ((const rig_agent*)state)->menu;
}

static void negotiate(const void* published, const khora_request*, khora_response* response) {
    const rig_menu* menu = published;
    response->option_count = menu->count;
    memcpy(response->options, menu->options, sizeof *menu->options * menu->count);
}

static void report_status(const void* published, khora_status* status) {
    const rig_menu* menu = published;
    status->stalled = menu->stalled;
    status->health = 1 - menu->sickness;
}

bool rig_create_runtime(rig* machine, khora_runtime_desc desc, khora_error* error) {
    desc.clock = khora_manual_clock(&machine->time);
    desc.no_threads = true;
    machine->runtime = khora_runtime_create(&desc, error);
    return machine->runtime != nullptr;
}

bool rig_add_agents(rig* machine, khora_error* error) {
    static const char* const counters[] = {"load"};
    for (int i = 0; i < machine->agent_count; i++) {
        rig_agent* agent = &machine->agents[i];
        agent->rig = machine;
        khora_agent hooks = {
            .info = agent->info,
            .execute = execute,
            .apply_budget = apply_budget,
            .publish = publish,
            .published_size = sizeof(rig_menu),
            .negotiate = negotiate,
            .report_status = report_status,
        };
        hooks.info.state = agent;
        if (agent->has_counter) {
            hooks.info.counters = counters;
            hooks.info.counter_count = 1;
        }
        hooks.info.extract = hooks.info.counter_count > 0 ? extract : nullptr;
        agent->id = khora_add_agent(machine->runtime, &hooks, error);
        if (khora_agent_name(machine->runtime, agent->id) == nullptr) {
            return false;
        }
    }
    return true;
}

bool rig_start(rig* machine, khora_runtime_desc desc, khora_error* error) {
    return rig_create_runtime(machine, desc, error) && rig_add_agents(machine, error);
}

static void report_gpu_times(const rig* machine, uint64_t frame) {
    khora_gpu_time times[MOST_TIMED_AGENTS];
    float total = machine->gpu_totals[frame % RIG_GPU_QUEUE];
    float reported = machine->timestamps == RIG_PRESENT_INTERVAL ? machine->interval_ms : total;
    reported = machine->timestamps == RIG_ZERO ? 0 : reported;
    int count = 0;
    for (; count < machine->agent_count && count < MOST_TIMED_AGENTS && machine->timestamps != RIG_TOTAL_ONLY;
         count++) {
        const rig_agent* agent = &machine->agents[count];
        times[count] = (khora_gpu_time){agent->id, agent->gpu_ms[frame % RIG_GPU_QUEUE] * reported / total};
    }
    if (machine->timestamps != RIG_ABSENT && total > 0) {
        khora_report_gpu_times(machine->runtime, frame, reported, times, count);
    }
}

static void present(rig* machine, int64_t began) {
    int64_t refresh = (int64_t)(machine->refresh_ms * 1e6f);
    int64_t done = began + (int64_t)(fmaxf(machine->ms[CPU], machine->ms[GPU]) * 1e6f);
    int64_t shown = (done / refresh + 1) * refresh;
    khora_report_wait(machine->runtime, shown - machine->time);
    machine->time = shown;
}

void rig_frame(rig* machine) {
    if (machine->gpu_delay > 0 && machine->frames >= (uint64_t)machine->gpu_delay) {
        report_gpu_times(machine, machine->frames - machine->gpu_delay);
    }
    int slot = (int)(machine->frames % RIG_GPU_QUEUE);
    for (int i = 0; i < machine->agent_count; i++) {
        machine->agents[i].gpu_ms[slot] = 0;
    }
    int64_t began = machine->time;
    machine->ms[CPU] = 0;
    machine->ms[GPU] = machine->host_gpu_ms;
    khora_runtime_begin_frame(machine->runtime);
    spend(machine, machine->host_ms);
    khora_runtime_run(machine->runtime, nullptr);
    machine->gpu_totals[slot] = machine->ms[GPU];
    if (machine->refresh_ms > 0) {
        present(machine, began);
    }
    if (machine->gpu_delay == 0) {
        report_gpu_times(machine, machine->frames);
    }
    khora_runtime_end_frame(machine->runtime);
    khora_runtime_pace(machine->runtime);
    machine->interval_ms = (float)(machine->time - began) / 1e6f;
    machine->frames++;
    machine->quality = 0;
    for (int i = 0; i < machine->agent_count; i++) {
        const rig_agent* agent = &machine->agents[i];
        machine->quality += agent->menu.options[agent->ran].quality / (float)machine->agent_count;
    }
}

void rig_offer(rig_agent* agent, const char* name, float quality, float cpu_ms, float gpu_ms) {
    int strategy = agent->menu.count++;
    khora_strategy_option* option = &agent->menu.options[strategy];
    *option = (khora_strategy_option){.quality = quality, .estimate = (cpu_ms + gpu_ms) / 100};
    snprintf(option->name, sizeof option->name, "%s", name);
    agent->cost[strategy][CPU] = cpu_ms;
    agent->cost[strategy][GPU] = gpu_ms;
    agent->scale[CPU] = agent->scale[GPU] = agent->counter = 1;
}

float rig_noise(khora_random* random, float deviation) {
    float radius = sqrtf(-2 * logf(khora_random_between(random, 1e-7f, 1)));
    return 1 + deviation * radius * cosf(khora_random_between(random, 0, 6.2831853f));
}
