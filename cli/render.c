// khora render: one still at full quality.
#include "commands.h"
#include "stage.h"

khora_result khora_cli_render(const khora_cli_options* options, khora_error* error) {
    khora_cli_options still = *options;
    still.headless = true;
    still.quality = KHORA_QUALITY_MAX;
    khora_engine_desc desc = khora_cli_engine_desc(&still);
    khora_engine* engine = khora_engine_create(&desc, error);
    if (engine == nullptr) {
        return error->code;
    }
    khora_cli_view view;
    khora_result result = khora_cli_apply_pins(engine, options, error);
    if (result == KHORA_OK) {
        result = khora_cli_load_scene(engine, options, &view, error);
    }
    if (result == KHORA_OK) {
        result = khora_engine_advance(engine, options->time, error);
    }
    // A live program outlasts a frame that failed, but here that frame is all there is.
    const khora_runtime* runtime = khora_engine_runtime(engine);
    if (result == KHORA_OK &&
        khora_agent_outcome(runtime, khora_find_agent(runtime, "render")) != KHORA_OUTCOME_COMPLETED) {
        result = khora_fail(error, KHORA_ERROR_FAILED, "%s: it could not be drawn", options->file);
    }
    if (result == KHORA_OK) {
        result = khora_engine_screenshot(engine, options->output, error);
    }
    khora_engine_destroy(engine);
    return result;
}
