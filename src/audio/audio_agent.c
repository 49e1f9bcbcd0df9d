// The audio agent.
#include "audio/audio_state.h"

static khora_result on_initialize(void* state, khora_engine_context* context) {
    if (khora_audio_service_put(context->services, &(khora_audio_service){state}) == nullptr) {
        return khora_fail(context->error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the audio service");
    }
    return KHORA_OK;
}

static khora_result extract(void* state, khora_engine_context* context, float* counters) {
    khora_audio* audio = state;
    khora_result result = KHORA_OK;
    if (context->world_view != nullptr && khora_store_has_had_sounds(audio->desc.assets)) {
        result = khora_audio_follow_world(audio, context->world_view, (float)context->time->delta, context->error);
    }
    // The first frame is often the longest, so the sound does not wait for the other agents' extraction.
    if (result == KHORA_OK && khora_output_is_wanted(audio->output)) {
        result = khora_audio_commit(audio, 0, context->error);
    }
    // A new voice is taken to be audible until it has been placed.
    int new_voices = audio->voice_count - audio->report.voices;
    counters[KHORA_COUNTER_VOICES] = (float)audio->voice_count;
    counters[KHORA_COUNTER_AUDIBLE_VOICES] = (float)(audio->audible_voices + new_voices);
    counters[KHORA_COUNTER_STREAMS] = (float)audio->report.streams;
    return result;
}

static void on_shutdown(void* state) {
    khora_audio_leave_world(state);
}

khora_agent_id khora_add_audio_agent(khora_runtime* runtime, khora_audio* audio, khora_error* error) {
    static const char* const counters[] = {"voices", "audible voices", "streams"};
    khora_lane lane = khora_spatial_mixing_lane();

    // It is exclusive, since a voice that ends lets go of its sound.
    khora_stock_agent agent = {
        .info = {.name = "audio",
                 .state = audio,
                 .state_type = "khora_audio",
                 .timing = {.phases = KHORA_PHASE_INIT, .importance = KHORA_CRITICAL},
                 .counters = counters,
                 .counter_count = KHORA_COUNT(counters),
                 .on_initialize = on_initialize,
                 .extract = extract,
                 .on_shutdown = on_shutdown},
        .lanes = &lane,
        .lane_count = 1,
    };
    return khora_add_stock_agent(runtime, &agent, error);
}
