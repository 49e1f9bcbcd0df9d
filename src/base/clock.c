#include "base/system.h"

static int64_t read_manual_clock(void* context) {
    return *(const int64_t*)context;
}

static void advance_manual_clock(void* context, int64_t time) {
    int64_t* now = context;
    if (time > *now) {
        *now = time;
    }
}

khora_clock khora_manual_clock(int64_t* time) {
    return (khora_clock){.now = read_manual_clock, .sleep_until = advance_manual_clock, .context = time};
}

KHORA_EVERY_FRAME int64_t khora_now(const khora_clock* clock) {
    return clock != nullptr && clock->now != nullptr ? clock->now(clock->context) : khora_system_now();
}

void khora_sleep_until(const khora_clock* clock, int64_t time) {
    if (clock == nullptr || clock->now == nullptr) {
        khora_system_sleep_until(time);
    } else if (clock->sleep_until != nullptr) {
        clock->sleep_until(clock->context, time);
    }
}
