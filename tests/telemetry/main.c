#include "game.h"

int main() {
    char folder[] = "telemetry-test-XXXXXX";
    if (mkdtemp(folder) == nullptr || chdir(folder) != 0) {
        return 1;
    }
    int failures = run_json_tests() + run_log_tests() + run_summary_tests() + run_report_tests() + run_trace_tests();
    return chdir("..") != 0 || test_remove_folder(folder) != 0 || failures != 0;
}
