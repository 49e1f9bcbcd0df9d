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

static khora_result check_run(const khora_engine_context* context, const khora_lane_instance* lane, int level) {
    if (lane == NULL || khora_roster_get(&context->runtime->roster, context->agent) != lane->agent) {
        return khora_fail(context->error, KHORA_ERROR_MISUSE, "a lane is run by the agent that added it");
    }
    if (level < 0 || level >= lane->lane.level_count) {
        return khora_fail(context->error, KHORA_ERROR_MISUSE, "lane %s has no level %d", lane->name.text, level);
    }
    if (lane->stage != KHORA_LANE_INITIALIZED && !is_in_background(lane)) {
        return khora_fail(context->error, KHORA_ERROR_MISUSE, "lane %s is already running", lane->name.text);
    }
    return KHORA_OK;
}

static khora_result prepare(const khora_engine_context* context, khora_lane_instance* lane, int level) {
    if (is_in_background(lane)) {
        return KHORA_OK;
    }
    lane->stage = KHORA_LANE_PREPARING;
    lane->level = level;
    lane->has_effects = false;
    if (lane->lane.prepare == NULL) {
        return KHORA_OK;
    }
    const char* refusal = "`prepare` only reads, but for the lane's own slots";
    khora_slots services = khora_store_view(context->services, refusal, &context->agent);
    khora_slots deck = khora_store_view(context->deck, refusal, &context->agent);
    khora_engine_context reader = *context;
    reader.world = NULL;
    reader.services = &services;
    reader.deck = &deck;
    reader.lane_inputs = NULL;
    reader.error = &lane->error;
    return khora_lane_call(lane, lane->lane.prepare, "prepare", &reader, lane->agent->record.counters);
}

// Returns `result`, or else the result of `cleanup`. A failure is described in the context's error.
static khora_result clean_up(const khora_engine_context* context, khora_lane_instance* lane, khora_result result) {
    if (khora_is_failure(result)) {
        *context->error = lane->error;
    }
    lane->has_effects = lane->stage == KHORA_LANE_EXECUTING && !(khora_is_failure(result) && lane->lane.fails_cleanly);
    lane->stage = KHORA_LANE_CLEANING;
    lane->slots.parent = &lane->agent->lane_inputs;
    khora_engine_context engine = *context;
    engine.error = &lane->error;
    khora_result cleaned = khora_lane_call(lane, lane->lane.cleanup, "cleanup", &engine, lane->agent->record.counters);
    khora_lane_sweep_slots(lane);
    lane->stage = KHORA_LANE_INITIALIZED;
    if (!khora_is_failure(result) && khora_is_failure(cleaned)) {
        *context->error = lane->error;
        return cleaned;
    }
    return khora_is_failure(result) ? result : KHORA_OK;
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
    lane->slots.parent = NULL;
}

static khora_result advance_job(const khora_engine_context* context, khora_lane_instance* lane) {
    khora_lane_job* job = &lane->background;
    if (khora_job_is_done(job->job) && job->result == KHORA_PENDING) {
        khora_job_start(job->job);
    }
    if (!khora_job_is_done(job->job) || job->result == KHORA_PENDING) {
        return KHORA_PENDING;
    }
    return clean_up(context, lane, job->result);
}

void khora_lane_abandon_job(const khora_engine_context* context, khora_lane_instance* lane) {
    if (is_in_background(lane)) {
        lane->background.cancelled = true;
        khora_job_wait(lane->background.job);
        clean_up(context, lane, KHORA_OK);
    }
}

static khora_result finish(const khora_engine_context* context, khora_lane_instance* lane, khora_result prepared) {
    if (khora_is_failure(prepared)) {
        return clean_up(context, lane, prepared);
    }
    if (lane->lane.runs_as_job && !is_in_background(lane)) {
        send_to_background(context, lane);
    }
    lane->stage = KHORA_LANE_EXECUTING;
    if (lane->lane.runs_as_job) {
        return advance_job(context, lane);
    }
    khora_engine_context engine = *context;
    engine.error = &lane->error;
    return clean_up(context, lane,
                    khora_lane_call(lane, lane->lane.execute, "execute", &engine, lane->agent->record.counters));
}

khora_result khora_run_lane(const khora_engine_context* context, khora_lane_instance* lane, int level) {
    khora_result result = check_run(context, lane, level);
    return result == KHORA_OK ? finish(context, lane, prepare(context, lane, level)) : result;
}

static void prepare_range(void* state, size_t index, size_t end) {
    (void)end;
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

static khora_result check_runs(const khora_engine_context* context, const khora_lane_run* runs, int count) {
    khora_result result = KHORA_OK;
    for (int i = 0; i < count && result == KHORA_OK; i++) {
        result = check_run(context, runs[i].lane, runs[i].level);
        for (int earlier = 0; earlier < i && result == KHORA_OK; earlier++) {
            if (runs[earlier].lane == runs[i].lane) {
                result =
                    khora_fail(context->error, KHORA_ERROR_MISUSE, "lane %s is listed twice", runs[i].lane->name.text);
            }
        }
    }
    return result;
}

khora_result khora_prepare_lanes(const khora_engine_context* context, khora_lane_run* runs, int count) {
    khora_result result = check_runs(context, runs, count);
    if (result != KHORA_OK) {
        for (int i = 0; i < count; i++) {
            runs[i].result = result;
        }
    } else if (count == 1) {
        runs[0].result = prepare(context, runs[0].lane, runs[0].level);
    } else if (count > 1) {
        lane_group group = {context, runs};
        khora_parallel_for(pays_to_share(runs, count) ? context->pool : NULL, (size_t)count, 1, prepare_range, &group);
    }
    return result;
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
