// The kernels for AVX2 with fused multiply-adds. Only this file is compiled with them.
#define LANES 8
#include "audio/kernels.inc"

khora_kernels khora_avx2_kernels() {
    return (khora_kernels){resample, filter, mix};
}
