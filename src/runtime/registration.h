// Adding and removing agents, which involves both the scheduler and GORNA.
#pragma once

#include "frame/scheduler.h"

// Removes every agent, the newest first.
void khora_remove_all_agents(khora_runtime* runtime);
