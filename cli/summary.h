// What a live run prints as it ends.
#pragma once

#include <khora/telemetry.h>

void khora_cli_print_summary(const khora_statistics* statistics, const char* adapter);
