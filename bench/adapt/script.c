#include "script.h"

#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

constexpr int FIXED_RATE = 60;

float score_frame(scoresheet* sheet, const script* play, setting chosen, const agent_moment* agents, bool late) {
    float lost = 0;
    float weights = 0;
    int switches = 0;
    for (int a = 0; a < play->agent_count; a++) {
        const subsystem* agent = &play->agents[a];
        sheet->lost[a] = agents[a].idle ? sheet->lost[a] : 1 - agent->options[chosen.strategy[a]].quality;
        lost += agent->weight * sheet->lost[a];
        weights += agent->weight;
        switches += chosen.strategy[a] != sheet->before.strategy[a] && sheet->frames > 0 && !agents[a].idle;
    }
    float quality = 1 - lost / weights;
    double share = 1.0 / play->frames;
    sheet->sum.quality += quality * share;
    sheet->sum.missed += late ? 100 * share : 0;
    sheet->sum.switches += switches > 0 ? switches * share * 60000 / play->budget_ms : 0;
    sheet->before = chosen;
    sheet->frames++;
    return quality;
}

frame_cost play_frame(const script* play, setting chosen, scoresheet* sheet) {
    const moment* now = &play->moments[sheet->frames];
    frame_cost cost = {.total = {now->outside_ms[CPU], now->outside_ms[GPU]}};
    merge_resources(play, cost.total);
    for (int a = 0; a < play->agent_count; a++) {
        const agent_moment* own = &now->agents[a];
        float* ms = cost.agents[a];
        for (int r = 0; r < RESOURCES; r++) {
            ms[r] = now->costs->ms[a][chosen.strategy[a]][r] * own->scale[r] + own->extra_ms[r];
        }
        ms[CPU] += chosen.strategy[a] != sheet->before.strategy[a] && sheet->frames > 0 ? play->switch_ms : 0;
        merge_resources(play, ms);
        cost.total[CPU] += ms[CPU];
        cost.total[GPU] += ms[GPU];
    }
    score_frame(sheet, play, chosen, now->agents,
                cost.total[CPU] > play->budget_ms || cost.total[GPU] > play->budget_ms);
    return cost;
}

static void trace(void*, const khora_record* record) {
    unsigned long long number = record->frame;
    const khora_frame_record* frame = &record->as.frame;
    if (record->type == KHORA_RECORD_DECISION) {
        printf("%llu %s: %s\n", number, record->as.decision.agent, record->as.decision.reason);
    } else if (record->type == KHORA_RECORD_NOTICE) {
        printf("%llu %s\n", number, record->as.notice.message);
    } else if (record->type == KHORA_RECORD_FRAME && frame->ms > frame->target_ms) {
        printf("%llu MISSED: %.1f ms for %.1f predicted;", number, frame->ms, frame->predicted_ms);
        for (const khora_frame_agent* agent = frame->agents; agent < frame->agents + frame->agent_count; agent++) {
            printf(" %s %.1f for %.1f,", agent->name, agent->cpu_ms + agent->gpu_ms,
                   agent->predicted_cpu_ms + agent->predicted_gpu_ms);
        }
        printf(" CPU %.1f, GPU %.1f\n", frame->cpu_ms, frame->gpu_ms);
    }
}

static void describe_agent(const subsystem* truth, rig_agent* agent) {
    static const char* const counters[KHORA_MAX_COUNTERS] = {"load",   "load 2", "load 3", "load 4",
                                                             "load 5", "load 6", "load 7", "load 8"};
    agent->info = (khora_agent_info){
        .name = truth->name,
        .timing.phases = truth->steps ? KHORA_PHASE_FIXED_STEP : 0,
        .counters = counters,
        .counter_count = truth->counter_count,
        .weight = truth->weight,
    };
    agent->menu.count = truth->count;
    memcpy(agent->menu.options, truth->options, sizeof truth->options);
}

static void set_stage(rig* machine, const script* play, int frame) {
    const moment* now = &play->moments[frame];
    float steps = fmaxf(roundf(play->budget_ms * FIXED_RATE / 1000), 1);
    for (int a = 0; a < play->agent_count; a++) {
        rig_agent* agent = &machine->agents[a];
        float runs = play->agents[a].steps ? steps : 1;
        memcpy(agent->cost, now->costs->ms[a], sizeof *agent->cost * agent->menu.count);
        for (int r = 0; r < RESOURCES; r++) {
            agent->scale[r] = now->agents[a].scale[r] / runs;
            agent->extra[r] = now->agents[a].extra_ms[r] / runs;
        }
        agent->counters = play->counters[frame][a];
    }
    machine->host_ms = now->outside_ms[CPU];
    machine->host_gpu_ms = now->outside_ms[GPU];
    // Every frame has as many steps, however late the one before it was.
    khora_set_next_delta(machine->runtime, steps * (1.0 / FIXED_RATE + 1e-9), nullptr);
    if (now->cut) {
        khora_announce_cut(machine->runtime);
    }
}

score play_gorna(const script* play, float tolerated_misses, bool traced) {
    rig_agent agents[MOST_AGENTS] = {};
    for (int a = 0; a < play->agent_count; a++) {
        describe_agent(&play->agents[a], &agents[a]);
    }
    rig machine = {
        .agents = agents, .agent_count = play->agent_count, .gpu_delay = play->gpu_delay, .switch_ms = play->switch_ms};
    khora_runtime_desc desc = {
        .target_fps = 1000 / play->budget_ms,
        .fixed_rate = FIXED_RATE,
        .gorna = {.gpu = play->shares_cores ? KHORA_GPU_SOFTWARE : KHORA_GPU_HARDWARE,
                  .tolerated_misses = tolerated_misses,
                  .first_quality = play->first_quality},
    };
    khora_error error;
    bench_require(rig_start(&machine, desc, &error), error.message);
    bench_require(!traced || khora_add_observer(machine.runtime, (khora_observer){trace, nullptr}, &error) == KHORA_OK,
                  error.message);
    scoresheet sheet = {};
    for (int frame = 0; frame < play->frames; frame++) {
        set_stage(&machine, play, frame);
        rig_frame(&machine);
        setting chosen = {};
        for (int a = 0; a < play->agent_count; a++) {
            chosen.strategy[a] = (uint8_t)agents[a].ran;
        }
        frame_cost cost = play_frame(play, chosen, &sheet);
        merge_resources(play, machine.ms);
        bench_require(fabsf(cost.total[CPU] - machine.ms[CPU]) + fabsf(cost.total[GPU] - machine.ms[GPU]) < 1e-2f,
                      "GORNA's frames must cost what a rival's would");
    }
    khora_runtime_destroy(machine.runtime);
    return sheet.sum;
}
