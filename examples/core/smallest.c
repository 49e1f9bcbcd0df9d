// The smallest adaptive program: it sums as many terms of a series as fit in a 60th of a second.
#include <khora/core.h>
#include <stdio.h>

static khora_result sum_series(void* state, khora_lane_context* context) {
    double sum = 0;
    for (int k = 1; k <= (int)context->level->value; k++) {
        sum += 6.0 / k / k;
    }
    *(double*)state = sum;
    return KHORA_OK;
}

int main() {
    double pi_squared = 0;
    const khora_level terms[] = {{.value = 1e5f}, {.value = 1e6f}, {.value = 3e6f}, {.value = 1e7f}, {.value = 1e8f}};
    khora_lane lane = {"Series", &pi_squared, .execute = sum_series, .levels = terms, .level_count = 5};
    khora_stock_agent agent = {.info.name = "pi", .lanes = &lane, .lane_count = 1};
    khora_error error = {};
    khora_runtime* runtime = khora_runtime_create(&(khora_runtime_desc){.target_fps = 60}, &error);
    if (runtime != nullptr && khora_add_stock_agent(runtime, &agent, &error).generation != 0) {
        for (int frame = 0; frame < 120 && khora_runtime_frame(runtime, &error) == KHORA_OK; frame++) {
            printf("frame %d: %.9f\n", frame, pi_squared);
        }
    }
    fputs(error.message, stderr);
    khora_runtime_destroy(runtime);
    return error.code != KHORA_OK;
}
