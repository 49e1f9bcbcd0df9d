// Writing the files that a test reads. A write that fails also fails the test.
#pragma once

#include <stddef.h>

void test_write_file(const char* path, const void* bytes, size_t size);
void test_write_text(const char* path, const char* text);

// Makes every folder above the file that `path` names. It changes the text meanwhile.
void test_make_folders(char* path);

// Turns each ' into ", so that a test can spell JSON without backslashes.
void test_swap_quotes(char* text, size_t size);
