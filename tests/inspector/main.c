#include "inspector/user.h"

int main() {
    return run_routing_tests() + run_controls_tests() + run_world_tests();
}
