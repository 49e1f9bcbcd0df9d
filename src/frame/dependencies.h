// Refusing dependencies that no order could satisfy.
#pragma once

#include "frame/agent_entry.h"

// For an agent that has just been linked into an otherwise sound graph: finds a cycle, or a hard dependency on an
// agent of a later phase, and names the agents in it.
khora_result khora_check_dependencies(khora_runtime* runtime, khora_agent_entry* agent, khora_error* error);
