// Frames missed while a model streams into a running scene. It needs a GPU, so it runs only with `--case stream`.
#pragma once

#include "support/support.h"

// Options: `--fps N`, `--height PIXELS` and `--picture PNG`, which saves the last frame.
void run_stream(const bench_run* run);
