// Writes JSON a piece at a time. With a jansson tree for each line, a log costs twice as much: 1.3% of a frame at
// 144 fps, against 0.67%. Strings that need escapes go to jansson, and the tests hold the rest to it.
#pragma once

#include <khora/base.h>

#include <string.h>

typedef struct khora_output {
    int file;
    int failure; // The first `errno`, after which nothing more is written.
    size_t size;
    char bytes[1 << 16];
} khora_output;

void khora_output_flush(khora_output* output);
void khora_put_bytes(khora_output* output, const char* bytes, size_t size);

// As it is.
static inline void khora_put(khora_output* output, const char* text) {
    khora_put_bytes(output, text, strlen(text));
}

// Each of these writes `before` as it is, and then a value. Numbers ignore the locale, and one that is not finite is 0.

// Safe inside an HTML script element too. If `text` is not UTF-8, its bytes beyond ASCII become '?'.
void khora_put_string(khora_output* output, const char* before, const char* text);
void khora_put_integer(khora_output* output, const char* before, int64_t value);

// `units` over ten to the power of `decimals`, which is from 1 to 18.
void khora_put_decimal(khora_output* output, const char* before, int64_t units, int decimals);

// To four decimals, for what people read.
void khora_put_rounded(khora_output* output, const char* before, double value);

// To nine digits, which give any float back exactly.
void khora_put_exact(khora_output* output, const char* before, float value);
