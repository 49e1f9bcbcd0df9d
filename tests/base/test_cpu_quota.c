#include "base/cpu_quota.h"
#include "support/files.h"
#include "support/support.h"

#include <khora/pool.h>

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int make_root(void** state) {
    *state = mkdtemp(strdup("cpu-quota-XXXXXX"));
    return *state == nullptr;
}

static int remove_root(void** state) {
    int failed = test_remove_folder(*state);
    free(*state);
    return failed;
}

static void write_file(const char* root, const char* relative, const char* text) {
    char path[512];
    snprintf(path, sizeof path, "%s%s", root, relative);
    test_make_folders(path);
    test_write_text(path, text);
}

static void the_tightest_group_above_the_process_counts(void** state) {
    assert_int_equal(khora_limit_to_cpu_quota(*state, 16), 16);
    write_file(*state, "/proc/self/cgroup", "0::/games/one\n");
    write_file(*state, "/sys/fs/cgroup/games/one/cpu.max", "max 100000\n");
    assert_int_equal(khora_limit_to_cpu_quota(*state, 16), 16);
    write_file(*state, "/sys/fs/cgroup/games/cpu.max", "250000 100000\n");
    assert_int_equal(khora_limit_to_cpu_quota(*state, 16), 3);
    assert_int_equal(khora_limit_to_cpu_quota(*state, 2), 2);
}

static void a_container_with_version_1_groups_sees_its_quota_at_the_root(void** state) {
    write_file(*state, "/proc/self/cgroup", "5:cpuset:/box\n4:cpu,cpuacct:/box\n");
    write_file(*state, "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_file(*state, "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(khora_limit_to_cpu_quota(*state, 8), 8);
    write_file(*state, "/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(khora_limit_to_cpu_quota(*state, 8), 4);
}

static void the_affinity_mask_counts(void**) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(khora_usable_cores(), 1);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_tightest_group_above_the_process_counts, make_root, remove_root),
        cmocka_unit_test_setup_teardown(a_container_with_version_1_groups_sees_its_quota_at_the_root, make_root,
                                        remove_root),
        cmocka_unit_test(the_affinity_mask_counts),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
