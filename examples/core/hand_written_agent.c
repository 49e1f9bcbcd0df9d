// An agent with every hook written by hand. It blurs a signal exactly while there is time, and roughly while there is
// not. The signal grows tenfold for a while, and the program prints each of GORNA's decisions.
#include <khora/core.h>

#include <stdio.h>

enum { SHORT_SIGNAL = 20000, LONG_SIGNAL = 10 * SHORT_SIGNAL, RADIUS = 100 };
enum { EXACT, ROUGH, STRATEGY_COUNT };

// The host's input, on the bus.
typedef struct samples {
    const float* values;
    int count;
} samples;
KHORA_SLOT(samples)

// The agent's output, on the deck.
typedef struct peak {
    float value;
} peak;
KHORA_SLOT(peak)

typedef struct blur_agent {
    khora_lane_instance* lanes[STRATEGY_COUNT];
    int strategy;
    bool failed;
} blur_agent;

// All that the DCC thread ever sees of the agent.
typedef struct blur_summary {
    float estimates[STRATEGY_COUNT];
    int strategy;
    bool failed;
} blur_summary;

static khora_result blur(khora_lane_context* context, int stride) {
    const samples* input = samples_get(context->slots);
    if (input == nullptr) {
        return KHORA_ERROR_MISSING_DATA;
    }
    peak highest = {};
    for (int centre = RADIUS; centre < input->count - RADIUS; centre++) {
        float sum = 0;
        for (int offset = -RADIUS; offset < RADIUS; offset += stride) {
            sum += input->values[centre + offset];
        }
        float mean = sum * (float)stride / (2 * RADIUS);
        highest.value = mean > highest.value ? mean : highest.value;
    }
    peak_put(context->engine->deck, &highest);
    return KHORA_OK;
}

static khora_result blur_exactly(void*, khora_lane_context* context) {
    return blur(context, 1);
}

static khora_result blur_roughly(void*, khora_lane_context* context) {
    return blur(context, 10);
}

static float estimate_rough(const void*, const khora_lane_context*) {
    return 0.1f;
}

static khora_result on_initialize(void* state, khora_engine_context* context) {
    static const khora_lane lanes[STRATEGY_COUNT] = {
        [EXACT] = {.name = "Exact", .execute = blur_exactly},
        [ROUGH] = {.name = "Rough", .execute = blur_roughly, .estimate_cost = estimate_rough},
    };
    blur_agent* agent = state;
    for (int i = 0; i < STRATEGY_COUNT; i++) {
        agent->lanes[i] = khora_add_lane(context, &lanes[i]);
        if (agent->lanes[i] == nullptr) {
            return context->error->code;
        }
    }
    return KHORA_OK;
}

// Told the size of the work before the frame runs, GORNA can switch without missing one.
static khora_result extract(void*, khora_engine_context* context, float* counters) {
    const samples* input = samples_get(context->bus);
    counters[0] = input != nullptr ? (float)input->count : 0;
    return KHORA_OK;
}

static void apply_budget(void* state, const khora_budget* budget) {
    ((blur_agent*)state)->strategy = budget->strategy;
}

static khora_result execute(void* state, khora_engine_context* context) {
    blur_agent* agent = state;
    const samples* input = samples_get(context->bus);
    if (input != nullptr) {
        samples_put(context->lane_inputs, input);
    }
    khora_result result = khora_run_lane(context, agent->lanes[agent->strategy], 0);
    agent->failed = result != KHORA_OK;
    return result;
}

static void publish(void* state, const khora_engine_context* context, void* published) {
    const blur_agent* agent = state;
    blur_summary* summary = published;
    *summary = (blur_summary){.strategy = agent->strategy, .failed = agent->failed};
    for (int i = 0; i < STRATEGY_COUNT; i++) {
        summary->estimates[i] = khora_lane_estimate(context, agent->lanes[i], 0);
    }
}

static void negotiate(const void* published, const khora_request*, khora_response* response) {
    const blur_summary* summary = published;
    response->option_count = STRATEGY_COUNT;
    response->options[EXACT] = (khora_strategy_option){"Exact", .quality = 1, .estimate = summary->estimates[EXACT]};
    response->options[ROUGH] = (khora_strategy_option){"Rough", .quality = 0.5f, .estimate = summary->estimates[ROUGH]};
}

static void report_status(const void* published, khora_status* status) {
    const blur_summary* summary = published;
    status->strategy = summary->strategy;
    status->health = summary->failed ? 0 : 1;
}

static void print_decision(void*, const khora_record* record) {
    if (record->type == KHORA_RECORD_DECISION) {
        const khora_decision_record* decision = &record->as.decision;
        printf("frame %d: %s -> %s (%s)\n", (int)record->frame, decision->from, decision->to, decision->reason);
    }
}

static khora_result feed(void* state, khora_engine_context* context) {
    bool is_long = context->time->frame / 90 == 1;
    samples_put(context->bus, &(samples){state, is_long ? LONG_SIGNAL : SHORT_SIGNAL});
    return KHORA_OK;
}

static khora_result run(khora_runtime* runtime, blur_agent* state, float* signal, khora_error* error) {
    khora_slot_type writes = peak_slot();
    khora_agent agent = {
        .info = {.name = "blur",
                 .state = state,
                 .access = KHORA_ACCESS_ISOLATED,
                 .deck_writes = &writes,
                 .deck_write_count = 1,
                 .counters = (const char*[]){"samples"},
                 .counter_count = 1,
                 .on_initialize = on_initialize,
                 .extract = extract},
        .execute = execute,
        .apply_budget = apply_budget,
        .publish = publish,
        .published_size = sizeof(blur_summary),
        .negotiate = negotiate,
        .report_status = report_status,
    };
    if (khora_add_observer(runtime, (khora_observer){.receive = print_decision}, error) != KHORA_OK ||
        khora_add_hook(runtime, &(khora_hook){KHORA_HOOK_UPDATE, .run = feed, .state = signal}, error) != KHORA_OK ||
        khora_add_agent(runtime, &agent, error).generation == 0) {
        return error->code;
    }
    khora_result result = KHORA_OK;
    for (int frame = 0; frame < 270 && result == KHORA_OK; frame++) {
        result = khora_runtime_frame(runtime, error);
    }
    const peak* found = peak_get(khora_runtime_context(runtime)->deck);
    printf("the blurred signal peaks at %.3f\n", found != nullptr ? (double)found->value : 0.0);
    return result;
}

int main() {
    static float signal[LONG_SIGNAL];
    khora_random random = {1};
    for (int i = 0; i < LONG_SIGNAL; i++) {
        signal[i] = khora_random_between(&random, 0, 1);
    }
    blur_agent state = {};
    khora_error error;
    khora_runtime* runtime = khora_runtime_create(nullptr, &error);
    bool failed = runtime == nullptr || run(runtime, &state, signal, &error) != KHORA_OK;
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    }
    khora_runtime_destroy(runtime);
    return failed;
}
