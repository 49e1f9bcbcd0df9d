// The Upload lane: hands decoded models to the GPU, a little in each frame.
#include "assets/lanes.h"

// The clock is read between pieces. The cap on bytes bounds the GPU's side of the work, which that clock cannot see.
enum { PIECE_SIZE = 256 << 10, BYTES_PER_MILLISECOND = 2 << 20 };

static const khora_level levels[] = {
    {.name = "0.25ms", .value = 0.25f, .quality = 0.97f},
    {.name = "1ms", .value = 1, .quality = 0.99f},
    {.name = "2ms", .value = 2, .quality = 1},
};

// Moves past the kinds that are finished, and returns whether any part is left.
static bool find_part(khora_load* load) {
    while (load->upload_kind < KHORA_ASSET_MODEL &&
           load->upload_index == khora_parts_of(load->record->data, load->upload_kind).count) {
        load->upload_kind++;
        load->upload_index = 0;
    }
    return load->upload_kind < KHORA_ASSET_MODEL;
}

// Returns the bytes that it spent.
static size_t upload_piece(khora_assets* assets, khora_load* load, const khora_asset_uploader* uploader) {
    const khora_model* model = load->record->data;
    khora_asset part = khora_parts_of(model, load->upload_kind).handles[load->upload_index];
    size_t budget = PIECE_SIZE;
    khora_error error = {.message = "the upload failed"};
    khora_result result = uploader->upload(uploader->state, (khora_asset_kind)load->upload_kind, part, &budget, &error);
    if (result == KHORA_OK) {
        load->upload_index++;
        float share =
            (float)++load->uploaded_parts / (float)(model->image_count + model->material_count + model->mesh_count);
        load->progress = khora_lerp(KHORA_DECODING_SHARE, 1, share);
    } else if (result != KHORA_PENDING) {
        khora_fail(&error, result, "%s: %s", load->path, error.message);
        khora_load_fail(assets, load, &error);
    }
    return PIECE_SIZE - budget;
}

static khora_result execute(void* state, khora_lane_context* context) {
    khora_assets* assets = state;
    const khora_asset_uploader* uploader = khora_asset_uploader_get(context->engine->services);
    int64_t deadline = khora_now(nullptr) + (int64_t)(context->level->value * 1e6f);
    size_t most = (size_t)(context->level->value * (float)BYTES_PER_MILLISECOND);
    size_t spent = 0;
    while (assets->uploading.first != nullptr) {
        khora_load* load = assets->uploading.first;
        if (uploader == nullptr || !find_part(load)) {
            khora_load_make_ready(assets, load);
            continue;
        }
        spent += upload_piece(assets, load, uploader);
        if (spent >= most || khora_now(nullptr) >= deadline) {
            break;
        }
    }
    return KHORA_OK;
}

khora_lane khora_upload_lane(khora_assets* assets) {
    return (khora_lane){
        .name = "Upload", .state = assets, .execute = execute, .levels = levels, .level_count = KHORA_COUNT(levels)};
}
