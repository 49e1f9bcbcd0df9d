#include "stage.h"

// An argument picks tests by name, with * for any text.
int main(int count, char** arguments) {
    const struct CMUnitTest* const files[] = {brdf_tests, lanes_tests, shadow_tests, environment_tests};
    struct CMUnitTest tests[64] = {};
    int test_count = 0;
    for (int i = 0; i < KHORA_COUNT(files); i++) {
        for (const struct CMUnitTest* test = files[i]; test->name != nullptr; test++) {
            tests[test_count++] = *test;
        }
    }
    if (count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    return cmocka_run_group_tests(tests, stage_open, stage_close);
}
