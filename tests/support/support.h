// What every test includes: cmocka, an allocator that counts and fails, a log that can be searched, and test data.
#pragma once

#include <khora/base.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>

#include <cmocka.h>

typedef struct test_allocator {
    atomic_long calls;   // Allocations asked for.
    atomic_long live;    // Allocations not yet released.
    atomic_long fail_at; // Refuses the call with this number, counted from 1.
} test_allocator;

khora_allocator test_allocator_hooks(test_allocator* allocator);

typedef struct test_log {
    atomic_int count;
    char lines[64][512]; // The first 64.
} test_log;

khora_logger test_log_hooks(test_log* log);

// The number of kept lines that contain `text`.
int test_log_count(const test_log* log, const char* text);

void assert_contains(const char* text, const char* part);

// Writes the path of a third-party test file, or skips the test when KHORA_TEST_DATA has no such file.
void test_data_path(char* path, size_t size, const char* relative);

// Removes a folder with all that is in it. Zero on success.
int test_remove_folder(const char* path);
