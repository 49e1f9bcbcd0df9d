#include "support/support.h"

#include <string.h>

static void allocations_are_zeroed_aligned_and_checked_for_overflow(void**) {
    int* numbers = khora_allocate(nullptr, 1000, sizeof *numbers);
    assert_int_equal((uintptr_t)numbers % 64, 0);
    assert_int_equal(numbers[999], 0);
    khora_release(nullptr, numbers);
    assert_null(khora_allocate(nullptr, SIZE_MAX / 2, 4));
}

static void a_growing_array_keeps_its_items_even_when_growth_fails(void**) {
    test_allocator counts = {};
    khora_allocator allocator = test_allocator_hooks(&counts);
    int* items = nullptr;
    size_t capacity = 0;
    for (int i = 0; i < 1024; i++) {
        assert_true(KHORA_RESERVE(&allocator, items, capacity, i + 1));
        assert_int_equal(items[i], 0);
        items[i] = i;
    }
    assert_int_equal(counts.calls, 11); // 1, 2, 4 ... 1024
    counts.fail_at = counts.calls + 1;
    assert_false(KHORA_RESERVE(&allocator, items, capacity, 1025));
    assert_int_equal(capacity, 1024);
    assert_int_equal(items[700], 700);
    khora_release(&allocator, items);
    assert_int_equal(counts.live, 0);
}

static void messages_cannot_steer_a_terminal(void**) {
    khora_error error;
    assert_int_equal(khora_fail(&error, KHORA_ERROR_IO, "%s", "a\x1b[2J\n\xC2\x9B\xC3\xA9"), KHORA_ERROR_IO);
    assert_string_equal(error.message, "a?[2J???\xC3\xA9");

    test_log log = {};
    khora_logger logger = test_log_hooks(&log);
    khora_log(&logger, KHORA_LOG_INFO, "%s", "one\ntwo %n");
    assert_string_equal(log.lines[0], "one?two %n");
}

static void an_error_can_be_wrapped_in_place(void**) {
    khora_error error;
    khora_fail(&error, KHORA_ERROR_FORMAT, "too short");
    khora_fail(&error, error.code, "a.glb: %s", error.message);
    assert_string_equal(error.message, "a.glb: too short");
}

static void a_manual_clock_sleeps_only_forwards(void**) {
    int64_t time = 5;
    khora_clock clock = khora_manual_clock(&time);
    khora_sleep_until(&clock, 9);
    khora_sleep_until(&clock, 7);
    assert_int_equal(khora_now(&clock), 9);
}

static void the_system_clock_never_wakes_early(void**) {
    int64_t due = khora_now(nullptr) + 2000000;
    khora_sleep_until(nullptr, due);
    assert_true(khora_now(nullptr) >= due);
}

// The published first outputs of SplitMix64 for seed 0, and the FNV-1a test vector for "foobar".
static void random_numbers_and_hashes_match_their_references(void**) {
    khora_random random = {};
    assert_true(khora_random_bits(&random) == 0xE220A8397B1DCDAFU);
    assert_true(khora_random_bits(&random) == 0x6E789E6AA1B965F4U);
    assert_true(khora_hash(0, "foobar", 6) == 0x85944171F73967E8U);
    for (int i = 0; i < 1000; i++) {
        assert_int_in_range(khora_random_below(&random, 7), 0, 6);
        float number = khora_random_between(&random, -2, 3);
        assert_true(number >= -2 && number <= 3);
    }
}

static void a_long_message_ends_on_a_whole_character(void**) {
    khora_error error;
    for (int inside = 1; inside < 4; inside++) {
        int padding = (int)sizeof error.message - 1 - inside;
        khora_fail(&error, KHORA_ERROR_FAILED, "%*s\xF0\x9F\x8F\xAE", padding, "");
        assert_int_equal(strlen(error.message), padding);
    }
}

static void resident_memory_counts_what_is_touched(void**) {
    enum { SIZE = 32 << 20 };
    uint64_t before = khora_resident_memory();
    if (before == 0) {
        print_message("skipped: this system does not report resident memory\n");
        skip();
    }
    void* memory = khora_allocate(nullptr, SIZE, 1);
    assert_int_in_range(khora_resident_memory() - before, SIZE / 2, 8 * (int64_t)SIZE);
    khora_release(nullptr, memory);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_are_zeroed_aligned_and_checked_for_overflow),
        cmocka_unit_test(a_growing_array_keeps_its_items_even_when_growth_fails),
        cmocka_unit_test(messages_cannot_steer_a_terminal),
        cmocka_unit_test(a_long_message_ends_on_a_whole_character),
        cmocka_unit_test(resident_memory_counts_what_is_touched),
        cmocka_unit_test(an_error_can_be_wrapped_in_place),
        cmocka_unit_test(a_manual_clock_sleeps_only_forwards),
        cmocka_unit_test(the_system_clock_never_wakes_early),
        cmocka_unit_test(random_numbers_and_hashes_match_their_references),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
