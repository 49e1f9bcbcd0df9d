#include "tour.h"

#include "demo/demo.h"
#include "support/support.h"

#include <khora/telemetry.h>

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct tour {
    const script* play;
    lap* recorded;
    contest* rival; // Null while GORNA decides.
    const char* log_path;

    khora_engine* engine;
    khora_runtime* runtime;
    khora_demo* demo;
    khora_log_writer* log;
    _Atomic int64_t skipped;
    khora_agent_id ids[MOST_AGENTS];
    khora_strategy_report offered[MOST_AGENTS][KHORA_MAX_STRATEGIES];
    scoresheet sheet;
    bool cut_is_coming;
} tour;

static int64_t read_clock(void* context) {
    tour* trip = context;
    return khora_now(nullptr) + atomic_load(&trip->skipped);
}

// The wait for the next frame is no part of any measurement.
static void skip_to(void* context, int64_t time) {
    tour* trip = context;
    int64_t wait = time - read_clock(trip);
    atomic_fetch_add(&trip->skipped, wait > 0 ? wait : 0);
}

static const khora_strategy_report* find_offered(const tour* trip, int agent, const char* name) {
    const khora_strategy_report* found = trip->offered[agent];
    while (found < &trip->offered[agent][KHORA_MAX_STRATEGIES - 1] && strcmp(found->option.name, name) != 0) {
        found++;
    }
    return found;
}

static recorded_agent record_agent(const tour* trip, int agent, const khora_frame_record* frame) {
    const subsystem* listed = &trip->play->agents[agent];
    const khora_frame_agent* ran = frame->agents;
    while (ran < &frame->agents[frame->agent_count - 1] && strcmp(ran->name, listed->name) != 0) {
        ran++;
    }
    recorded_agent own = {.ms = {ran->cpu_ms, ran->gpu_ms}, .idle = ran->counter_count > 0};
    float quality = find_offered(trip, agent, ran->strategy)->option.quality;
    while (own.strategy < listed->count && listed->options[own.strategy].quality != quality) {
        own.strategy++;
    }
    bench_require(own.strategy < listed->count, "the engine's strategies must be those of the survey");
    for (int c = 0; c < ran->counter_count; c++) {
        own.counters[c] = ran->counters[c];
        own.idle &= ran->counters[c] == 0;
    }
    return own;
}

static void tell_rival(const tour* trip, int number) {
    const recorded_frame* frame = &trip->recorded->frames[number];
    frame_cost* cost = &trip->rival->costs[number % KEPT_FRAMES];
    memcpy(cost->total, frame->total, sizeof cost->total);
    merge_resources(trip->play, cost->total);
    for (int a = 0; a < trip->play->agent_count; a++) {
        memcpy(cost->agents[a], frame->agents[a].ms, sizeof cost->agents[a]);
        merge_resources(trip->play, cost->agents[a]);
    }
    trip->rival->newest[GPU] = number;
}

static void record_frame(tour* trip, int number, const khora_frame_record* frame) {
    recorded_frame* kept = &trip->recorded->frames[number];
    kept->ms = frame->ms;
    kept->total[CPU] = frame->cpu_ms;
    kept->total[GPU] = frame->gpu_ms;
    setting ran = {};
    agent_moment work[MOST_AGENTS] = {};
    for (int a = 0; a < trip->play->agent_count; a++) {
        kept->agents[a] = record_agent(trip, a, frame);
        ran.strategy[a] = (uint8_t)kept->agents[a].strategy;
        work[a].idle = kept->agents[a].idle;
    }
    kept->quality = score_frame(&trip->sheet, trip->play, ran, work, frame->ms > frame->target_ms);
    if (trip->rival != nullptr) {
        tell_rival(trip, number);
    }
}

// The engine's first frame compiles its pipelines, and is left out for everyone.
static void receive(void* state, const khora_record* record) {
    tour* trip = state;
    int number = (int)record->frame - 1;
    if (number < 0 || trip->recorded == nullptr) {
        return;
    }
    if (record->type == KHORA_RECORD_FRAME) {
        record_frame(trip, number, &record->as.frame);
    } else if (record->type == KHORA_RECORD_INPUT && strcmp(record->as.input.kind, "cut") == 0) {
        trip->cut_is_coming = true;
    } else if (record->type == KHORA_RECORD_INPUT && strcmp(record->as.input.kind, "choose") == 0) {
        trip->recorded->frames[number].cut = trip->cut_is_coming;
        trip->cut_is_coming = false;
    }
}

static khora_result observe(void* state, khora_runtime* runtime, khora_error* error) {
    tour* trip = state;
    if (trip->log_path != nullptr) {
        trip->log = khora_log_writer_open(runtime, trip->log_path, error);
        bench_require(trip->log != nullptr, error->message);
    }
    return khora_add_observer(runtime, (khora_observer){receive, trip}, error);
}

static void open_engine(tour* trip, const venue* place) {
    khora_engine_desc desc = {
        .width = place->width,
        .height = place->height,
        .headless = true,
        .runtime = {.target_fps = place->fps,
                    .gorna.adaptation = trip->rival != nullptr ? KHORA_ADAPT_MANUAL : KHORA_ADAPT_LEARNING,
                    .clock = {read_clock, skip_to, trip}},
        .before_agents = observe,
        .state = trip,
    };
    khora_demo_describe_engine(&desc);
    khora_error error;
    trip->engine = khora_engine_create(&desc, &error);
    trip->demo = trip->engine != nullptr ? khora_demo_create(trip->engine, &error) : nullptr;
    bench_require(trip->demo != nullptr, error.message);
    trip->runtime = khora_engine_runtime(trip->engine);
}

static void close_engine(tour* trip) {
    khora_engine_destroy(trip->engine);
    khora_demo_destroy(trip->demo);
    khora_error error;
    bench_require(khora_log_writer_close(trip->log, &error) == KHORA_OK, error.message);
}

// Finishes the open frame, and opens the next.
static void turn_frame(tour* trip, double seconds) {
    khora_error error;
    bench_require(khora_set_next_delta(trip->runtime, seconds, &error) == KHORA_OK &&
                      khora_engine_next_frame(trip->engine, &error) == KHORA_PENDING,
                  error.message);
}

static void run_frame(tour* trip) {
    turn_frame(trip, trip->play->budget_ms / 1000.0);
}

static void start_lap(tour* trip, const venue* place) {
    open_engine(trip, place);
    for (int a = 0; a < trip->play->agent_count; a++) {
        trip->ids[a] = khora_find_agent(trip->runtime, trip->play->agents[a].name);
        khora_read_strategies(trip->runtime, trip->ids[a], trip->offered[a], KHORA_MAX_STRATEGIES);
    }
    turn_frame(trip, 0);
    run_frame(trip);
}

static void end_lap(tour* trip) {
    close_engine(trip);
    bench_require(trip->sheet.frames == trip->play->frames, "every frame of the tour must be recorded");
    trip->recorded->result = trip->sheet.sum;
}

void drive_gorna(const venue* place, const script* play, const char* log, lap* recorded) {
    tour trip = {play, recorded, .log_path = log};
    start_lap(&trip, place);
    for (int frame = 0; frame < play->frames; frame++) {
        run_frame(&trip);
    }
    end_lap(&trip);
}

// A frame's record waits for its GPU time, but its CPU time is known at once.
static void tell_cpu_time(tour* trip, setting chosen) {
    frame_cost* cost = &trip->rival->costs[trip->rival->frame % KEPT_FRAMES];
    cost->total[CPU] = khora_read_gorna(trip->runtime).cpu_ms;
    for (int a = 0; a < trip->play->agent_count; a++) {
        khora_read_strategies(trip->runtime, trip->ids[a], trip->offered[a], KHORA_MAX_STRATEGIES);
        const char* name = trip->play->agents[a].options[chosen.strategy[a]].name;
        cost->agents[a][CPU] = find_offered(trip, a, name)->measured_cpu_ms;
    }
}

static void run_pinned_frame(contest* run, setting chosen) {
    tour* trip = run->state;
    for (int a = 0; a < trip->play->agent_count; a++) {
        const subsystem* agent = &trip->play->agents[a];
        khora_error error;
        if (run->frame == 0 || chosen.strategy[a] != run->running.strategy[a]) {
            bench_require(khora_pin(trip->runtime, agent->name, agent->options[chosen.strategy[a]].name, &error) ==
                              KHORA_OK,
                          error.message);
        }
    }
    run_frame(trip);
    if (run->newest[GPU] < run->frame) {
        tell_cpu_time(trip, chosen);
    }
    run->newest[CPU] = run->frame;
}

void drive_rival(const venue* place, const script* play, controller* rival, tuning tuned, lap* recorded) {
    tour trip = {play, recorded};
    contest run = {play, run_pinned_frame, &trip, .newest = {-1, -1}};
    trip.rival = &run;
    start_lap(&trip, place);
    rival(&run, tuned);
    end_lap(&trip);
}

static int by_quality_then_estimate(const void* left, const void* right) {
    const khora_strategy_option* a = &((const khora_strategy_report*)left)->option;
    const khora_strategy_option* b = &((const khora_strategy_report*)right)->option;
    int order = (a->quality > b->quality) - (a->quality < b->quality);
    return order != 0 ? order : (a->estimate > b->estimate) - (a->estimate < b->estimate);
}

static void list_agent(const khora_runtime* runtime, const khora_agent_report* agent, subsystem* listed) {
    *listed = (subsystem){.weight = agent->weight, .counter_count = KHORA_MAX_COUNTERS};
    memcpy(listed->name, agent->name, KHORA_NAME_SIZE);
    khora_schedule_entry entries[2 * MOST_AGENTS];
    int entry_count = khora_read_schedule(runtime, entries, KHORA_COUNT(entries));
    for (int i = 0; i < entry_count && i < KHORA_COUNT(entries); i++) {
        listed->steps |= entries[i].agent.index == agent->id.index && entries[i].phase == KHORA_PHASE_FIXED_STEP;
    }
    khora_strategy_report offered[KHORA_MAX_STRATEGIES];
    int count = khora_read_strategies(runtime, agent->id, offered, KHORA_COUNT(offered));
    qsort(offered, count, sizeof *offered, by_quality_then_estimate);
    for (int s = 0; s < count; s++) {
        if (s == 0 || offered[s].option.quality != offered[s - 1].option.quality) {
            bench_require(listed->count < MOST_STRATEGIES, "an agent has more than MOST_STRATEGIES");
            listed->options[listed->count++] = offered[s].option;
        }
    }
}

static void complete_venue(venue* place, const tour* trip) {
    bool is_software = khora_gorna_settings(trip->runtime).gpu == KHORA_GPU_SOFTWARE;
    if (place->width == 0) {
        place->width = is_software ? 640 : 3840;
        place->height = place->width / 16 * 9;
    }
    place->fps = round(1e6 / khora_read_gorna(trip->runtime).target_ms) / 1000;
    snprintf(place->adapter, sizeof place->adapter, "%s", khora_engine_adapter(trip->engine));
}

void inspect_engine(venue* place, script* play) {
    tour trip = {};
    open_engine(&trip, place);
    complete_venue(place, &trip);
    khora_gorna_desc settings = khora_gorna_settings(trip.runtime);
    play->frames = (int)(KHORA_DEMO_SECONDS * place->fps);
    play->budget_ms = (float)(1000 / place->fps);
    play->shares_cores = settings.gpu == KHORA_GPU_SOFTWARE;
    play->gpu_delay = play->shares_cores ? 1 : 2;
    play->first_quality = settings.first_quality;
    bench_require(play->frames > 0 && play->frames <= MOST_FRAMES, "--fps must be from 1 to 300");

    // The estimates follow the scene once the DCC has had a round, for which exporting the costs waits.
    khora_engine_resize(trip.engine, place->width, place->height);
    for (int frame = 0; frame < 3; frame++) {
        khora_error error;
        bench_require(khora_engine_advance(trip.engine, 0.05, &error) == KHORA_OK, error.message);
        khora_export_costs(trip.runtime, nullptr, 0);
    }
    khora_agent_report agents[MOST_AGENTS];
    int count = khora_read_agents(trip.runtime, agents, MOST_AGENTS);
    bench_require(count <= MOST_AGENTS, "the engine has more than MOST_AGENTS");
    for (int a = 0; a < count; a++) {
        if (agents[a].strategy_count > 1) {
            list_agent(trip.runtime, &agents[a], &play->agents[play->agent_count++]);
        }
    }
    close_engine(&trip);
}
