// What the arbiter tells its observers.
#include "gorna/arbiter.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void khora_emit(const khora_arbiter* arbiter, const khora_record* record) {
    for (int i = 0; i < arbiter->observer_count; i++) {
        if (record->type != KHORA_RECORD_INPUT || arbiter->receives_inputs[i]) {
            arbiter->observers[i].receive(arbiter->observers[i].state, record);
        }
    }
}

void khora_notice(const khora_arbiter* arbiter, const char* topic, const char* format, ...) {
    khora_record record = {.type = KHORA_RECORD_NOTICE, .frame = arbiter->frame};
    snprintf(record.as.notice.topic, sizeof record.as.notice.topic, "%s", topic);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(record.as.notice.message, sizeof record.as.notice.message, format, arguments);
    va_end(arguments);
    khora_emit(arbiter, &record);
}

static khora_frame_agent describe_member(const khora_member* member, int slot) {
    khora_frame_agent agent = {};
    int strategy = member->strategy;
    if (member->pricing != nullptr) {
        const khora_member_frame* frame = &member->pricing->frames[slot];
        strategy = frame->strategy;
        agent.cpu_ms = khora_most(frame->measured[KHORA_CPU] - KHORA_LEAST_MS, 0) * frame->runs;
        agent.gpu_ms = khora_most(frame->measured[KHORA_GPU] - KHORA_LEAST_MS, 0);
        agent.predicted_cpu_ms = frame->predicted[KHORA_CPU];
        agent.predicted_gpu_ms = frame->predicted[KHORA_GPU];
        agent.runs = (int)khora_least(frame->runs, 1e9f);
        agent.hold = frame->hold;
        agent.counter_count = member->counter_count;
        memcpy(agent.counters, frame->counters.value, sizeof agent.counters);
    }
    memcpy(agent.name, member->name, KHORA_NAME_SIZE);
    memcpy(agent.strategy, khora_option_of(member, strategy)->name, KHORA_NAME_SIZE);
    return agent;
}

void khora_emit_frame(khora_arbiter* arbiter, uint64_t number, float ms) {
    int slot = (int)(number % KHORA_HISTORY);
    const khora_pending_frame* frame = &arbiter->frames[slot];
    int count = 0;
    for (int i = 0; i < arbiter->member_count; i++) {
        const khora_member* member = arbiter->members[i];
        if (member->menu.count > 0 && member->first_frame <= number) {
            arbiter->frame_agents[count++] = describe_member(member, slot);
        }
    }
    khora_record record = {.type = KHORA_RECORD_FRAME, .frame = frame->number};
    record.as.frame = (khora_frame_record){
        .t = frame->t,
        .ms = ms,
        .cpu_ms = frame->measured[KHORA_CPU],
        .gpu_ms = frame->measured[KHORA_GPU],
        .interval_ms = frame->interval,
        .predicted_ms = khora_most(frame->mean[KHORA_CPU], frame->mean[KHORA_GPU]),
        .floor_ms = khora_is_adaptive(arbiter) ? frame->floor : 0,
        .target_ms = frame->target,
        .period_ms = frame->period,
        .quality = frame->quality,
        .agents = arbiter->frame_agents,
        .agent_count = count,
    };
    khora_emit(arbiter, &record);
}
