// An agent in a C++ shared library. It counts primes exactly, or estimates them when there is no time for that.
#include "plugin.h"

#include <array>
#include <cmath>
#include <exception>
#include <vector>

namespace {

int sieve(int below) {
    std::vector<bool> composite(static_cast<size_t>(below));
    int count = 0;
    for (size_t number = 2; number < composite.size(); number++) {
        if (composite[number]) {
            continue;
        }
        count++;
        for (size_t multiple = 2 * number; multiple < composite.size(); multiple += number) {
            composite[multiple] = true;
        }
    }
    return count;
}

int estimate(int below) {
    return static_cast<int>(below / (std::log(below) - 1));
}

// An exception must not cross into C, so it becomes an error, and the agent falls back to its other lane.
template <int (*count)(int)> khora_result answer(void* /*state*/, khora_lane_context* context) noexcept {
    const prime_question* question = prime_question_get(context->engine->bus);
    if (question == nullptr) {
        return KHORA_ERROR_MISSING_DATA;
    }
    try {
        const prime_answer found{count(question->below)};
        prime_answer_put(context->engine->deck, &found);
        return KHORA_OK;
    } catch (const std::exception& exception) {
        return khora_fail(context->error, KHORA_ERROR_FAILED, "%s", exception.what());
    }
}

} // namespace

khora_agent_id add_prime_agent(khora_runtime* runtime, khora_error* error) {
    const std::array lanes{khora_lane{.name = "Sieve", .execute = answer<sieve>, .fails_cleanly = true},
                           khora_lane{.name = "Estimate", .execute = answer<estimate>, .quality = 0.3f}};
    const khora_slot_type writes = prime_answer_slot();
    const khora_stock_agent agent{
        .info = {.name = "primes", .access = KHORA_ACCESS_ISOLATED, .deck_writes = &writes, .deck_write_count = 1},
        .lanes = lanes.data(),
        .lane_count = static_cast<int>(lanes.size()),
    };
    return khora_add_stock_agent(runtime, &agent, error);
}
