// All that the host and its C++ plug-in share: two slot types, each declared once, and an entry point.
#pragma once

#include <khora/core.h>

typedef struct prime_question {
    int below;
} prime_question;
KHORA_SLOT(prime_question)

typedef struct prime_answer {
    int count;
} prime_answer;
KHORA_SLOT(prime_answer)

KHORA_BEGIN_DECLARATIONS

// Adds an agent that answers the question on the bus.
KHORA_API khora_agent_id add_prime_agent(khora_runtime* runtime, khora_error* error);

KHORA_END_DECLARATIONS
