// Walks one line of JSON in place. An hour's log is 270 MB, which jansson takes 10 s just to parse; with this, the
// whole report takes 1.3 s. Strings with escapes or other alphabets go to jansson, and the tests hold the rest to it.
#pragma once

#include <khora/base.h>

// After a fault, every function finds nothing and moves no further.
typedef struct khora_scanner {
    char* at; // In a terminated line.
    const char* fault;
} khora_scanner;

// The next character that is not a space.
char khora_scan_peek(khora_scanner* scanner);

bool khora_scan_is_at_number(khora_scanner* scanner);
double khora_scan_number(khora_scanner* scanner);

// Decodes a string where it stands.
const char* khora_scan_string(khora_scanner* scanner);

// With `index` counting from 0 at the opening bracket, these go to the next value, or past the closing bracket.
bool khora_scan_element(khora_scanner* scanner, size_t index);
const char* khora_scan_key(khora_scanner* scanner, size_t index);

// Checks and passes over any value.
void khora_scan_skip(khora_scanner* scanner);
