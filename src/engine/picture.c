// Reading a frame back.
#include "engine/engine_state.h"

static khora_result draw_to_memory(khora_engine* engine, khora_error* error) {
    if (!engine->frame_is_open && engine->picture_is_in_memory) {
        return KHORA_OK;
    }
    khora_gpu_capture_next_frame(engine->gpu);
    engine->repeats_frame = engine->has_drawn;
    khora_result result =
        engine->frame_is_open ? khora_engine_frame(engine, error) : khora_engine_advance(engine, 0, error);
    engine->repeats_frame = false;
    engine->picture_is_in_memory = result == KHORA_OK;
    return result;
}

static const khora_image* read_picture(khora_engine* engine, khora_error* error) {
    const khora_gpu_info* info = khora_gpu_get_info(engine->gpu);
    size_t size = (size_t)info->width * (size_t)info->height * 4;
    if (size == 0) {
        khora_fail(error, KHORA_ERROR_FAILED, "there is no picture while the window is minimised");
        return nullptr;
    }
    if (!KHORA_RESERVE(&engine->allocator, engine->pixels, engine->pixel_capacity, size)) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for a picture of %dx%d", info->width, info->height);
        return nullptr;
    }
    if (khora_gpu_read_pixels(engine->gpu, engine->pixels, size, error) != KHORA_OK) {
        return nullptr;
    }
    engine->picture =
        (khora_image){.width = (uint32_t)info->width, .height = (uint32_t)info->height, .pixels = engine->pixels};
    return &engine->picture;
}

const khora_image* khora_engine_picture(khora_engine* engine, khora_error* error) {
    return draw_to_memory(engine, error) == KHORA_OK ? read_picture(engine, error) : nullptr;
}

khora_result khora_engine_copy_to_window(void* state, khora_engine_context* context) {
    khora_engine* engine = state;
    const khora_gpu_info* info = khora_gpu_get_info(engine->gpu);
    if (info->width == 0) {
        return KHORA_OK;
    }
    int64_t began = khora_now(nullptr);
    khora_gpu_wait(engine->gpu);
    khora_report_wait(engine->runtime, khora_now(nullptr) - began);
    const khora_image* picture = read_picture(engine, context->error);
    return picture != nullptr
               ? khora_window_show_pixels(engine->window, picture->pixels, info->width, info->height, context->error)
               : context->error->code;
}

khora_result khora_engine_screenshot(khora_engine* engine, const char* path, khora_error* error) {
    khora_error cause;
    const khora_image* picture = khora_engine_picture(engine, &cause);
    if (picture == nullptr) {
        return khora_fail(error, cause.code, "%s: %s", path, cause.message);
    }
    return khora_image_save(picture, path, error);
}
