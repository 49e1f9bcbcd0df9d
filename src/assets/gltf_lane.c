// The Gltf lane: decodes requested models in the background.
#include "assets/lanes.h"

// How long one call works. Alone, it is part of a frame; on workers, it only has to let a shutdown through.
enum { SLICE_ON_FRAME = 2000000, SLICE_ON_WORKERS = 250000000 };

typedef struct slice {
    const khora_gltf_batch* batch;
    khora_pool* pool;
    int64_t deadline;
} slice;

// Null once the load has been cancelled, released or finished by a blocking call.
static khora_load* waiting_load(const khora_gltf_batch* batch, int index) {
    khora_load* load = khora_load_of(batch->assets, batch->models[index]);
    return load != nullptr && load->decoder == batch->decoders[index] ? load : nullptr;
}

static khora_result prepare(void* state, khora_lane_context*) {
    khora_gltf_batch* batch = state;
    khora_assets* assets = batch->assets;
    while (assets->waiting.first != nullptr && batch->count < KHORA_MODELS_IN_BATCH) {
        khora_load* load = assets->waiting.first;
        khora_load_move(load, nullptr);
        load->decoder = khora_gltf_create(&assets->settings, load->path, nullptr, 0);
        if (load->decoder == nullptr) {
            khora_error error;
            khora_fail(&error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory", load->path);
            khora_load_fail(assets, load, &error);
            continue;
        }
        load->state = load->state == KHORA_LOAD_QUEUED ? KHORA_LOAD_DECODING : load->state;
        batch->decoders[batch->count] = load->decoder;
        batch->models[batch->count++] = load->record->handle;
    }
    return KHORA_OK;
}

static void run_decoder(void* state, size_t index, size_t) {
    const slice* work = state;
    khora_gltf* decoder = work->batch->decoders[index];
    if (!khora_gltf_is_done(decoder) && khora_now(nullptr) < work->deadline) {
        khora_gltf_run(decoder, work->pool, work->deadline);
    }
}

static khora_result execute(void* state, khora_lane_context* context) {
    const khora_gltf_batch* batch = state;
    slice work = {batch, context->engine->pool, khora_now(nullptr)};
    work.deadline += khora_pool_threads(work.pool) > 1 ? SLICE_ON_WORKERS : SLICE_ON_FRAME;
    khora_parallel_for(work.pool, (size_t)batch->count, 1, run_decoder, &work);
    for (int i = 0; i < batch->count; i++) {
        if (!khora_gltf_is_done(batch->decoders[i])) {
            return KHORA_PENDING;
        }
    }
    return KHORA_OK;
}

void khora_gltf_batch_collect(const khora_gltf_batch* batch) {
    for (int i = 0; i < batch->count; i++) {
        khora_load* load = waiting_load(batch, i);
        if (load != nullptr && khora_gltf_is_done(load->decoder)) {
            khora_load_accept(batch->assets, load, load->decoder);
        } else if (load != nullptr) {
            load->progress = khora_max(load->progress, khora_gltf_progress(load->decoder) * KHORA_DECODING_SHARE);
        }
    }
}

// A load is unfinished here only if the agent is being removed. It waits for the next one.
static khora_result cleanup(void* state, khora_lane_context*) {
    khora_gltf_batch* batch = state;
    khora_gltf_batch_collect(batch);
    for (int i = 0; i < batch->count; i++) {
        khora_load* load = waiting_load(batch, i);
        if (load != nullptr) {
            khora_load_move(load, &batch->assets->waiting);
            load->state = load->state == KHORA_LOAD_DECODING ? KHORA_LOAD_QUEUED : load->state;
        }
        khora_gltf_destroy(batch->decoders[i]);
    }
    batch->count = 0;
    return KHORA_OK;
}

khora_lane khora_gltf_lane(khora_gltf_batch* batch) {
    return (khora_lane){
        .name = "Gltf",
        .state = batch,
        .prepare = prepare,
        .execute = execute,
        .cleanup = cleanup,
        .runs_as_job = true,
    };
}
