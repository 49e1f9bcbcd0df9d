#include "support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void* counted_allocate(void* context, size_t size, size_t alignment) {
    (void)alignment; // The default allocator aligns to a cache line, which is the most that is asked.
    test_allocator* allocator = context;
    if (++allocator->calls == allocator->fail_at) {
        return nullptr;
    }
    void* memory = khora_allocate_uninitialized(nullptr, size, 1);
    allocator->live += memory != nullptr;
    return memory;
}

static void counted_release(void* context, void* memory) {
    test_allocator* allocator = context;
    allocator->live--;
    khora_release(nullptr, memory);
}

khora_allocator test_allocator_hooks(test_allocator* allocator) {
    return (khora_allocator){.allocate = counted_allocate, .release = counted_release, .context = allocator};
}

static void keep_line(void* context, khora_log_level, const char* message) {
    test_log* log = context;
    int line = log->count++;
    if (line < KHORA_COUNT(log->lines)) {
        snprintf(log->lines[line], sizeof log->lines[line], "%s", message);
    }
}

khora_logger test_log_hooks(test_log* log) {
    return (khora_logger){.write = keep_line, .context = log};
}

int test_log_count(const test_log* log, const char* text) {
    int found = 0;
    for (int i = 0; i < log->count && i < KHORA_COUNT(log->lines); i++) {
        found += strstr(log->lines[i], text) != nullptr;
    }
    return found;
}

void assert_contains(const char* text, const char* part) {
    if (strstr(text, part) == nullptr) {
        fail_msg("\"%s\" does not contain \"%s\"", text, part);
    }
}

void test_data_path(char* path, size_t size, const char* relative) {
    const char* root = getenv("KHORA_TEST_DATA");
    snprintf(path, size, "%s/%s", root != nullptr ? root : KHORA_DEFAULT_TEST_DATA, relative);
    struct stat status;
    if (stat(path, &status) != 0) {
        print_message("skipped: no %s; set KHORA_TEST_DATA to the test data's folder\n", relative);
        skip();
    }
}

static int remove_entry(const char* path, const struct stat*, int, struct FTW*) {
    return remove(path);
}

int test_remove_folder(const char* path) {
    return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
