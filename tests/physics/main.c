#include "scene.h"

int main(int count, char** arguments) {
    if (count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    return run_motion_tests() + run_contact_tests() + run_joint_tests() + run_character_tests() + run_fault_tests() +
           run_edit_tests() + run_model_tests() + run_shape_tests() + run_adaptation_tests();
}
