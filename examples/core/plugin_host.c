// A C host for the agent in plugin.cpp. The two meet only through slots, which need no registry of types.
#include "plugin.h"

#include <stdio.h>

int main() {
    khora_error error = {};
    khora_runtime* runtime = khora_runtime_create(&(khora_runtime_desc){.gorna.quality = KHORA_QUALITY_MAX}, &error);
    if (runtime != nullptr && add_prime_agent(runtime, &error).generation != 0) {
        khora_engine_context* frame = khora_runtime_begin_frame(runtime);
        prime_question_put(frame->bus, &(prime_question){.below = 1000000});
        khora_runtime_run(runtime, &error);
        const prime_answer* answer = prime_answer_get(frame->deck);
        if (answer != nullptr) {
            printf("%d primes below a million\n", answer->count);
        }
        khora_runtime_end_frame(runtime);
    }
    fputs(error.message, stderr);
    khora_runtime_destroy(runtime);
    return error.code != KHORA_OK;
}
