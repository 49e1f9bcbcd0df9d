// Sources and the listener as components.
#include "audio/audio_state.h"

// The slower of the last two frames' velocities, so that a jump to another place makes no Doppler shift.
static khora_vec3 track(khora_audio_motion* motion, khora_vec3 position, float delta) {
    khora_vec3 before = motion->velocity;
    khora_vec3 now = khora_vec3_scale(khora_vec3_subtract(position, motion->position), delta > 0 ? 1 / delta : 0);
    now = khora_vec3_length(now) < INFINITY ? now : (khora_vec3){};
    *motion = (khora_audio_motion){position, now};
    return khora_vec3_dot(now, now) <= khora_vec3_dot(before, before) ? now : before;
}

static khora_audio_pose pose_of(const khora_mat4* matrix, khora_audio_motion* motion, bool is_new, float delta) {
    khora_vec3 position = khora_mat4_position(*matrix);
    if (is_new) {
        *motion = (khora_audio_motion){.position = position};
    }
    return (khora_audio_pose){.position = position,
                              .velocity = track(motion, position, delta),
                              .forward = khora_vec3_scale(khora_vec4_xyz(matrix->columns[2]), -1),
                              .up = khora_vec4_xyz(matrix->columns[1])};
}

static khora_entity find_listener(const khora_world* world) {
    khora_entity listener = {};
    for (khora_chunk chunk = khora_audio_listener_each(world); khora_chunk_next(&chunk);) {
        for (size_t i = 0; i < chunk.count; i++) {
            listener = listener.index == 0 || chunk.entities[i].index < listener.index ? chunk.entities[i] : listener;
        }
    }
    return listener.index != 0 ? listener : khora_active_camera(world);
}

static void follow_listener(khora_audio* audio, const khora_world* world, float delta) {
    khora_entity listener = find_listener(world);
    const khora_world_transform* transform = khora_world_transform_get(world, listener);
    if (transform != nullptr) {
        bool is_new = !khora_entity_equals(listener, audio->world.listener);
        khora_audio_pose pose = pose_of(&transform->matrix, &audio->world.listener_motion, is_new, delta);
        khora_set_listener(audio, &pose);
    }
    audio->world.listener = listener;
}

static khora_emitter* find_emitter(const khora_world_audio* state, khora_entity entity) {
    uint32_t index = entity.index < state->emitter_of_capacity ? state->emitter_of[entity.index] : UINT32_MAX;
    bool exists = index < state->emitter_count && khora_entity_equals(state->emitters[index].entity, entity);
    return exists ? &state->emitters[index] : nullptr;
}

static khora_emitter* add_emitter(khora_audio* audio, khora_entity entity) {
    khora_world_audio* state = &audio->world;
    const khora_allocator* allocator = &audio->desc.allocator;
    if (!KHORA_RESERVE(allocator, state->emitters, state->emitter_capacity, state->emitter_count + 1) ||
        !KHORA_RESERVE(allocator, state->emitter_of, state->emitter_of_capacity, (size_t)entity.index + 1)) {
        return nullptr;
    }
    state->emitter_of[entity.index] = (uint32_t)state->emitter_count;
    khora_emitter* emitter = &state->emitters[state->emitter_count++];
    *emitter = (khora_emitter){.entity = entity};
    return emitter;
}

static bool starts_anew(const khora_emitter* emitter, const khora_audio_source* source, bool placed) {
    return emitter->sound.index != source->sound.index || emitter->sound.generation != source->sound.generation ||
           emitter->restarts != source->restarts || emitter->placed != placed;
}

// A loop that could not start is tried again in every frame. A one-shot has missed its moment.
static khora_result update_voice(khora_audio* audio, khora_emitter* emitter, const khora_audio_source* source,
                                 const khora_audio_pose* pose, khora_error* error) {
    bool is_owed = source->loop && emitter->voice.generation == 0;
    if (!is_owed && !starts_anew(emitter, source, pose != nullptr)) {
        if (pose != nullptr) {
            khora_voice_move(audio, emitter->voice, pose);
        }
        return khora_voice_change(audio, emitter->voice, source, error);
    }
    khora_voice_stop(audio, emitter->voice, 0);
    emitter->sound = source->sound;
    emitter->restarts = source->restarts;
    emitter->placed = pose != nullptr;
    emitter->voice = source->sound.generation != 0 ? khora_voice_start(audio, source, pose, error) : (khora_voice){};
    return emitter->voice.generation != 0 || source->sound.generation == 0 ? KHORA_OK : KHORA_ERROR_FAILED;
}

// False when out of memory. A fault in the source is logged once, and `error` is room for it.
static bool follow_source(khora_audio* audio, khora_entity entity, const khora_audio_source* source,
                          const khora_world_transform* transform, float delta, khora_error* error) {
    khora_emitter* emitter = find_emitter(&audio->world, entity);
    emitter = emitter != nullptr ? emitter : add_emitter(audio, entity);
    if (emitter == nullptr) {
        return false;
    }
    emitter->seen = audio->world.pass;
    khora_audio_pose pose = {};
    if (transform != nullptr) {
        pose = pose_of(&transform->matrix, &emitter->motion, !emitter->placed, delta);
    }
    khora_error* report = emitter->has_complained ? nullptr : error;
    bool fails = update_voice(audio, emitter, source, transform != nullptr ? &pose : nullptr, report) != KHORA_OK;
    if (fails && report != nullptr) {
        khora_fail(report, report->code, "the audio source of entity %u: %s", entity.index, report->message);
        khora_audio_complain(audio, report);
    }
    emitter->has_complained = fails;
    return true;
}

static void drop_unseen(khora_audio* audio) {
    khora_world_audio* state = &audio->world;
    size_t kept = 0;
    for (size_t i = 0; i < state->emitter_count; i++) {
        const khora_emitter* emitter = &state->emitters[i];
        if (emitter->seen != state->pass) {
            khora_voice_stop(audio, emitter->voice, 0);
        } else if (kept++ != i) {
            state->emitter_of[emitter->entity.index] = (uint32_t)(kept - 1);
            state->emitters[kept - 1] = *emitter;
        }
    }
    state->emitter_count = kept;
}

khora_result khora_audio_follow_world(khora_audio* audio, const khora_world* world, float delta, khora_error* error) {
    bool has_memory = true;
    khora_error fault = {};
    audio->world.pass++;
    follow_listener(audio, world, delta);
    for (khora_chunk chunk = khora_audio_source_each(world); khora_chunk_next(&chunk);) {
        const khora_audio_source* sources = khora_audio_source_column(&chunk);
        const khora_world_transform* transforms = khora_world_transform_column(&chunk);
        for (size_t i = 0; i < chunk.count; i++) {
            has_memory &= follow_source(audio, chunk.entities[i], &sources[i],
                                        transforms != nullptr ? &transforms[i] : nullptr, delta, &fault);
        }
    }
    drop_unseen(audio);
    return has_memory ? KHORA_OK : khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for audio sources");
}

void khora_audio_leave_world(khora_audio* audio) {
    audio->world.pass++;
    drop_unseen(audio);
}

khora_voice khora_source_voice(const khora_audio* audio, khora_entity entity) {
    const khora_emitter* emitter = find_emitter(&audio->world, entity);
    return emitter != nullptr ? emitter->voice : (khora_voice){};
}
