// What a host may ask of GORNA.
#include "gorna/live.h"

#include <string.h>

khora_gorna_state khora_read_gorna(const khora_runtime* runtime) {
    const khora_controller* controller = khora_runtime_controller(runtime);
    const khora_arbiter* arbiter = &controller->arbiter;
    const khora_channel* channels = arbiter->channels;
    khora_gorna_state state = {
        .target_ms = arbiter->conditions.target_ms,
        .period_ms = arbiter->conditions.period_ms,
        .budget_ms = arbiter->conditions.budget_ms,
        .quality = arbiter->quality,
        .cpu_ms = (float)controller->busy * 1e-6f,
        .gpu_ms = khora_gpu_is_timed(arbiter) ? arbiter->gpu.latest : 0,
        .predicted_cpu_ms = channels[KHORA_CPU].mean,
        .predicted_gpu_ms = channels[KHORA_GPU].mean,
        .margin_ms = khora_margin(arbiter, channels[KHORA_GPU].mean > channels[KHORA_CPU].mean ? KHORA_GPU : KHORA_CPU),
        .cpu_slowdown = arbiter->resources[KHORA_CPU].slowdown.value,
        .gpu_slowdown = arbiter->resources[KHORA_GPU].slowdown.value,
        .sensors = arbiter->sensors,
    };
    if (khora_shares_cores(arbiter)) {
        state.predicted_gpu_ms = arbiter->resources[KHORA_GPU].overhead.value;
        for (int i = 0; i < arbiter->priced_count; i++) {
            const khora_member* member = arbiter->priced[i];
            state.predicted_gpu_ms += member->pricing->strategies[member->strategy].mean[KHORA_GPU];
        }
        state.predicted_cpu_ms = khora_most(state.predicted_cpu_ms - state.predicted_gpu_ms, 0);
    }
    return state;
}

int khora_read_agents(const khora_runtime* runtime, khora_agent_report* agents, int capacity) {
    const khora_arbiter* arbiter = &khora_runtime_controller(runtime)->arbiter;
    for (int i = 0; i < arbiter->member_count && i < capacity; i++) {
        const khora_member* member = arbiter->members[i];
        const khora_link* link = member->owner;
        agents[i] = (khora_agent_report){
            .id = link->record->id,
            .strategy = member->strategy,
            .strategy_count = member->menu.count,
            .weight = member->weight,
            .min_quality = member->min_quality,
            .max_quality = member->max_quality,
            .status = link->status,
        };
        memcpy(agents[i].name, member->name, KHORA_NAME_SIZE);
        memcpy(agents[i].pin, member->pin, KHORA_NAME_SIZE);
    }
    return arbiter->member_count;
}

static khora_strategy_report report_strategy(const khora_member* member, int strategy) {
    khora_strategy_report report = {
        .option = *khora_option_of(member, strategy),
        .allowed = khora_allows(member->allowed, strategy),
    };
    if (member->pricing != nullptr) {
        const khora_strategy_state* state = &member->pricing->strategies[strategy];
        report.measured = member->pricing->accounts[KHORA_CPU].list.prices[strategy].samples > 0;
        report.predicted_cpu_ms = state->mean[KHORA_CPU];
        report.predicted_gpu_ms = state->mean[KHORA_GPU];
        report.measured_cpu_ms = state->measured[KHORA_CPU];
        report.measured_gpu_ms = state->measured[KHORA_GPU];
    }
    return report;
}

int khora_read_strategies(const khora_runtime* runtime, khora_agent_id agent, khora_strategy_report* strategies,
                          int capacity) {
    const khora_arbiter* arbiter = &khora_runtime_controller(runtime)->arbiter;
    for (int i = 0; i < arbiter->member_count; i++) {
        const khora_member* member = arbiter->members[i];
        const khora_link* link = member->owner;
        if (link->record->id.index == agent.index && link->record->id.generation == agent.generation) {
            for (int s = 0; s < member->menu.count && s < capacity; s++) {
                strategies[s] = report_strategy(member, s);
            }
            return member->menu.count;
        }
    }
    return 0;
}
