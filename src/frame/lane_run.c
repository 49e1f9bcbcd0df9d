// Taking lanes through prepare, execute and cleanup, within a frame or as a job.
#include "frame/lane_instance.h"
#include "frame/plan.h"
#include "frame/scheduler.h"

typedef struct lane_group {
    const khora_engine_context* context;
    khora_lane_run* runs;
} lane_group;

static bool is_in_background(const khora_lane_instance* lane) {
    return lane->lane.runs_as_job && lane->stage == KHORA_LANE_EXECUTING;
}

static bool can_run(const khora_engine_context* context, const khora_lane_instance* lane, int level) {
    return lane != nullptr && lane->agent_id.index == context->agent.index && context->agent.generation != 0 &&
           level >= 0 && level < lane->lane.level_count &&
           (lane->stage == KHORA_LANE_INITIALIZED || is_in_background(lane));
}

static khora_result refuse_run(const khora_engine_context* context, const khora_lane_instance* lane, int level) {
    if (lane != nullptr && (level < 0 || level >= lane->lane.level_count)) {
        return khora_fail(context->error, KHORA_ERROR_MISUSE, "lane %s has no level %d", lane->name.text, level);
    }
    return khora_fail(context->error, KHORA_ERROR_MISUSE,
                      "lane %s is run by the agent that added it, one run at a time",
                      lane != nullptr ? lane->name.text : "NULL");
}

static khora_result call_prepare(const khora_engine_context* context, khora_lane_instance* lane) {
    const char* refusal = "`prepare` only reads, but for the lane's own slots";
    khora_slots services = khora_store_view(context->services, refusal, &context->agent);
    khora_slots deck = khora_store_view(context->deck, refusal, &context->agent);
    khora_engine_context reader = *context;
    reader.world = nullptr;
    reader.services = &services;
    reader.deck = &deck;
    reader.lane_inputs = nullptr;
    reader.error = &lane->error;
    return khora_lane_call(lane, lane->lane.prepare, "prepare", &reader, lane->agent->record.counters);
}

static inline khora_result prepare(const khora_engine_context* context, khora_lane_instance* lane, int level) {
    if (is_in_background(lane)) {
        return KHORA_OK;
    }
    lane->stage = KHORA_LANE_PREPARING;
    lane->level = level;
    return lane->lane.prepare != nullptr ? call_prepare(context, lane) : KHORA_OK;
}

static inline khora_result clean_up(const khora_engine_context* context, khora_lane_instance* lane) {
    lane->stage = KHORA_LANE_CLEANING;
    lane->slots.parent = &lane->agent->lane_inputs;
    khora_result result = khora_lane_call(lane, lane->lane.cleanup, "cleanup", context, lane->agent->record.counters);
    if (!khora_store_is_empty(&lane->slots)) {
        khora_lane_sweep_slots(lane);
    }
    lane->stage = KHORA_LANE_INITIALIZED;
    lane->has_effects = true;
    return khora_is_failure(result) ? result : KHORA_OK;
}

// The failure in the lane's own error is the one that stands, whatever `cleanup` says.
static khora_result clean_up_after_failure(const khora_engine_context* context, khora_lane_instance* lane) {
    bool has_effects = lane->stage == KHORA_LANE_EXECUTING && !lane->lane.fails_cleanly;
    clean_up(context, lane);
    lane->has_effects = has_effects;
    *context->error = lane->error;
    return lane->error.code;
}

void khora_lane_run_job(void* state, khora_pool* pool) {
    khora_lane_instance* lane = state;
    khora_lane_job* job = &lane->background;
    job->engine.pool = pool;
    do {
        job->result = khora_lane_call(lane, lane->lane.execute, "execute", &job->engine, job->counters);
    } while (job->result == KHORA_PENDING && khora_pool_threads(pool) > 1 && !job->cancelled);
}

static void send_to_background(const khora_engine_context* context, khora_lane_instance* lane) {
    khora_lane_job* job = &lane->background;
    job->time = *context->time;
    job->engine = (khora_engine_context){
        .time = &job->time, .allocator = context->allocator, .logger = context->logger, .error = &lane->error};
    for (int i = 0; i < KHORA_MAX_COUNTERS; i++) {
        job->counters[i] = lane->agent->record.counters[i];
    }
    job->result = KHORA_PENDING;
    lane->slots.parent = nullptr;
    lane->stage = KHORA_LANE_EXECUTING;
}

static khora_result advance_job(const khora_engine_context* context, khora_lane_instance* lane) {
    khora_lane_job* job = &lane->background;
    if (!is_in_background(lane)) {
        send_to_background(context, lane);
    }
    if (khora_job_is_done(job->job) && job->result == KHORA_PENDING) {
        khora_job_start(job->job);
    }
    if (!khora_job_is_done(job->job) || job->result == KHORA_PENDING) {
        return KHORA_PENDING;
    }
    return job->result == KHORA_OK ? clean_up(context, lane) : clean_up_after_failure(context, lane);
}

void khora_lane_abandon_job(const khora_engine_context* context, khora_lane_instance* lane) {
    if (is_in_background(lane)) {
        lane->background.cancelled = true;
        khora_job_wait(lane->background.job);
        clean_up(context, lane);
    }
}

static inline khora_result finish(const khora_engine_context* context, khora_lane_instance* lane,
                                  khora_result prepared) {
    if (khora_is_failure(prepared)) {
        return clean_up_after_failure(context, lane);
    }
    if (lane->lane.runs_as_job) {
        return advance_job(context, lane);
    }
    lane->stage = KHORA_LANE_EXECUTING;
    if (khora_is_failure(khora_lane_call(lane, lane->lane.execute, "execute", context, lane->agent->record.counters))) {
        lane->error = *context->error;
        return clean_up_after_failure(context, lane);
    }
    return clean_up(context, lane);
}

khora_result khora_run_lane(const khora_engine_context* context, khora_lane_instance* lane, int level) {
    return can_run(context, lane, level) ? finish(context, lane, prepare(context, lane, level))
                                         : refuse_run(context, lane, level);
}

static void prepare_range(void* state, size_t index, size_t) {
    const lane_group* group = state;
    khora_lane_run* run = &group->runs[index];
    const khora_clock* clock = &group->context->runtime->desc.clock;
    int64_t began = khora_now(clock);
    run->result = prepare(group->context, run->lane, run->level);
    run->lane->prepare_time = khora_now(clock) - began;
}

static bool pays_to_share(const khora_lane_run* runs, int count) {
    int64_t sum = 0;
    int64_t longest = 0;
    for (int i = 0; i < count; i++) {
        int64_t time = runs[i].lane->prepare_time;
        sum += time;
        longest = time > longest ? time : longest;
    }
    return (float)(sum - longest) > KHORA_WAKE_COST;
}

khora_result khora_prepare_lanes(const khora_engine_context* context, khora_lane_run* runs, int count) {
    for (int i = 0; i < count; i++) {
        bool is_repeated = false;
        for (int earlier = 0; earlier < i; earlier++) {
            is_repeated |= runs[earlier].lane == runs[i].lane;
        }
        if (is_repeated || !can_run(context, runs[i].lane, runs[i].level)) {
            runs[i].result = refuse_run(context, runs[i].lane, runs[i].level);
            return runs[i].result;
        }
    }
    lane_group group = {context, runs};
    khora_parallel_for(pays_to_share(runs, count) ? context->pool : nullptr, count > 0 ? (size_t)count : 0, 1,
                       prepare_range, &group);
    return KHORA_OK;
}

khora_result khora_finish_lane(const khora_engine_context* context, khora_lane_run* run) {
    run->result = finish(context, run->lane, run->result);
    return run->result;
}

khora_result khora_run_lanes(const khora_engine_context* context, khora_lane_run* runs, int count) {
    khora_result result = khora_prepare_lanes(context, runs, count);
    if (result != KHORA_OK) {
        return result;
    }
    khora_error later_error;
    khora_engine_context current = *context;
    for (int i = 0; i < count; i++) {
        if (khora_is_failure(khora_finish_lane(&current, &runs[i])) && result == KHORA_OK) {
            result = runs[i].result;
            current.error = &later_error;
        }
    }
    return result;
}
