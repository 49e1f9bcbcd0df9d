// The log's words for `khora_hold`.
#pragma once

#include <khora/gorna.h>

static const char* const khora_hold_names[] = {
    [KHORA_HOLD_NONE] = "",       [KHORA_HOLD_TRIAL] = "trial", [KHORA_HOLD_PIN] = "pin",
    [KHORA_HOLD_BOUND] = "bound", [KHORA_HOLD_MODE] = "mode",
};
