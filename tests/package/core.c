// A user of the installed core: its lane must run once a frame.
#include <khora/core.h>

static khora_result count_run(void* state, khora_lane_context*) {
    ++*(int*)state;
    return KHORA_OK;
}

int main() {
    int runs = 0;
    khora_runtime* runtime = khora_runtime_create(nullptr, nullptr);
    khora_lane lane = {.name = "Count", .execute = count_run};
    khora_stock_agent agent = {.info = {.name = "user", .state = &runs}, .lanes = &lane, .lane_count = 1};
    khora_add_stock_agent(runtime, &agent, nullptr);
    khora_runtime_frame(runtime, nullptr);
    khora_runtime_destroy(runtime);
    return runs != 1;
}
