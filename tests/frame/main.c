#include "fixture.h"

int main() {
    int failures = run_pool_tests() + run_slot_tests() + run_registration_tests() + run_scheduling_tests() +
                   run_time_tests() + run_frame_context_tests() + run_lane_tests() + run_stock_agent_tests() +
                   run_tracing_tests() + run_property_tests();
    return failures != 0;
}
