// The assets agent's lanes.
#pragma once

#include "assets/loads.h"

enum { KHORA_MODELS_IN_BATCH = 64 };

// The models that one run of the Gltf lane decodes. The list does not change while the job is out.
typedef struct khora_gltf_batch {
    khora_assets* assets;
    khora_gltf* decoders[KHORA_MODELS_IN_BATCH];
    khora_asset models[KHORA_MODELS_IN_BATCH];
    int count;
} khora_gltf_batch;

// Takes waiting loads and decodes them, as a job.
khora_lane khora_gltf_lane(khora_gltf_batch* batch);

// Notes the progress of a batch whose job is still out, and hands over the models that are done.
void khora_gltf_batch_collect(const khora_gltf_batch* batch);

// Sends decoded models to the uploader. A level is the milliseconds that it may spend in a frame.
khora_lane khora_upload_lane(khora_assets* assets);
