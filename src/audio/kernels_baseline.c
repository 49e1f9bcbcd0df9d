// The kernels for SSE2, NEON, or whatever else the build may assume.
#define LANES 4
#include "audio/kernels.inc"

khora_kernels khora_baseline_kernels() {
    return (khora_kernels){resample, filter, mix};
}
