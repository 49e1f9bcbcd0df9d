// A user of the installed core: its lane must run once a frame.
#include <khora/core.h>

static khora_result count_run(void* state, khora_lane_context* context) {
    (void)context;
    ++*(int*)state;
    return KHORA_OK;
}

int main(void) {
    int runs = 0;
    khora_runtime* runtime = khora_runtime_create(NULL, NULL);
    khora_lane lane = {.name = "Count", .execute = count_run};
    khora_stock_agent agent = {.info = {.name = "user", .state = &runs}, .lanes = &lane, .lane_count = 1};
    khora_add_stock_agent(runtime, &agent, NULL);
    khora_runtime_frame(runtime, NULL);
    khora_runtime_destroy(runtime);
    return runs != 1;
}
