#include "frame/dispatch.h"

#include "base/bits.h"
#include "frame/plan.h"
#include "frame/scheduler.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLE_PERIOD = 256, // Frames between timings of agents that are too short to time in every frame.
    WARMED_STEPS = 128,  // More would push the first ones out of the cache.
    SAMPLE_RUN = 2,      // It takes two measurements to move a median of three.
    SURPRISE = 20000,    // Nanoseconds beyond twice the usual time that bring the next sample forward.
};

// The steps that one thread is working through. It lives on that thread's stack.
typedef struct khora_cursor {
    const khora_wave* wave;
    const int* order; // Null for the schedule's own.
    int next;
    int end;
} khora_cursor;

typedef struct shared_wave {
    khora_runtime* runtime;
    const khora_wave* wave;
} shared_wave;

static khora_agent_mark* mark_of(const khora_runtime* runtime, khora_agent_id id) {
    return &runtime->roster.marks[id.index];
}

static bool is_blocked(const khora_agent_mark* mark) {
    return (atomic_load_explicit(&mark->flags, memory_order_relaxed) & KHORA_FLAG_BLOCKED) != 0;
}

static void block(khora_runtime* runtime, khora_agent_id id, khora_outcome outcome) {
    mark_of(runtime, id)->outcome = (unsigned char)outcome;
    khora_roster_raise(&runtime->roster, id, KHORA_FLAG_BLOCKED);
    runtime->dispatcher.troubled = true;
}

// Returns whether the hook succeeded.
static bool settle(khora_call* call, khora_agent_entry* agent, khora_result result) {
    if (khora_call_leave(call, agent, result) == KHORA_OK) {
        return true;
    }
    khora_runtime* runtime = agent->runtime;
    mark_of(runtime, agent->record.id)->outcome = KHORA_OUTCOME_FAILED;
    runtime->dispatcher.troubled = true;
    agent->record.failed = true;
    if (khora_is_power_of_two(++agent->failures)) {
        khora_log(&runtime->desc.logger, KHORA_LOG_ERROR, "agent %s failed in frame %llu (failure %llu): %s",
                  agent->name.text, (unsigned long long)runtime->timeline.time.frame,
                  (unsigned long long)agent->failures, call->error.message);
    }
    return false;
}

static khora_result execute_timed(khora_runtime* runtime, khora_step* step, khora_engine_context* context) {
    khora_agent_record* record = &step->agent->record;
    if (record->measured_frame != runtime->timeline.time.frame) {
        record->measured_frame = runtime->timeline.time.frame;
        record->cpu_time = 0;
        record->runs = 0;
        record->failed = false;
    }
    record->ran_strategy = record->strategy;
    int64_t began = khora_now(&runtime->desc.clock);
    khora_result result = step->execute(step->state, context);
    int64_t time = khora_now(&runtime->desc.clock) - began - runtime->dispatcher.clock_overhead;
    time = time > 0 ? time : 0;
    record->cpu_time += time;
    record->runs++;
    khora_step_note_cost(step, (float)time);
    return result;
}

static inline khora_result execute(khora_runtime* runtime, khora_step* step, khora_engine_context* context) {
    return step->timed || runtime->dispatcher.samples ? execute_timed(runtime, step, context)
                                                      : step->execute(step->state, context);
}

static int wave_of(const khora_schedule* schedule, const khora_step* step) {
    int low = 0;
    for (int high = schedule->wave_count - 1; low < high;) {
        int middle = (low + high + 1) / 2;
        bool is_past = schedule->waves[middle].first > step - schedule->steps;
        low = is_past ? low : middle;
        high = is_past ? middle - 1 : high;
    }
    return low;
}

KHORA_RARELY static khora_result execute_traced(khora_runtime* runtime, khora_step* step,
                                                khora_engine_context* context) {
    int64_t began = khora_system_now();
    khora_result result = execute(runtime, step, context);
    khora_span_end(runtime->pool, began, KHORA_SPAN_AGENT, step->agent->name.text,
                   khora_phase_name(runtime, context->phase), (uint64_t)wave_of(&runtime->schedule, step));
    return result;
}

static inline void run_step(khora_runtime* runtime, khora_call* call, khora_step* step) {
    khora_agent_mark* mark = mark_of(runtime, step->id);
    if (is_blocked(mark)) {
        return;
    }
    khora_engine_context* context = &call->context;
    context->agent = step->id;
    context->world_view = step->world_view;
    context->deck = &step->agent->shard;
    context->lane_inputs = &step->agent->lane_inputs;
    call->error.code = KHORA_OK;
    khora_result result = khora_is_on(&runtime->dispatcher.traced) ? execute_traced(runtime, step, context)
                                                                   : execute(runtime, step, context);
    bool is_quiet = result == KHORA_OK && atomic_load_explicit(&mark->flags, memory_order_relaxed) == 0;
    // A failure in an earlier run of this frame stands.
    if ((is_quiet || settle(call, step->agent, result)) &&
        atomic_load_explicit(&mark->outcome, memory_order_relaxed) == KHORA_OUTCOME_NONE) {
        atomic_store_explicit(&mark->outcome, KHORA_OUTCOME_COMPLETED, memory_order_release);
    }
}

static inline khora_step* take_step(const khora_runtime* runtime, khora_cursor* cursor) {
    int position = cursor->next++;
    return &runtime->schedule.steps[cursor->order != nullptr ? cursor->order[position] : position];
}

static inline void run_cursor(khora_runtime* runtime, khora_call* call, khora_step_chunk* chunk, khora_cursor* cursor,
                              uintptr_t thread) {
    chunk->cursor = cursor;
    atomic_store_explicit(&chunk->thread, thread, memory_order_relaxed);
    while (cursor->next < cursor->end) {
        run_step(runtime, call, take_step(runtime, cursor));
    }
    atomic_store_explicit(&chunk->thread, 0, memory_order_relaxed);
    chunk->cursor = nullptr;
}

static void begin_shared_call(khora_call* call, khora_runtime* runtime, const khora_wave* wave) {
    khora_call_init(call, runtime);
    call->context.phase = wave->phase;
}

static bool run_next_of(khora_runtime* runtime, khora_step_chunk* chunk, uintptr_t thread) {
    if (atomic_load_explicit(&chunk->thread, memory_order_relaxed) != thread ||
        chunk->cursor->next == chunk->cursor->end) {
        return false;
    }
    khora_call call;
    begin_shared_call(&call, runtime, chunk->cursor->wave);
    run_step(runtime, &call, take_step(runtime, chunk->cursor));
    return true;
}

bool khora_dispatch_own_next_step(khora_runtime* runtime) {
    uintptr_t thread = khora_thread_identity();
    bool ran = run_next_of(runtime, &runtime->dispatcher.inline_chunk, thread);
    for (int i = 0; i < runtime->schedule.step_count && !ran; i++) {
        ran = run_next_of(runtime, &runtime->schedule.chunks[i], thread);
    }
    return ran;
}

static void run_chunk(void* state, size_t index, size_t) {
    const shared_wave* shared = state;
    khora_runtime* runtime = shared->runtime;
    khora_step_chunk* chunk = &runtime->schedule.chunks[(size_t)shared->wave->first + index];
    khora_cursor cursor = {shared->wave, runtime->schedule.longest_first, chunk->first, chunk->end};
    khora_call call;
    begin_shared_call(&call, runtime, shared->wave);
    if (cursor.end - cursor.next == 1) {
        run_step(runtime, &call, take_step(runtime, &cursor));
    } else {
        run_cursor(runtime, &call, chunk, &cursor, khora_thread_identity());
    }
}

static bool share_wave(khora_runtime* runtime, const khora_wave* wave) {
    khora_workers* workers = runtime->pool->workers;
    int wake_ups = khora_sharing_begin_wave(&runtime->dispatcher.sharing, workers, wave);
    if (wake_ups < 0) {
        return false;
    }
    shared_wave shared = {runtime, wave};
    int64_t began = khora_now(&runtime->desc.clock);
    khora_workers_run_wave(workers, (size_t)wave->chunk_count, wake_ups, run_chunk, &shared);
    khora_sharing_end_wave(&runtime->dispatcher.sharing, wave, khora_now(&runtime->desc.clock) - began);
    return true;
}

static bool lacks_dependency(const khora_runtime* runtime, const khora_agent_entry* agent) {
    for (int i = 0; i < agent->record.hooks.info.timing.dependency_count; i++) {
        const khora_edge* edge = &agent->edges[i];
        if (edge->kind == KHORA_DEPENDENCY_HARD &&
            mark_of(runtime, edge->target->agent->record.id)->outcome > KHORA_OUTCOME_COMPLETED) {
            return true;
        }
    }
    return false;
}

static void skip_dependants(khora_runtime* runtime, const khora_wave* wave) {
    for (int i = wave->first; i < wave->first + wave->count; i++) {
        const khora_step* step = &runtime->schedule.steps[i];
        if (!is_blocked(mark_of(runtime, step->id)) && lacks_dependency(runtime, step->agent)) {
            block(runtime, step->id, KHORA_OUTCOME_SKIPPED_FOR_DEPENDENCY);
        }
    }
}

static void skip_late_optionals(khora_runtime* runtime, const khora_wave* wave) {
    int threads = runtime->desc.threads;
    float left = (float)(runtime->dispatcher.deadline - khora_now(&runtime->desc.clock)) - wave->later_required;
    float sum = wave->required_sum;
    float longest = wave->required_longest;
    for (int i = wave->first; i < wave->first + wave->count; i++) {
        khora_step* step = &runtime->schedule.steps[i];
        if (!step->optional || is_blocked(mark_of(runtime, step->id))) {
            continue;
        }
        float without = khora_plan_span(sum, longest, threads);
        float with = khora_plan_span(sum + step->cost, fmaxf(longest, step->cost), threads);
        if (khora_plan_admits(step, with - without, left - without)) {
            sum += step->cost;
            longest = fmaxf(longest, step->cost);
        } else {
            block(runtime, step->id, KHORA_OUTCOME_SKIPPED_FOR_TIME);
        }
    }
}

static void run_wave(khora_runtime* runtime, khora_wave* wave, uintptr_t thread) {
    khora_dispatcher* dispatcher = &runtime->dispatcher;
    khora_schedule* schedule = &runtime->schedule;
    if (atomic_load_explicit(&dispatcher->troubled, memory_order_relaxed)) {
        skip_dependants(runtime, wave);
    }
    if (wave->has_optional && dispatcher->deadline != KHORA_FOREVER) {
        skip_late_optionals(runtime, wave);
    }
    if (wave->helpers == 0 || !share_wave(runtime, wave)) {
        khora_call* call = &dispatcher->call;
        call->context.phase = wave->phase;
        call->context.world = wave->exclusive ? runtime->desc.world : nullptr;
        call->context.services = wave->exclusive ? &runtime->overlay : &call->services_view;
        khora_cursor cursor = {wave, nullptr, wave->first, wave->first + wave->count};
        run_cursor(runtime, call, &dispatcher->inline_chunk, &cursor, thread);
    }
    for (int i = wave->first; wave->writes_deck && i < wave->first + wave->count; i++) {
        khora_store_empty(&schedule->steps[i].agent->shard, &runtime->deck);
    }
    if (wave->has_timed || dispatcher->samples) {
        khora_plan_wave(schedule, wave, runtime->desc.threads);
        dispatcher->plan_changed = true;
    }
}

KHORA_EVERY_FRAME void khora_dispatch_phase(khora_runtime* runtime, int position) {
    const khora_schedule* schedule = &runtime->schedule;
    uintptr_t thread = khora_thread_identity();
    int64_t began = khora_span_begin(&runtime->dispatcher.traced);
    for (int number = schedule->phase_waves[position]; number < schedule->phase_waves[position + 1]; number++) {
        run_wave(runtime, &schedule->waves[number], thread);
    }
    if (began != 0) {
        const char* name = khora_phase_name(runtime, runtime->phases.order[position]);
        khora_span_end(runtime->pool, began, KHORA_SPAN_PHASE, name, nullptr, 0);
    }
}

static void extract(khora_runtime* runtime, khora_agent_entry* agent) {
    khora_agent_record* record = &agent->record;
    khora_call call;
    khora_call_init(&call, runtime);
    khora_call_enter(&call, agent);
    call.context.bus = &runtime->bus;
    int64_t began = khora_span_begin(&runtime->dispatcher.traced);
    khora_result result = record->hooks.info.extract(record->hooks.info.state, &call.context, record->counters);
    khora_span_end(runtime->pool, began, KHORA_SPAN_AGENT, agent->name.text, "extract", 0);
    if (!settle(&call, agent, result)) {
        block(runtime, record->id, KHORA_OUTCOME_FAILED);
    }
    // One NaN would spoil all that GORNA has learnt.
    for (int counter = 0; counter < KHORA_MAX_COUNTERS; counter++) {
        float value = record->counters[counter];
        record->counters[counter] = isfinite(value) && value > 0 ? value : 0;
    }
}

KHORA_EVERY_FRAME void khora_dispatch_extract(khora_runtime* runtime) {
    int64_t began = runtime->schedule.extractor_count > 0 ? khora_span_begin(&runtime->dispatcher.traced) : 0;
    for (int i = 0; i < runtime->schedule.extractor_count; i++) {
        khora_agent_entry* agent = runtime->schedule.extractors[i];
        if (!is_blocked(mark_of(runtime, agent->record.id))) {
            extract(runtime, agent);
        }
    }
    khora_span_end(runtime->pool, began, KHORA_SPAN_PHASE, "Extract", nullptr, 0);
}

void khora_dispatcher_init(khora_runtime* runtime) {
    khora_dispatcher* dispatcher = &runtime->dispatcher;
    khora_call_init(&dispatcher->call, runtime);
    dispatcher->call.context.frame = &runtime->frame;
    enum { READINGS = 16 };
    dispatcher->clock_overhead = INT64_MAX;
    for (int attempt = 0; attempt < 8; attempt++) {
        int64_t first = khora_now(&runtime->desc.clock);
        int64_t last = first;
        for (int i = 0; i < READINGS; i++) {
            last = khora_now(&runtime->desc.clock);
        }
        int64_t each = (last - first) / READINGS;
        dispatcher->clock_overhead = each < dispatcher->clock_overhead ? each : dispatcher->clock_overhead;
    }
}

KHORA_EVERY_FRAME void khora_dispatch_warm_up(const khora_runtime* runtime) {
    const khora_schedule* schedule = &runtime->schedule;
    khora_prefetch(runtime->controller);
    khora_prefetch(runtime->roster.marks);
    khora_prefetch(schedule->first_marks);
    khora_prefetch(&runtime->host.context);
    khora_prefetch(runtime->phases.order);
    for (const char* line = (const char*)runtime; line < (const char*)&runtime->dispatcher.call.error;
         line += KHORA_CACHE_LINE) {
        khora_prefetch(line);
    }
    for (int i = 0; i < schedule->wave_count && i < WARMED_STEPS; i++) {
        khora_prefetch(&schedule->waves[i]);
    }
    for (int i = 0; i < schedule->step_count && i < WARMED_STEPS; i++) {
        khora_prefetch(schedule->steps[i].state);
    }
}

KHORA_EVERY_FRAME khora_result khora_dispatch_begin_frame(khora_runtime* runtime, khora_error* error) {
    khora_dispatcher* dispatcher = &runtime->dispatcher;
    khora_schedule* schedule = &runtime->schedule;
    dispatcher->frame_span = khora_span_begin(&dispatcher->traced);
    if (!schedule->is_current) {
        if (khora_schedule_build(runtime, error) != KHORA_OK) {
            return KHORA_ERROR_OUT_OF_MEMORY;
        }
        dispatcher->samples_due = 1 + SAMPLE_RUN; // The first run of anything is slow.
    }
    if (runtime->roster.place_count > 0) {
        memcpy(runtime->roster.marks, schedule->first_marks, runtime->roster.place_count * sizeof(khora_agent_mark));
    }
    dispatcher->samples = dispatcher->samples_due > 0 || runtime->timeline.time.frame % SAMPLE_PERIOD == 0;
    dispatcher->deadline = KHORA_FOREVER;
    atomic_store_explicit(&dispatcher->troubled, schedule->starts_troubled, memory_order_relaxed);
    return KHORA_OK;
}

KHORA_EVERY_FRAME void khora_dispatch_end_frame(khora_runtime* runtime, int64_t phases_time) {
    khora_dispatcher* dispatcher = &runtime->dispatcher;
    if (dispatcher->samples) {
        dispatcher->samples_due -= dispatcher->samples_due > 0;
        dispatcher->usual_time = phases_time;
    } else if (phases_time > 2 * dispatcher->usual_time + SURPRISE) {
        dispatcher->samples_due = SAMPLE_RUN;
    }
    if (dispatcher->sharing.was_asked) {
        khora_sharing_end_frame(&dispatcher->sharing);
    }
    if (dispatcher->plan_changed) {
        dispatcher->plan_changed = false;
        khora_plan_totals(&runtime->schedule, runtime->desc.threads);
    }
}
