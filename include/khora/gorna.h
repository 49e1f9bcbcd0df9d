// GORNA: the controller that picks, for each frame, the best-looking strategies that fit.
//
// The functions in this header are for the frame thread.
#pragma once

#include <khora/agent.h>

KHORA_BEGIN_DECLARATIONS

typedef enum khora_quality_mode {
    KHORA_QUALITY_AUTO,
    KHORA_QUALITY_MAX, ///< The best strategies, with all adaptation off.
    KHORA_QUALITY_MIN, ///< The lowest strategies, with all adaptation off.
} khora_quality_mode;

typedef enum khora_gpu_kind {
    KHORA_GPU_NONE,     ///< No GPU times are reported.
    KHORA_GPU_HARDWARE, ///< It works beside the CPU.
    KHORA_GPU_SOFTWARE, ///< It runs on the CPU's cores, so the two are one resource.
} khora_gpu_kind;

typedef struct khora_gorna_desc {
    khora_quality_mode quality;
    khora_gpu_kind gpu;
    float tolerated_misses; ///< The share of frames that may be late.
} khora_gorna_desc;

typedef struct khora_gpu_time {
    khora_agent_id agent;
    float ms;
} khora_gpu_time;

/// Reports the GPU's time for an earlier frame, in all and by agent: once for each frame, in order.
KHORA_API void khora_report_gpu_times(khora_runtime* runtime, uint64_t frame, float total_ms,
                                      const khora_gpu_time* times, int count);

/// Holds an agent to "Lane", which leaves the level free, or to "Lane@level". NULL lets go.
KHORA_API khora_result khora_pin(khora_runtime* runtime, const char* agent, const char* strategy, khora_error* error);

KHORA_END_DECLARATIONS
