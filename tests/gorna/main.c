#include "stage.h"

int main(int argument_count, char** arguments) {
    if (argument_count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    return run_solver_tests() + run_adaptation_tests() + run_gpu_tests() + run_pacing_tests() + run_controls_tests() +
           run_sensors_tests();
}
