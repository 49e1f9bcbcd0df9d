#include "audio/stream.h"

#include <string.h>

// Only frames start the job, so the ring lasts through a long stall. The smallest holds two blocks of the longest step.
enum { RING_MS = 2500, SMALLEST_RING = 1 << 16, SMALLEST_TOP_UP = 4096 };

static size_t free_frames(const khora_stream* stream) {
    uint64_t waiting = atomic_load(&stream->written) - atomic_load(&stream->read);
    return stream->size - KHORA_STREAM_HISTORY - (size_t)waiting;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static khora_result open_file(khora_stream* stream, khora_error* error) {
    const khora_sound* known = &stream->sound->info;
    khora_sound found = *known;
    stream->reader = khora_sound_reader_open(stream->sound->settings, stream->sound->path, &found, error);
    if (stream->reader == nullptr) {
        return error->code;
    }
    if (found.sample_rate != known->sample_rate || found.channels != known->channels || found.frames != known->frames) {
        return khora_fail(error, KHORA_ERROR_IO, "it has changed since it was loaded");
    }
    return stream->next_frame > 0 ? khora_sound_reader_seek(stream->reader, stream->next_frame, error) : KHORA_OK;
}

// Decodes up to the end of the ring or of the file. A file that is shorter than it says is made up with silence.
static khora_result decode_run(khora_stream* stream, uint64_t end, khora_error* error) {
    const khora_sound* info = &stream->sound->info;
    uint64_t written = atomic_load(&stream->written);
    size_t offset = (size_t)written & (stream->size - 1);
    size_t run = smaller((size_t)(end - written), smaller(stream->size - offset, info->frames - stream->next_frame));
    size_t decoded = run;
    khora_result result = khora_sound_reader_read(stream->reader, stream->ring, offset, &decoded, error);
    if (result != KHORA_OK) {
        return result;
    }
    for (int i = 0; i < info->channels; i++) {
        memset(stream->ring[i] + offset + decoded, 0, (run - decoded) * sizeof(float));
    }
    atomic_store(&stream->written, written + run);
    stream->next_frame = (stream->next_frame + run) % info->frames;
    return stream->next_frame == 0 ? khora_sound_reader_seek(stream->reader, 0, error) : KHORA_OK;
}

// Half a ring at most, since with one thread this holds up a frame.
static void decode(void* state, khora_pool*) {
    khora_stream* stream = state;
    khora_result result = stream->reader == nullptr ? open_file(stream, &stream->failure) : KHORA_OK;
    uint64_t end = atomic_load(&stream->written) + smaller(free_frames(stream), stream->size / 2);
    while (result == KHORA_OK && atomic_load(&stream->written) < end) {
        result = decode_run(stream, end, &stream->failure);
    }
}

khora_stream* khora_stream_create(const khora_sound_data* sound, size_t first_frame, khora_pool* pool) {
    size_t size = SMALLEST_RING;
    while (size < (size_t)sound->info.sample_rate * RING_MS / 1000) {
        size *= 2;
    }
    size_t samples = size * (size_t)sound->info.channels;
    khora_stream* stream = khora_allocate(&sound->settings->allocator, 1, sizeof *stream + samples * sizeof(float));
    if (stream == nullptr) {
        return nullptr;
    }
    stream->ring[0] = (float*)(stream + 1);
    stream->ring[1] = stream->ring[0] + samples - size;
    stream->size = size;
    stream->sound = sound;
    stream->next_frame = first_frame % sound->info.frames;
    stream->job = pool != nullptr ? khora_job_create(pool, decode, stream) : nullptr;
    if (pool != nullptr && stream->job == nullptr) {
        khora_stream_destroy(stream);
        return nullptr;
    }
    return stream;
}

void khora_stream_destroy(khora_stream* stream) {
    if (stream != nullptr) {
        khora_job_destroy(stream->job);
        khora_sound_reader_close(stream->reader);
        khora_release(&stream->sound->settings->allocator, stream);
    }
}

bool khora_stream_is_idle(const khora_stream* stream) {
    return stream->job == nullptr || khora_job_is_done(stream->job);
}

khora_result khora_stream_top_up(khora_stream* stream, khora_error* error) {
    if (!khora_stream_is_idle(stream)) {
        return KHORA_OK;
    }
    if (stream->failure.code != KHORA_OK) {
        return khora_fail(error, stream->failure.code, "%s: %s", stream->sound->info.name, stream->failure.message);
    }
    if (free_frames(stream) < SMALLEST_TOP_UP) {
        return KHORA_OK;
    }
    if (stream->job != nullptr) {
        khora_job_start(stream->job);
    } else {
        decode(stream, nullptr);
    }
    return KHORA_OK;
}
