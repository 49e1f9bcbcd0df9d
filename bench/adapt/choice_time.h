#pragma once

#include "support/support.h"

// Times the per-frame choice, against its limits.
void time_choices(const bench_run* run);
