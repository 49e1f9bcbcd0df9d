// The stock agent: negotiation, selection and fallback for a list of lanes.
#include "base/bits.h"
#include "frame/lane_instance.h"
#include "frame/scheduler.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_BACK_OFF = 8, MOST_DOUBLINGS = 7 }; // Frames.

typedef struct strategy {
    khora_lane_instance* lane;
    int level;
    int failures; // In a row.
    uint64_t retry_frame;
    bool enabled; // For an overlay.
} strategy;

typedef struct stock_agent {
    // The budget's strategy, for as long as there is nothing to decide: no failure, no overlay and no job.
    khora_lane_instance* steady_lane;
    int steady_level;

    int budgeted;
    int current; // Differs from `budgeted` after a failure, and while a job finishes.
    int strategy_count;
    int overlay_count;
    int enabled_overlays;
    strategy* strategies;
    strategy* overlays;
    khora_lane_run* runs;
    khora_strategy_option* options;
    uint64_t failures;
    bool stalled; // No lane ran to its end in the latest frame.
    khora_agent_info user;
    const khora_stock_agent* description; // While it is being added.
    int untried_lanes;
    bool user_is_initialized;
    khora_allocator allocator;
    char last_failure[sizeof((khora_status){}.message)];
} stock_agent;

typedef struct published_state {
    khora_status status;
    int option_count;
    khora_strategy_option options[];
} published_state;

static bool is_available(const strategy* candidate, const khora_engine_context* context) {
    return context->time->frame >= candidate->retry_frame;
}

// The best-looking available strategy that is cheaper than the given one; failing that the cheapest; failing that -1.
static int find_fallback(const stock_agent* stock, const khora_engine_context* context, int from) {
    const khora_strategy_option* options = stock->options;
    int best = -1;
    int cheapest = -1;
    for (int i = 0; i < stock->strategy_count; i++) {
        if (!is_available(&stock->strategies[i], context)) {
            continue;
        }
        if (options[i].estimate <= options[from].estimate && (best < 0 || options[i].quality > options[best].quality)) {
            best = i;
        }
        if (cheapest < 0 || options[i].estimate < options[cheapest].estimate) {
            cheapest = i;
        }
    }
    return best >= 0 ? best : cheapest;
}

// One failure may be the level's, such as too little memory. A second in the same lane rests all its levels.
static void note_failure(stock_agent* stock, const khora_engine_context* context, strategy* failed) {
    int lane_failures = ++failed->failures;
    for (int i = 0; i < stock->strategy_count; i++) {
        const strategy* other = &stock->strategies[i];
        lane_failures += other != failed && other->lane == failed->lane ? other->failures : 0;
    }
    int doublings = failed->failures - 1 < MOST_DOUBLINGS ? failed->failures - 1 : MOST_DOUBLINGS;
    failed->retry_frame = context->time->frame + ((uint64_t)FIRST_BACK_OFF << doublings);
    for (int i = 0; i < stock->strategy_count && lane_failures > failed->failures; i++) {
        strategy* other = &stock->strategies[i];
        if (other->lane == failed->lane && other->retry_frame < failed->retry_frame) {
            other->retry_frame = failed->retry_frame;
        }
    }
    snprintf(stock->last_failure, sizeof stock->last_failure, "%.127s", context->error->message);
}

// A failure that the agent gets over is logged here; one that it does not is logged by the scheduler.
static void log_recovery(stock_agent* stock, const khora_engine_context* context, const char* remedy) {
    if (khora_is_power_of_two(++stock->failures)) {
        khora_log(context->logger, KHORA_LOG_WARNING, "agent %s: %s; going on with %s", stock->user.name,
                  context->error->message, remedy);
    }
}

static int select_strategy(const stock_agent* stock, const khora_engine_context* context) {
    if (stock->strategies[stock->current].lane->stage == KHORA_LANE_EXECUTING) {
        return stock->current;
    }
    if (is_available(&stock->strategies[stock->budgeted], context)) {
        return stock->budgeted;
    }
    // With nothing to fall back on, trying is better than doing nothing.
    int fallback = find_fallback(stock, context, stock->budgeted);
    return fallback >= 0 ? fallback : stock->budgeted;
}

static khora_result fall_back(stock_agent* stock, const khora_engine_context* context, khora_result result) {
    while (khora_is_failure(result)) {
        strategy* failed = &stock->strategies[stock->current];
        note_failure(stock, context, failed);
        int next = failed->lane->has_effects ? -1 : find_fallback(stock, context, stock->current);
        if (next < 0) {
            return result;
        }
        log_recovery(stock, context, stock->options[next].name);
        stock->current = next;
        result = khora_run_lane(context, stock->strategies[next].lane, stock->strategies[next].level);
    }
    if (result == KHORA_OK) {
        stock->strategies[stock->current].failures = 0;
    }
    return KHORA_OK;
}

static void finish_overlays(stock_agent* stock, const khora_engine_context* agent_context, int run_count) {
    khora_error error;
    khora_engine_context context = *agent_context;
    context.error = &error;
    strategy* overlay = stock->overlays;
    for (int i = 1; i < run_count; i++) {
        while (overlay->lane != stock->runs[i].lane) {
            overlay++;
        }
        khora_result result = khora_finish_lane(&context, &stock->runs[i]);
        if (khora_is_failure(result)) {
            note_failure(stock, &context, overlay);
            log_recovery(stock, &context, "the other lanes");
        } else if (result == KHORA_OK) {
            overlay->failures = 0;
        }
    }
}

// Fills the runs after the first, and returns how many there are in all.
static int list_overlays(stock_agent* stock, const khora_engine_context* context) {
    int count = 1;
    for (int i = 0; i < stock->overlay_count; i++) {
        const strategy* overlay = &stock->overlays[i];
        if ((overlay->enabled && is_available(overlay, context)) || overlay->lane->stage == KHORA_LANE_EXECUTING) {
            stock->runs[count++] = (khora_lane_run){.lane = overlay->lane};
        }
    }
    return count;
}

static khora_result run_with_overlays(stock_agent* stock, const khora_engine_context* context, int run_count) {
    const strategy* chosen = &stock->strategies[stock->current];
    stock->runs[0] = (khora_lane_run){.lane = chosen->lane, .level = chosen->level};
    khora_result result = khora_prepare_lanes(context, stock->runs, run_count);
    if (result == KHORA_OK) {
        result = fall_back(stock, context, khora_finish_lane(context, &stock->runs[0]));
        finish_overlays(stock, context, run_count);
    }
    return result;
}

static khora_result conclude(stock_agent* stock, const khora_engine_context* context, khora_result result) {
    stock->stalled = result != KHORA_OK;
    if (stock->current != stock->budgeted) {
        khora_report_strategy(context, stock->current);
    }
    return result;
}

static khora_result select_and_run(stock_agent* stock, const khora_engine_context* context) {
    stock->current = select_strategy(stock, context);
    const strategy* chosen = &stock->strategies[stock->current];
    int run_count = list_overlays(stock, context);
    if (run_count > 1) {
        return conclude(stock, context, run_with_overlays(stock, context, run_count));
    }
    khora_result result = fall_back(stock, context, khora_run_lane(context, chosen->lane, chosen->level));
    if (stock->current == stock->budgeted && chosen->failures == 0 && stock->enabled_overlays == 0 &&
        !chosen->lane->lane.runs_as_job) {
        stock->steady_lane = chosen->lane;
        stock->steady_level = chosen->level;
    }
    return conclude(stock, context, result);
}

static khora_result execute(void* state, khora_engine_context* context) {
    stock_agent* stock = state;
    if (stock->steady_lane == nullptr) {
        return select_and_run(stock, context);
    }
    khora_result result = khora_run_lane(context, stock->steady_lane, stock->steady_level);
    if (result == KHORA_OK) {
        return KHORA_OK;
    }
    stock->steady_lane = nullptr;
    return conclude(stock, context, fall_back(stock, context, result));
}

static khora_result extract(void* state, khora_engine_context* context, float* counters) {
    const stock_agent* stock = state;
    return stock->user.extract(stock->user.state, context, counters);
}

static void apply_budget(void* state, const khora_budget* budget) {
    stock_agent* stock = state;
    if (budget->strategy >= 0 && budget->strategy < stock->strategy_count) {
        stock->budgeted = budget->strategy;
        stock->steady_lane = nullptr;
    }
}

static void publish(void* state, const khora_engine_context* context, void* destination) {
    stock_agent* stock = state;
    int available = 0;
    for (int i = 0; i < stock->strategy_count; i++) {
        available += is_available(&stock->strategies[i], context);
    }
    for (int i = 0; i < stock->strategy_count; i++) {
        const strategy* option = &stock->strategies[i];
        stock->options[i].estimate = khora_lane_estimate(context, option->lane, option->level);
        stock->options[i].unavailable = available > 0 && !is_available(option, context);
    }
    published_state* published = destination;
    published->status = (khora_status){
        .health = (float)available / (float)stock->strategy_count,
        .strategy = stock->current,
        .stalled = stock->stalled && available == 0,
    };
    if (available < stock->strategy_count) {
        memcpy(published->status.message, stock->last_failure, sizeof stock->last_failure);
    }
    published->option_count = stock->strategy_count;
    memcpy(published->options, stock->options, (size_t)stock->strategy_count * sizeof *stock->options);
}

static void negotiate(const void* source, const khora_request* request, khora_response* response) {
    (void)request; // GORNA applies the limits to whatever is offered.
    const published_state* published = source;
    response->option_count = published->option_count;
    memcpy(response->options, published->options, (size_t)published->option_count * sizeof *published->options);
}

static void report_status(const void* source, khora_status* status) {
    *status = ((const published_state*)source)->status;
}

static khora_result offer_levels(stock_agent* stock, khora_lane_instance* lane, khora_error* error) {
    for (int level = 0; level < lane->lane.level_count; level++) {
        const khora_level* setting = &lane->levels[level];
        khora_strategy_option* option = &stock->options[stock->strategy_count];
        *option = (khora_strategy_option){.quality = lane->lane.quality * setting->quality,
                                          .memory = setting->memory,
                                          .gpu_memory = setting->gpu_memory};
        int length = snprintf(option->name, sizeof option->name, "%s%s%s", lane->name.text, lane->has_levels ? "@" : "",
                              lane->has_levels ? setting->name : "");
        if (length >= KHORA_NAME_SIZE) {
            return khora_fail(error, KHORA_ERROR_LIMIT, "the name of a strategy has at most %d bytes: %s@%s",
                              KHORA_NAME_SIZE - 1, lane->name.text, setting->name);
        }
        stock->strategies[stock->strategy_count++] = (strategy){.lane = lane, .level = level};
    }
    return KHORA_OK;
}

// A lane may be unable to run on this machine. A mistake in its description, or lack of memory, fails the agent.
static khora_result add_lane(stock_agent* stock, khora_engine_context* context, khora_lane lane, bool is_overlay) {
    lane.state = lane.state != nullptr ? lane.state : stock->user.state;
    khora_lane_instance* instance = khora_add_lane(context, &lane);
    if (instance == nullptr) {
        khora_result cause = context->error->code;
        bool is_last_hope = !is_overlay && stock->strategy_count == 0 && --stock->untried_lanes == 0;
        if (cause == KHORA_ERROR_MISUSE || cause == KHORA_ERROR_OUT_OF_MEMORY || is_last_hope) {
            return cause;
        }
        khora_log(context->logger, KHORA_LOG_WARNING, "agent %s leaves a lane out: %s", stock->user.name,
                  context->error->message);
        return KHORA_OK;
    }
    for (const khora_lane_instance* other = instance->next; other != nullptr; other = other->next) {
        if (strcmp(other->name.text, lane.name) == 0) {
            return khora_fail(context->error, KHORA_ERROR_MISUSE, "it has two lanes named %s", lane.name);
        }
    }
    if (is_overlay) {
        stock->overlays[stock->overlay_count++] = (strategy){.lane = instance};
        return KHORA_OK;
    }
    return offer_levels(stock, instance, context->error);
}

static khora_result on_initialize(void* state, khora_engine_context* context) {
    stock_agent* stock = state;
    const khora_stock_agent* description = stock->description;
    khora_agent_entry* agent = khora_roster_get(&context->runtime->roster, context->agent);
    agent->user_state = stock->user.state;
    stock->user.name = agent->name.text;
    khora_result result =
        stock->user.on_initialize != nullptr ? stock->user.on_initialize(stock->user.state, context) : KHORA_OK;
    stock->user_is_initialized = !khora_is_failure(result);
    for (int i = 0; i < description->lane_count && !khora_is_failure(result); i++) {
        result = add_lane(stock, context, description->lanes[i], false);
    }
    for (int i = 0; i < description->overlay_count && !khora_is_failure(result); i++) {
        result = add_lane(stock, context, description->overlays[i], true);
    }
    agent->has_choices = stock->strategy_count > 1;
    return result;
}

static void destroy_stock(stock_agent* stock) {
    if (stock->user_is_initialized && stock->user.on_shutdown != nullptr) {
        stock->user.on_shutdown(stock->user.state);
    }
    khora_allocator allocator = stock->allocator;
    khora_release(&allocator, stock->strategies);
    khora_release(&allocator, stock->runs);
    khora_release(&allocator, stock->options);
    khora_release(&allocator, stock);
}

// While the agent is being added, `khora_add_stock_agent` cleans up, since this hook follows only some failures.
static void on_shutdown(void* state) {
    stock_agent* stock = state;
    if (stock->description == nullptr) {
        destroy_stock(stock);
    }
}

// Zero if the lists are not valid.
static size_t count_strategies(const khora_stock_agent* agent) {
    if (agent->lanes == nullptr || agent->overlay_count < 0 ||
        (agent->overlay_count > 0 && agent->overlays == nullptr)) {
        return 0;
    }
    size_t count = 0;
    for (int i = 0; i < agent->lane_count; i++) {
        count += agent->lanes[i].level_count > 0 ? (size_t)agent->lanes[i].level_count : 1;
    }
    return count <= KHORA_MAX_STRATEGIES ? count : 0;
}

static stock_agent* create_stock(const khora_allocator* allocator, const khora_stock_agent* agent, size_t strategies) {
    stock_agent* stock = khora_allocate(allocator, 1, sizeof *stock);
    if (stock == nullptr) {
        return nullptr;
    }
    size_t overlays = (size_t)agent->overlay_count;
    *stock = (stock_agent){
        .user = agent->info, .description = agent, .untried_lanes = agent->lane_count, .allocator = *allocator};
    stock->strategies = khora_allocate(allocator, strategies + overlays, sizeof *stock->strategies);
    stock->runs = khora_allocate(allocator, 1 + overlays, sizeof *stock->runs);
    stock->options = khora_allocate(allocator, strategies, sizeof *stock->options);
    if (stock->strategies == nullptr || stock->runs == nullptr || stock->options == nullptr) {
        destroy_stock(stock);
        return nullptr;
    }
    stock->overlays = stock->strategies + strategies;
    return stock;
}

khora_agent_id khora_add_stock_agent(khora_runtime* runtime, const khora_stock_agent* agent, khora_error* error) {
    const char* name = agent->info.name != nullptr ? agent->info.name : "without a name";
    size_t strategies = count_strategies(agent);
    if (strategies == 0) {
        khora_fail(error, KHORA_ERROR_MISUSE,
                   "cannot add agent %.200s: it needs `lanes` and a `lane_count`, with 1 to %d strategies in all", name,
                   KHORA_MAX_STRATEGIES);
        return (khora_agent_id){};
    }
    stock_agent* stock = create_stock(&runtime->desc.allocator, agent, strategies);
    if (stock == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "cannot add agent %.200s: out of memory", name);
        return (khora_agent_id){};
    }
    khora_agent hooks = {
        .info = agent->info,
        .execute = execute,
        .apply_budget = apply_budget,
        .publish = publish,
        .published_size = sizeof(published_state) + strategies * sizeof(khora_strategy_option),
        .negotiate = negotiate,
        .report_status = report_status,
    };
    hooks.info.state = stock;
    hooks.info.on_initialize = on_initialize;
    hooks.info.extract = agent->info.extract != nullptr ? extract : nullptr;
    hooks.info.on_shutdown = on_shutdown;
    khora_agent_id id = khora_add_agent(runtime, &hooks, error);
    stock->description = nullptr;
    if (id.generation == 0) {
        destroy_stock(stock);
    }
    return id;
}

khora_result khora_enable_overlay(khora_runtime* runtime, khora_agent_id agent, const char* overlay, bool enabled,
                                  khora_error* error) {
    const khora_agent_entry* entry = khora_require_agent(runtime, agent, __func__, error);
    if (entry == nullptr) {
        return KHORA_ERROR_MISUSE;
    }
    stock_agent* stock = entry->record.hooks.execute == execute ? entry->record.hooks.info.state : nullptr;
    for (int i = 0; stock != nullptr && overlay != nullptr && i < stock->overlay_count; i++) {
        if (strcmp(stock->overlays[i].lane->name.text, overlay) == 0) {
            stock->enabled_overlays += (int)enabled - (int)stock->overlays[i].enabled;
            stock->overlays[i].enabled = enabled;
            stock->steady_lane = nullptr;
            return KHORA_OK;
        }
    }
    return khora_fail(error, KHORA_ERROR_MISUSE, "agent %s has no overlay named %s", entry->name.text,
                      overlay != nullptr ? overlay : "NULL");
}
