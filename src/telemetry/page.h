// The parts of a report that are the same for every log. Its data stands between the two.
#pragma once

#include "telemetry/output.h"

void khora_put_page_opening(khora_output* output);
void khora_put_page_closing(khora_output* output);
