#include "stage.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_between(double value, double low, double high, const char* what, int line) {
    if (!(value >= low && value <= high)) {
        fail_msg("line %d: %s is %g, not from %g to %g", line, what, value, low, high);
    }
}

rig_agent* stage_add_empty(stage* set, const char* name) {
    int index = set->machine.agent_count++;
    set->agents[index].info.name = name;
    set->load[index][CPU] = set->load[index][GPU] = 1;
    return &set->agents[index];
}

rig_agent* stage_add(stage* set, const char* name, float cpu_ms, float gpu_ms) {
    rig_agent* agent = stage_add_empty(set, name);
    for (int level = 0; level < 6; level++) {
        char strategy[16];
        snprintf(strategy, sizeof strategy, "Lane@%d", level);
        float share = powf(0.75f, (float)(5 - level));
        rig_offer(agent, strategy, (float)(5 + level) / 10, cpu_ms * share, gpu_ms * share);
    }
    return agent;
}

rig_agent* stage_add_fine(stage* set, const char* name, float cpu_ms) {
    rig_agent* agent = stage_add_empty(set, name);
    for (int level = 0; level < RIG_MAX_STRATEGIES; level++) {
        char strategy[16];
        snprintf(strategy, sizeof strategy, "Lane@%d", level);
        int below = RIG_MAX_STRATEGIES - 1 - level;
        rig_offer(agent, strategy, 1 - 0.02f * (float)below, cpu_ms / powf(1.02f, (float)below), 0);
    }
    return agent;
}

static void receive(void* state, const khora_record* record) {
    stage* set = state;
    size_t length = strlen(set->notices);
    if (record->type == KHORA_RECORD_DECISION) {
        set->decision = record->as.decision;
    } else if (record->type == KHORA_RECORD_NOTICE) {
        snprintf(set->notices + length, sizeof set->notices - length, "%s\n", record->as.notice.message);
    } else if (record->type == KHORA_RECORD_FRAME) {
        assert_int_equal(record->frame, set->frame_records++);
    }
    // For finding out why a test fails.
    if (getenv("KHORA_TEST_DECISIONS") != nullptr && record->type == KHORA_RECORD_DECISION) {
        print_message("%d %s: %s\n", (int)record->frame, set->decision.agent, set->decision.reason);
    }
}

void stage_start(stage* set, khora_runtime_desc desc) {
    set->machine.agents = set->agents;
    set->machine.gpu_delay = 3;
    set->noise = set->noise > 0 ? set->noise : 0.02f;
    assert_true(rig_start(&set->machine, desc, nullptr));
    assert_int_equal(khora_add_observer(set->machine.runtime, (khora_observer){receive, set}, nullptr), KHORA_OK);
}

void stage_end(stage* set) {
    khora_runtime_destroy(set->machine.runtime);
    assert_int_equal(set->frame_records, set->machine.frames);
}

void stage_load(stage* set, int agent, float load) {
    set->load[agent][CPU] = set->load[agent][GPU] = set->agents[agent].counter = load;
}

outcome stage_run(stage* set, int frames) {
    rig* machine = &set->machine;
    outcome seen = {.switches = -machine->switches};
    bool shared = khora_gorna_settings(machine->runtime).gpu == KHORA_GPU_SOFTWARE;
    for (int frame = 0; frame < frames; frame++) {
        for (int a = 0; a < machine->agent_count; a++) {
            set->agents[a].scale[CPU] = set->load[a][CPU] * rig_noise(&set->random, set->noise);
            set->agents[a].scale[GPU] = set->load[a][GPU] * rig_noise(&set->random, set->noise);
        }
        rig_frame(machine);
        float ms = shared ? machine->ms[CPU] + machine->ms[GPU] : fmaxf(machine->ms[CPU], machine->ms[GPU]);
        seen.missed += ms > khora_read_gorna(machine->runtime).target_ms;
        seen.quality += machine->quality / (float)frames;
        seen.longest_ms = fmaxf(seen.longest_ms, ms);
    }
    seen.switches += machine->switches;
    return seen;
}
