// GORNA: the controller that picks, for each frame, the best-looking strategies that fit.
//
// Unless stated otherwise, the functions in this header are for the frame thread, between frames or in a runtime
// hook. A change takes effect at the next choice of strategies. A wrong name or number is KHORA_ERROR_MISUSE.
#pragma once

#include <khora/agent.h>

KHORA_BEGIN_DECLARATIONS

/// A strategy of less quality than this is a last resort. It is taken when frames would be late without it, and not
/// merely to keep the whole margin.
#define KHORA_LAST_RESORT 0.15f

typedef enum khora_quality_mode {
    KHORA_QUALITY_AUTO,
    KHORA_QUALITY_MAX, ///< The best strategies, with all adaptation off.
    KHORA_QUALITY_MIN, ///< The lowest strategies, with all adaptation off.
} khora_quality_mode;

/// How KHORA_QUALITY_AUTO behaves.
typedef enum khora_adaptation {
    KHORA_ADAPT_LEARNING, ///< Also tries, briefly, strategies that may be cheaper than they are thought to be.
    KHORA_ADAPT_STABLE,   ///< Drops as fast, but tries nothing and rises late: the fewest visible changes.
    KHORA_ADAPT_MANUAL,   ///< Measures and predicts, but only pins and bounds change a strategy.
} khora_adaptation;

typedef enum khora_gpu_kind {
    KHORA_GPU_NONE,     ///< No GPU times are reported. Long waits (`khora_report_wait`) stand in for them.
    KHORA_GPU_HARDWARE, ///< It works beside the CPU.
    KHORA_GPU_SOFTWARE, ///< It runs on the CPU's cores, so the two are one resource.
} khora_gpu_kind;

/// What may be changed while running.
typedef struct khora_gorna_desc {
    khora_quality_mode quality;
    khora_adaptation adaptation;
    khora_gpu_kind gpu;
    /// The share of frames that noise may make late, below 0.5. Default 0.001. From 0.01 on, learning may also try a
    /// strategy for two frames that it cannot be sure will fit.
    float tolerated_misses;
    /// Where an agent starts while nothing is known of its costs. From 0, the default, it climbs within about half a
    /// second and misses no frame; a higher start looks better at once, and may miss the first few.
    float first_quality;

    uint64_t memory_limit; ///< Bytes for all agents' strategies together; 0 is no limit.
    uint64_t gpu_memory_limit;

    /// The display's refresh rate when presenting waits for it; 0 without vsync. Frames are then paced to whole
    /// refreshes, and a target above this rate is lowered to it.
    float vsync_hz;
} khora_gorna_desc;

/// The current settings, with their defaults filled in.
KHORA_API khora_gorna_desc khora_gorna_settings(const khora_runtime* runtime);

/// Replaces the settings.
KHORA_API khora_result khora_configure_gorna(khora_runtime* runtime, const khora_gorna_desc* desc, khora_error* error);

/// Sets the frame rate to hold: any positive number.
KHORA_API khora_result khora_set_target_fps(khora_runtime* runtime, double fps, khora_error* error);

/// Holds an agent to "Lane", which leaves the level free, or to "Lane@level". Null lets go. A pin overrides the
/// agent's bounds and the quality mode. The error for an unknown name lists the known ones.
KHORA_API khora_result khora_pin(khora_runtime* runtime, const char* agent, const char* strategy, khora_error* error);

/// Keeps an agent's quality from `min_quality` to `max_quality`; 0 and 1 let go. Fails if no strategy lies between.
KHORA_API khora_result khora_bound(khora_runtime* runtime, const char* agent, float min_quality, float max_quality,
                                   khora_error* error);

/// Sets how much an agent's quality counts beside that of others: any positive number.
KHORA_API khora_result khora_set_weight(khora_runtime* runtime, const char* agent, float weight, khora_error* error);

/// Says that the next frame to be chosen shows another view. Its counters are then believed at once, and quality
/// may rise at once, since a switch cannot be seen at a cut. A large jump in the counters has the same effect.
KHORA_API void khora_announce_cut(khora_runtime* runtime);

/// Says that an agent's work is about to be multiplied by `factor` in a way that its counters will not show.
KHORA_API khora_result khora_announce_spawn(khora_runtime* runtime, const char* agent, float factor,
                                            khora_error* error);

typedef struct khora_gpu_time {
    khora_agent_id agent;
    float ms;
} khora_gpu_time;

/// Reports the GPU's time for an earlier frame, in all and by agent: once for each frame, in order, and at most 15
/// frames late. Frames may be left out. With no `times`, the total is shared among the agents by their estimates.
KHORA_API void khora_report_gpu_times(khora_runtime* runtime, uint64_t frame, float total_ms,
                                      const khora_gpu_time* times, int count);

/// The machine's condition. Zero is "unknown or fine" throughout.
typedef struct khora_sensors {
    float heat;            ///< From 0 (25 degrees or more below the temperature at which it throttles) to 1 (at it).
    bool throttled;        ///< The processor has just been slowed to cool it.
    bool on_battery;       ///< Discharging.
    float battery_used;    ///< From 0 (full) to 1 (empty).
    float memory_pressure; ///< From 0 to 1 (the system is out of memory).
    float cpu_pressure;    ///< The share of time in which tasks waited for a core.
    float gpu_pressure;    ///< The share of the GPU that other programs use.
    bool background;       ///< The program cannot be seen.
} khora_sensors;

/// Reads Linux's sensor files under `root`, which is "" for the real ones. A missing file leaves a zero. Any thread.
KHORA_API khora_sensors khora_read_system_sensors(const char* root);

/// Gives the host's own readings, which hold until the next call. For each field, the graver of the host's and the
/// system's counts. The DCC thread reads the system's about once a second; with `no_threads` nobody does.
KHORA_API void khora_feed_sensors(khora_runtime* runtime, const khora_sensors* sensors);

/// What the host last fed, so that two parts of a program can each change their own fields.
KHORA_API khora_sensors khora_fed_sensors(const khora_runtime* runtime);

/// The controller as a whole. Times are in milliseconds.
typedef struct khora_gorna_state {
    float target_ms; ///< As requested.
    float period_ms; ///< As paced: longer in the background, or when even the lowest strategies do not fit.
    float budget_ms; ///< The part of the period that work may take: less when hot or low on battery.
    float quality;   ///< Of the latest choice, from 0 to 1: the weighted mean over the agents that have a choice.
    float cpu_ms;    ///< The latest frame's busy time.
    float gpu_ms;    ///< The latest time that was reported and trusted, or 0.
    float predicted_cpu_ms;
    float predicted_gpu_ms;
    float margin_ms;    ///< Kept free for error, on the fuller resource.
    float cpu_slowdown; ///< Against the learnt costs; 1 is as learnt.
    float gpu_slowdown;
    khora_sensors sensors;
} khora_gorna_state;

/// The controller's state now.
KHORA_API khora_gorna_state khora_read_gorna(const khora_runtime* runtime);

/// An agent that negotiates or reports its status.
typedef struct khora_agent_report {
    khora_agent_id id;
    char name[KHORA_NAME_SIZE];
    char pin[KHORA_NAME_SIZE]; ///< Empty when free.
    int strategy;              ///< The chosen one.
    int strategy_count;
    float weight;
    float min_quality;
    float max_quality;
    khora_status status; ///< Its latest.
} khora_agent_report;

/// Copies up to `capacity` agents, in order of registration, and returns how many there are.
KHORA_API int khora_read_agents(const khora_runtime* runtime, khora_agent_report* agents, int capacity);

typedef struct khora_strategy_report {
    khora_strategy_option option;
    bool allowed;           ///< By its agent, pin and bounds.
    bool measured;          ///< Otherwise the prediction is scaled from its neighbours.
    float predicted_cpu_ms; ///< For the latest counters.
    float predicted_gpu_ms;
    float measured_cpu_ms; ///< When it last ran.
    float measured_gpu_ms;
} khora_strategy_report;

/// Copies up to `capacity` of an agent's strategies, and returns how many there are: 0 for an unknown agent.
KHORA_API int khora_read_strategies(const khora_runtime* runtime, khora_agent_id agent,
                                    khora_strategy_report* strategies, int capacity);

/// Writes the learnt costs if they fit in `capacity`, and returns their size in bytes. Between frames; it may wait for
/// the DCC.
KHORA_API size_t khora_export_costs(khora_runtime* runtime, void* bytes, size_t capacity);

/// Starts from costs learnt earlier. Call it after adding the agents: one that is missing, or whose counters or
/// strategies have changed, is passed over. Damaged bytes or another version are KHORA_ERROR_FORMAT. Between frames;
/// it may wait for the DCC.
KHORA_API khora_result khora_import_costs(khora_runtime* runtime, const void* bytes, size_t size, khora_error* error);

/// What, other than the prices, had a say in an agent's strategy.
typedef enum khora_hold {
    KHORA_HOLD_NONE,
    KHORA_HOLD_TRIAL, ///< The strategy was run to learn its cost.
    KHORA_HOLD_PIN,
    KHORA_HOLD_BOUND, ///< It has a least quality.
    KHORA_HOLD_MODE,  ///< Adaptation is off or manual.
} khora_hold;

/// One agent's part in a frame. A time that was not measured is 0.
typedef struct khora_frame_agent {
    char name[KHORA_NAME_SIZE];
    char strategy[KHORA_NAME_SIZE];
    float cpu_ms;
    float gpu_ms;
    float predicted_cpu_ms;
    float predicted_gpu_ms;
    int runs; ///< That were timed. An agent in fixed steps may have any number.
    khora_hold hold;
    int counter_count;
    float counters[KHORA_MAX_COUNTERS]; ///< As they were priced, with their jitter filtered out.
} khora_frame_agent;

/// Sent for every frame, in order, once its GPU time has come or no longer can.
typedef struct khora_frame_record {
    double t; ///< Seconds since the first frame began.
    float ms; ///< The busy time held against the target: the longer of CPU and GPU, or with a software GPU their sum.
    float cpu_ms;
    float gpu_ms;      ///< 0 if none came, or it was not trusted.
    float interval_ms; ///< Since the frame before began.
    float predicted_ms;
    float floor_ms; ///< What the cheapest allowed strategies were last expected to take; 0 if not known.
    float target_ms;
    float period_ms;
    float quality;
    const khora_frame_agent* agents;
    int agent_count;
} khora_frame_record;

#define KHORA_REASON_SIZE 256

/// An agent changed strategy.
typedef struct khora_decision_record {
    char agent[KHORA_NAME_SIZE];
    char from[KHORA_NAME_SIZE];
    char to[KHORA_NAME_SIZE];
    char reason[KHORA_REASON_SIZE];
} khora_decision_record;

/// Anything else that a developer should know.
typedef struct khora_notice_record {
    char topic[16]; ///< "rate", "unreachable", "spiral", "budget", "memory", "gpu" or "status".
    char message[KHORA_REASON_SIZE];
} khora_notice_record;

/// One input of the controller, whose decisions are a pure function of these. docs/log.md lists the kinds.
typedef struct khora_input_record {
    char kind[16];
    char text[KHORA_NAME_SIZE];
    const float* values; ///< All finite.
    int value_count;
} khora_input_record;

typedef enum khora_record_type {
    KHORA_RECORD_FRAME,
    KHORA_RECORD_DECISION,
    KHORA_RECORD_NOTICE,
    KHORA_RECORD_INPUT,
} khora_record_type;

/// Valid during the call that hands it over.
typedef struct khora_record {
    khora_record_type type;
    uint64_t frame;
    union {
        khora_frame_record frame;
        khora_decision_record decision;
        khora_notice_record notice;
        khora_input_record input;
    } as;
} khora_record;

/// Receives records on the frame thread, the last of them while the runtime is destroyed. It must be quick, and must
/// not call the runtime.
typedef struct khora_observer {
    void (*receive)(void* state, const khora_record* record);
    void* state; ///< Borrowed.
} khora_observer;

/// Adds an observer; a ninth is KHORA_ERROR_LIMIT. Only one that is added before any agent or frame receives the
/// inputs.
KHORA_API khora_result khora_add_observer(khora_runtime* runtime, khora_observer observer, khora_error* error);

/// Removes every observer that equals this one.
KHORA_API void khora_remove_observer(khora_runtime* runtime, khora_observer observer);

/// A controller without a runtime, which decides again from recorded inputs. Any one thread at a time.
typedef struct khora_replayer khora_replayer;

/// A replayer that the caller owns, or null when out of memory. `observer` receives its decisions and notices.
KHORA_API khora_replayer* khora_replayer_create(khora_observer observer, const khora_allocator* allocator,
                                                khora_error* error);

/// Frees the replayer.
KHORA_API void khora_replayer_destroy(khora_replayer* replayer);

/// Takes the next input record. One that no controller could have recorded is KHORA_ERROR_FORMAT.
KHORA_API khora_result khora_replayer_feed(khora_replayer* replayer, const khora_record* record, khora_error* error);

KHORA_END_DECLARATIONS
