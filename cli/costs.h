// Where learnt costs are kept from one run to the next, so that a second run starts at the right quality.
#pragma once

#include "options.h"

void khora_cli_load_costs(khora_engine* engine, const khora_cli_options* options);

// A cache that cannot be written costs only a slower start, so failure is silent.
void khora_cli_save_costs(khora_engine* engine, const khora_cli_options* options);
