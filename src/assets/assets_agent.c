// The assets agent. It is written by hand because its lanes are steps, not alternatives, and idle ones should not run.
#include "assets/lanes.h"

#include <stdio.h>

// With several batches, a small model need not wait for a large one that was asked for earlier.
enum { MOST_BATCHES = 4, FILES_CHECKED_PER_FRAME = 8 };

constexpr double SECONDS_BETWEEN_CHECKS = 0.25;

// How far the round of checks for changed files has come.
typedef struct file_watch {
    double pause;
    size_t model;
    size_t file;
} file_watch;

typedef struct assets_agent {
    khora_assets_agent_desc desc;
    khora_gltf_batch batches[MOST_BATCHES];
    khora_lane_instance* decoding[MOST_BATCHES];
    int batch_count;
    khora_lane_instance* upload;
    int level;
    file_watch watch;
    uint64_t models_readied;
    bool added;
} assets_agent;

static khora_result on_initialize(void* state, khora_engine_context* context) {
    assets_agent* agent = state;
    int workers = khora_pool_threads(context->pool) - 1;
    do {
        khora_gltf_batch* batch = &agent->batches[agent->batch_count];
        batch->assets = agent->desc.assets;
        khora_lane lane = khora_gltf_lane(batch);
        agent->decoding[agent->batch_count] = khora_add_lane(context, &lane);
        if (agent->decoding[agent->batch_count++] == nullptr) {
            return context->error->code;
        }
    } while (agent->batch_count < workers && agent->batch_count < MOST_BATCHES);

    khora_lane lane = khora_upload_lane(agent->desc.assets);
    agent->upload = khora_add_lane(context, &lane);
    if (agent->upload == nullptr) {
        return context->error->code;
    }
    if (khora_asset_service_put(context->services, &(khora_asset_service){agent->desc.assets}) == nullptr) {
        return khora_fail(context->error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the asset service");
    }
    return KHORA_OK;
}

static void on_shutdown(void* state) {
    assets_agent* agent = state;
    if (agent->added) {
        khora_release(&agent->desc.assets->settings.allocator, agent);
    }
}

static khora_result extract(void* state, khora_engine_context*, float* counters) {
    const assets_agent* agent = state;
    counters[0] = agent->desc.assets->uploading.first != nullptr ? 1 : 0;
    return KHORA_OK;
}

// Looks at a few files in each frame, so the cost does not grow with what is loaded.
static void check_files(file_watch* watch, khora_assets* assets, double seconds) {
    watch->pause -= seconds;
    for (int checks = 0; watch->pause <= 0 && checks < FILES_CHECKED_PER_FRAME; checks++) {
        if (watch->model >= assets->tables[KHORA_ASSET_MODEL].count) {
            *watch = (file_watch){.pause = SECONDS_BETWEEN_CHECKS};
            return;
        }
        khora_load* load = khora_store_record(assets, KHORA_ASSET_MODEL, watch->model)->load;
        bool settled = load != nullptr && load->key != nullptr && load->state == KHORA_LOAD_READY &&
                       load->queue == nullptr && load->decoder == nullptr;
        if (!settled || watch->file >= load->stamps.count) {
            *watch = (file_watch){.model = watch->model + 1};
        } else if (khora_file_has_changed(&load->stamps.items[watch->file++])) {
            khora_load_move(load, &assets->waiting);
        }
    }
}

static khora_result run_lanes(assets_agent* agent, khora_engine_context* context) {
    const khora_assets* assets = agent->desc.assets;

    // A model that is decoded in this frame starts to upload in the next, whose budget knows of it.
    khora_result result =
        assets->uploading.first != nullptr ? khora_run_lane(context, agent->upload, agent->level) : KHORA_OK;
    for (int i = 0; i < agent->batch_count && result == KHORA_OK; i++) {
        if (assets->waiting.first != nullptr ||
            khora_lane_current_stage(agent->decoding[i]) != KHORA_LANE_INITIALIZED) {
            result = khora_run_lane(context, agent->decoding[i], 0);
            result = result == KHORA_PENDING ? KHORA_OK : result;
            khora_gltf_batch_collect(&agent->batches[i]);
        }
    }
    return result;
}

static khora_result execute(void* state, khora_engine_context* context) {
    assets_agent* agent = state;
    khora_assets* assets = agent->desc.assets;
    if (!agent->desc.no_reload) {
        check_files(&agent->watch, assets, context->time->real_delta);
    }
    khora_result result = run_lanes(agent, context);
    if (agent->models_readied != assets->models_readied && context->world != nullptr) {
        agent->models_readied = assets->models_readied;
        khora_refresh_spawned(context->world, assets);
    }
    return result;
}

static void apply_budget(void* state, const khora_budget* budget) {
    assets_agent* agent = state;
    agent->level = budget->strategy;
}

static void publish(void* state, const khora_engine_context*, void* published) {
    const assets_agent* agent = state;
    *(int*)published = agent->level;
}

static void negotiate(const void*, const khora_request*, khora_response* response) {
    khora_lane lane = khora_upload_lane(nullptr);
    response->option_count = lane.level_count;
    for (int i = 0; i < lane.level_count; i++) {
        khora_strategy_option* option = &response->options[i];
        snprintf(option->name, sizeof option->name, "%s@%s", lane.name, lane.levels[i].name);
        option->quality = lane.levels[i].quality;
        option->estimate = lane.levels[i].value / lane.levels[lane.level_count - 1].value;
    }
}

static void report_status(const void* published, khora_status* status) {
    status->strategy = *(const int*)published;
}

khora_agent_id khora_add_assets_agent(khora_runtime* runtime, const khora_assets_agent_desc* desc, khora_error* error) {
    if (desc == nullptr || desc->assets == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "the assets agent needs a store");
        return (khora_agent_id){};
    }
    assets_agent* state = khora_allocate(&desc->assets->settings.allocator, 1, sizeof *state);
    if (state == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the assets agent");
        return (khora_agent_id){};
    }
    state->desc = *desc;
    khora_agent agent = {
        .info =
            {
                .name = "assets",
                .state = state,
                // After drawing, nothing else in the frame still points into what a reload frees.
                .timing = {.phases = KHORA_PHASE_FINALIZE},
                .counters = (const char*[]){"uploading"},
                .counter_count = 1,
                .on_initialize = on_initialize,
                .extract = extract,
                .on_shutdown = on_shutdown,
            },
        .execute = execute,
        .apply_budget = apply_budget,
        .publish = publish,
        .published_size = sizeof(int),
        .negotiate = negotiate,
        .report_status = report_status,
    };
    khora_agent_id id = khora_add_agent(runtime, &agent, error);
    if (id.generation == 0) {
        khora_release(&desc->assets->settings.allocator, state);
        return id;
    }
    state->added = true;
    return id;
}
