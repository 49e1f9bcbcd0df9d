// Telemetry: GORNA's records as files and summaries. Link khora::telemetry, which needs only the core and jansson.
//
// A writer or a statistics object is attached to one runtime when it is made, and receives that runtime's last
// frames while the runtime is destroyed. So destroy the runtime first, then read and close these. All functions here
// are for the frame thread, between frames, unless stated otherwise.
//
// Errors: making one of them is KHORA_ERROR_LIMIT if the runtime has no room for another observer or tracer. Reading a
// log is KHORA_ERROR_FORMAT if it is damaged, KHORA_ERROR_UNSUPPORTED if it has another version, and KHORA_ERROR_LIMIT
// for a line of over 16 MiB. The message names the file, and the line if there is one.
#pragma once

#include <khora/runtime.h>

KHORA_BEGIN_DECLARATIONS

#define KHORA_LOG_VERSION 1    ///< A log header's `version`: it changes when a field goes or changes its meaning.
#define KHORA_REPLAY_VERSION 1 ///< Its `replay`: this changes when the same inputs could lead to other decisions.
#define KHORA_TRACE_VERSION 1  ///< The `version` in a trace's `otherData`.
#define KHORA_REPORT_VERSION 1 ///< Of the data inside a report's page.

typedef struct khora_log_writer khora_log_writer;

/// Starts a JSON Lines log, which the caller owns; null on failure. Open it before adding agents, or it cannot be
/// replayed. A thread of its own does the writing, so no frame waits for the disk. A failed write is reported once, to
/// the runtime's logger. What the file held before is replaced at the first frame, so a run that fails to start keeps
/// it.
KHORA_API khora_log_writer* khora_log_writer_open(khora_runtime* runtime, const char* path, khora_error* error);

/// Writes what is left and frees the writer. KHORA_ERROR_IO if any of the log was lost. Accepts null.
KHORA_API khora_result khora_log_writer_close(khora_log_writer* writer, khora_error* error);

typedef struct khora_trace_writer khora_trace_writer;

/// Starts a trace in the Trace Event format, which Perfetto opens: every span on its thread's track, with GORNA's
/// decisions as markers. The caller owns it; null on failure. It may be opened at any time, and is written as a log is.
KHORA_API khora_trace_writer* khora_trace_writer_open(khora_runtime* runtime, const char* path, khora_error* error);

/// Writes what is left and frees the writer. KHORA_ERROR_IO if any of the trace was lost. Accepts null.
KHORA_API khora_result khora_trace_writer_close(khora_trace_writer* writer, khora_error* error);

/// What was read from a log.
typedef struct khora_log_summary {
    uint64_t frames;
    uint64_t missed;
    uint64_t decisions;
    bool cut_short; ///< The log stops abruptly, as after a crash. Everything up to there was read.
} khora_log_summary;

/// Decides again from a log's inputs. Fails with KHORA_ERROR_FAILED, naming the line, at the first decision that
/// differs. A log without inputs is KHORA_ERROR_UNSUPPORTED. `summary` may be null. Any thread.
KHORA_API khora_result khora_replay_log(const char* path, khora_log_summary* summary, khora_error* error);

/// Makes one HTML page from a log. The page needs no other file and no network. On any failure the file at `page_path`
/// is left as it was, and it is never the log. Over 131,072 agents and strategies are KHORA_ERROR_LIMIT. `summary` may
/// be null. Any thread.
KHORA_API khora_result khora_write_report(const char* log_path, const char* page_path, khora_log_summary* summary,
                                          khora_error* error);

typedef struct khora_statistics khora_statistics;

/// Starts to summarise the runtime's frames, in constant memory. The caller owns the result; null on failure.
KHORA_API khora_statistics* khora_statistics_create(khora_runtime* runtime, khora_error* error);

/// Frees the statistics.
KHORA_API void khora_statistics_destroy(khora_statistics* statistics);

typedef struct khora_summary {
    uint64_t frames;
    uint64_t missed; ///< Frames whose busy time exceeded the requested target.
    uint64_t decisions;
    double seconds;
    float target_ms; ///< The latest.
    float mean_quality;
    float median_ms; ///< Percentiles of busy time, to within 1%.
    float p95_ms;
    float p99_ms;
    float max_ms;
} khora_summary;

/// The frames so far.
KHORA_API khora_summary khora_read_summary(const khora_statistics* statistics);

typedef struct khora_strategy_use {
    char agent[KHORA_NAME_SIZE];
    char strategy[KHORA_NAME_SIZE];
    uint64_t frames;
    double seconds;
} khora_strategy_use;

/// Copies up to `capacity` of the strategies that ran, by agent and longest first, and returns how many there are.
KHORA_API int khora_read_strategy_use(const khora_statistics* statistics, khora_strategy_use* uses, int capacity);

/// Loads the costs that `khora_save_cost_cache` wrote, after the agents have been added. `machine` is any text that
/// tells hardware apart, such as the GPU's name, or null. Returns whether it did: a cache that is missing, damaged, or
/// from another machine or version is ignored.
KHORA_API bool khora_load_cost_cache(khora_runtime* runtime, const char* path, const char* machine);

/// Replaces the file in one step, so that a crash leaves the old cache or the new. Its folder must exist.
KHORA_API khora_result khora_save_cost_cache(khora_runtime* runtime, const char* path, const char* machine,
                                             khora_error* error);

KHORA_END_DECLARATIONS
