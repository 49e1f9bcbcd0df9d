// Agents: each owns one subsystem, negotiates its budget and dispatches its lanes.
#pragma once

#include <khora/lane.h>

KHORA_BEGIN_DECLARATIONS

#define KHORA_MAX_COUNTERS 8    ///< Work counters of one agent.
#define KHORA_MAX_STRATEGIES 64 ///< Strategies of one agent.

/// A part of the frame. Each is one bit, so that they combine with `|`; `khora_add_phase` makes more.
typedef uint32_t khora_phase;

enum {
    KHORA_PHASE_INIT = 1 << 0,
    KHORA_PHASE_OBSERVE = 1 << 1,
    KHORA_PHASE_TRANSFORM = 1 << 2,
    KHORA_PHASE_MUTATE = 1 << 3,
    KHORA_PHASE_OUTPUT = 1 << 4,
    KHORA_PHASE_FINALIZE = 1 << 5,

    /// Runs once for each fixed step that is due, ahead of extraction, under the budget of the frame before.
    KHORA_PHASE_FIXED_STEP = 1 << 6,
};

typedef enum khora_importance {
    KHORA_IMPORTANT,
    KHORA_CRITICAL, ///< Ordered first.
    KHORA_OPTIONAL, ///< Ordered last, and skipped when it would make the frame late. Never for gameplay.
} khora_importance;

typedef enum khora_dependency_kind {
    KHORA_DEPENDENCY_HARD,     ///< It runs first, and unless it completes, the dependant is skipped.
    KHORA_DEPENDENCY_SOFT,     ///< It runs first, if it runs.
    KHORA_DEPENDENCY_PARALLEL, ///< States that the two may overlap; neither orders nor skips.
} khora_dependency_kind;

typedef struct khora_dependency {
    const char* agent; ///< By name, so it may be registered later.
    khora_dependency_kind kind;
} khora_dependency;

/// When an agent runs. Within a phase the order is: dependencies, importance, priority, registration.
typedef struct khora_timing {
    khora_phase phases; ///< It runs once in each. Default: KHORA_PHASE_OUTPUT.
    khora_importance importance;
    float priority; ///< Higher runs earlier.
    const khora_dependency* dependencies;
    int dependency_count;
    const char* const* modes; ///< The engine modes in which it runs. Default: all.
    int mode_count;
} khora_timing;

typedef enum khora_access {
    KHORA_ACCESS_EXCLUSIVE,   ///< May change the world and the services, so it runs alone.
    KHORA_ACCESS_READS_WORLD, ///< Runs beside other readers and isolated agents.
    KHORA_ACCESS_ISOLATED,    ///< Reads the bus and the deck, and never sees the world.
} khora_access;

/// What the scheduler and GORNA need to know about any agent. Only `name` is required.
typedef struct khora_agent_info {
    const char* name;       ///< Its identity, unique in a runtime.
    void* state;            ///< Passed to its hooks on the frame. Borrowed.
    const char* state_type; ///< The name of the state's type, for `KHORA_AGENT_STATE`.
    khora_timing timing;
    khora_access access;
    const khora_slot_type* deck_writes; ///< Writing any other deck slot is an error.
    int deck_write_count;
    const char* const* counters; ///< The names of its work counters, such as "lights".
    int counter_count;
    float weight; ///< How much its quality counts beside that of other agents. Default 1.

    /// Once, when it is added. If this fails the agent is not added, and `on_shutdown` is not called.
    khora_result (*on_initialize)(void* state, khora_engine_context* context);

    /// Every frame, before strategies are chosen, one agent after another in phase order. It reads the world, puts
    /// views on the bus, and sets the counters to the work ahead: amounts to which time is roughly proportional.
    khora_result (*extract)(void* state, khora_engine_context* context, float* counters);

    /// Once, when it is removed or the runtime is destroyed, after its lanes have shut down.
    void (*on_shutdown)(void* state);
} khora_agent_info;

/// What the DCC asks of an agent.
typedef struct khora_request {
    float target_ms; ///< For the whole frame.
    float weight;
    float min_quality;
    float max_quality;
    uint64_t memory_limit; ///< In bytes; 0 is no limit.
    uint64_t gpu_memory_limit;
} khora_request;

typedef struct khora_strategy_option {
    char name[KHORA_NAME_SIZE];
    float quality;      ///< From 0 to 1.
    float estimate;     ///< Cost relative to the agent's other strategies, from 0 to 1.
    float estimated_ms; ///< Optional: a first guess at its time.
    uint64_t memory;    ///< In bytes.
    uint64_t gpu_memory;
    bool unavailable; ///< Not to be chosen for now.
} khora_strategy_option;

/// The agent's answer; it starts zeroed. A strategy keeps its index from one answer to the next.
typedef struct khora_response {
    int option_count;
    khora_strategy_option options[KHORA_MAX_STRATEGIES];
} khora_response;

typedef struct khora_budget {
    int strategy; ///< An index into the agent's answer.
    float time_limit_ms;
    uint64_t memory_limit; ///< In bytes; 0 is no limit.
    uint64_t gpu_memory_limit;
} khora_budget;

/// An agent's account of itself; it starts as healthy.
typedef struct khora_status {
    float health; ///< From 0 (failing) to 1.
    int strategy;
    bool stalled;
    char message[128];
} khora_status;

/// A hand-written agent. Only `info.name` and `execute` are required; without `negotiate` it has no strategies.
typedef struct khora_agent {
    khora_agent_info info;

    /// Dispatches lanes, once in each of its phases. An error is logged, and skips its hard dependants.
    khora_result (*execute)(void* state, khora_engine_context* context);

    /// On the frame thread before the agent runs, whenever its budget has changed.
    void (*apply_budget)(void* state, const khora_budget* budget);

    /// Copies whatever the next two hooks need into `published`. On the frame thread, about 20 times a second.
    void (*publish)(void* state, const khora_engine_context* context, void* published);
    size_t published_size;

    /// These two run on the DCC thread and see only the published copy, so an agent needs no lock. The first
    /// `negotiate` runs while the agent is being added, so that its first frame has a budget.
    void (*negotiate)(const void* published, const khora_request* request, khora_response* response);
    void (*report_status)(const void* published, khora_status* status);
} khora_agent;

/// An agent made from a list of lanes. It negotiates, selects and falls back by itself.
typedef struct khora_stock_agent {
    khora_agent_info info;
    const khora_lane* lanes; ///< Alternatives: one runs each frame. A lane without a state gets the agent's.
    int lane_count;
    const khora_lane* overlays; ///< These run after it, each once `khora_enable_overlay` has turned it on.
    int overlay_count;
} khora_stock_agent;

// Unless stated otherwise, the functions below are for the frame thread, between frames.

/// Registers and initialises an agent. Zero on failure: a duplicate name or a dependency cycle is refused by name,
/// more slot types than `max_slot_types` are KHORA_ERROR_LIMIT, and an error of `on_initialize` is passed on.
KHORA_API khora_agent_id khora_add_agent(khora_runtime* runtime, const khora_agent* agent, khora_error* error);

/// As `khora_add_agent`. A lane that fails to initialise is logged and left out, unless none would remain.
KHORA_API khora_agent_id khora_add_stock_agent(khora_runtime* runtime, const khora_stock_agent* agent,
                                               khora_error* error);

/// Shuts the agent down, after its jobs. None of its hooks runs once this returns, so its library may be unloaded.
/// `on_initialize` and `on_shutdown` may add and remove other agents, but not their own.
KHORA_API khora_result khora_remove_agent(khora_runtime* runtime, khora_agent_id agent, khora_error* error);

/// The agent of that name, or zero. Also from any hook.
KHORA_API khora_agent_id khora_find_agent(const khora_runtime* runtime, const char* name);

/// The agent's name, which the runtime owns, or null if the id is not valid. Also from any hook.
KHORA_API const char* khora_agent_name(const khora_runtime* runtime, khora_agent_id agent);

/// The agent's state if its `state_type` is `type`, and otherwise null. Also from any hook.
KHORA_API void* khora_agent_state(const khora_runtime* runtime, khora_agent_id agent, const char* type);

#define KHORA_AGENT_STATE(runtime, agent, T) ((T*)khora_agent_state(runtime, agent, #T))

/// Sets a work counter from outside, in place of `extract`; it keeps its value. Also during a frame, up to extraction.
KHORA_API khora_result khora_set_counter(khora_runtime* runtime, khora_agent_id agent, int counter, float value,
                                         khora_error* error);

/// Turns one of a stock agent's overlays on or off. Also from a runtime hook.
KHORA_API khora_result khora_enable_overlay(khora_runtime* runtime, khora_agent_id agent, const char* overlay,
                                            bool enabled, khora_error* error);

/// From `execute`: says that the agent ran another strategy than its budget's, so the time is charged to that one.
KHORA_API void khora_report_strategy(const khora_engine_context* context, int strategy);

/// From `execute`: says that the agent's strategy also keeps a thread outside the frame busy for this share of the
/// time, as an audio mix does. Spread over the pool, that is added to the agent's cost until the next such call.
KHORA_API void khora_report_thread_load(const khora_engine_context* context, float share);

KHORA_END_DECLARATIONS
