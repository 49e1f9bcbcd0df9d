// The ui agent: it gathers what the layers hold. The stock agent does the rest.
#include "ui/ui_agent.h"

extern const khora_shader_file khora_ui_shaders[];

enum { COUNTER_SHOWN, COUNTER_QUADS, COUNTER_PIXELS, COUNTER_COUNT };

static const char* const counter_names[COUNTER_COUNT] = {"shown", "kiloquads", "megapixels"};

static khora_result extract(void* state, khora_engine_context* context, float* counters) {
    khora_ui_agent* agent = state;
    const khora_asset_service* store = khora_asset_service_get(context->services);
    if (store != nullptr && agent->image_groups != nullptr) {
        khora_drop_stale_images(agent, store->assets);
    }
    size_t quads = 0;
    size_t pictures = 0;
    float pixels = 0;
    for (khora_ui* ui = agent->lowest; ui != nullptr; ui = ui->above) {
        khora_ui_finish_frame(ui);
        quads += ui->quad_count - 1;
        pictures += ui->picture_count;
        pixels += ui->pixels;
    }
    counters[COUNTER_SHOWN] = quads > 0 ? 1 : 0;
    counters[COUNTER_QUADS] = (float)quads * 1e-3f;
    counters[COUNTER_PIXELS] = pixels * 1e-6f;
    khora_result result = quads > 0 ? khora_prepare_overlay(agent, pictures > 0, context->error) : KHORA_OK;
    agent->has_quads = quads > 0 && result == KHORA_OK;
    return result;
}

static void shut_down(void* state) {
    khora_ui_agent* agent = state;
    if (agent->is_being_added) {
        return; // Only some failures come here, so `khora_add_ui_agent` sees to them all.
    }
    for (khora_ui* ui = agent->lowest; ui != nullptr; ui = ui->above) {
        ui->agent = nullptr;
    }
    khora_release_overlay(agent);
    khora_allocator allocator = agent->allocator;
    khora_release(&allocator, agent);
}

khora_agent_id khora_add_ui_agent(khora_runtime* runtime, khora_error* error) {
    khora_engine_context* context = khora_runtime_context(runtime);
    const khora_gpu_service* gpu = khora_gpu_service_get(context->services);
    if (gpu == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "the ui agent needs an attached GPU");
        return (khora_agent_id){};
    }
    if (khora_gpu_add_shaders(gpu->gpu, khora_ui_shaders, error) != KHORA_OK) {
        return (khora_agent_id){};
    }
    khora_ui_agent* agent = khora_allocate(context->allocator, 1, sizeof *agent);
    if (agent == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the ui agent");
        return (khora_agent_id){};
    }
    *agent = (khora_ui_agent){.allocator = *context->allocator, .gpu = gpu->gpu, .is_being_added = true};
    khora_lane lane = khora_overlay_lane();
    khora_stock_agent stock = {
        .info = {.name = "ui",
                 .state = agent,
                 .state_type = "khora_ui_agent",
                 .access = KHORA_ACCESS_ISOLATED,
                 .counters = counter_names,
                 .counter_count = COUNTER_COUNT,
                 .extract = extract,
                 .on_shutdown = shut_down},
        .lanes = &lane,
        .lane_count = 1,
    };
    khora_agent_id id = khora_add_stock_agent(runtime, &stock, error);
    agent->is_being_added = false;
    if (id.generation == 0) {
        shut_down(agent);
    }
    return id;
}
