#include "support/files.h"

#include "support/support.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

void test_write_file(const char* path, const void* bytes, size_t size) {
    FILE* file = fopen(path, "wb");
    assert_non_null(file);
    size_t written = fwrite(bytes, 1, size, file);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(written, size);
}

void test_write_text(const char* path, const char* text) {
    test_write_file(path, text, strlen(text));
}

void test_make_folders(char* path) {
    for (char* slash = strchr(path, '/'); slash != nullptr; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

void test_swap_quotes(char* text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\'') {
            text[i] = '"';
        }
    }
}
