// Where the mix goes and what clocks it: the device while one is taking samples, and otherwise a clock.
//
// Every function is for the thread that commits.
#pragma once

#include "audio/mixer.h"

typedef struct khora_output khora_output;

// Creates the recording's file, if there is to be one, and does nothing else yet. Borrows `desc`. Null on failure.
khora_output* khora_output_create(const khora_audio_desc* desc, khora_error* error);

// Finish it first. Accepts null.
void khora_output_destroy(khora_output* output);

// Whether it has yet to start, and has a reason to.
bool khora_output_is_wanted(const khora_output* output);

khora_result khora_output_start(khora_output* output, khora_mixer* mixer, khora_error* error);

// Says that a score is about to be published, which should last for `seconds`.
void khora_output_note_commit(khora_output* output, double seconds);

// Stops mixing for good, and closes the recording.
khora_result khora_output_finish(khora_output* output, khora_error* error);

bool khora_output_has_device(const khora_output* output);
