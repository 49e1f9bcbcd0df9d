// A long sound on its way to one voice: a job decodes into a ring, from which the mix reads.
//
// The job goes round and round the file. Whether the voice loops is for the mix to decide.
#pragma once

#include "assets/sound_data.h"

#include <stdatomic.h>

// Frames behind its place that the mix may still read.
enum { KHORA_STREAM_HISTORY = 256 };

typedef struct khora_stream {
    float* ring[2];
    size_t size;              // Frames; a power of two.
    _Atomic uint64_t written; // Frames so far, by the job.
    _Atomic uint64_t read;    // And by the mix.

    // The job's while it runs.
    const khora_sound_data* sound;
    khora_sound_reader* reader;
    size_t next_frame;
    khora_error failure;

    khora_job* job;
} khora_stream;

// The rest is for the thread that commits.

// `pool` may be null. Null when out of memory.
khora_stream* khora_stream_create(const khora_sound_data* sound, size_t first_frame, khora_pool* pool);

// Waits for the job. Accepts null.
void khora_stream_destroy(khora_stream* stream);

bool khora_stream_is_idle(const khora_stream* stream);

// Starts decoding if there is room for more. Fails if an earlier decoding did.
khora_result khora_stream_top_up(khora_stream* stream, khora_error* error);
