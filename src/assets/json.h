// A read-only JSON tree, parsed by simdjson. Any number of threads may read one.
#pragma once

#include <khora/base.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_json_document khora_json_document;

// A value, which lasts as long as its document. Zero is an absent value.
typedef struct khora_json {
    const void* document;
    size_t position;
} khora_json;

typedef enum khora_json_kind {
    KHORA_JSON_ABSENT, // Or null.
    KHORA_JSON_BOOLEAN,
    KHORA_JSON_NUMBER,
    KHORA_JSON_STRING,
    KHORA_JSON_ARRAY,
    KHORA_JSON_OBJECT,
} khora_json_kind;

// `padded` says that 64 more bytes can be read after the text, which saves a copy. The text is not kept.
khora_result khora_json_parse(const char* text, size_t size, bool padded, uint32_t most_depth,
                              khora_json_document** document, khora_error* error);

// Accepts null.
void khora_json_destroy(khora_json_document* document);

khora_json khora_json_root(const khora_json_document* document);

// Every function below accepts a value of any kind, and gives nothing for the wrong one.

khora_json_kind khora_json_kind_of(khora_json value);
khora_json khora_json_member(khora_json object, const char* key);
bool khora_json_boolean(khora_json value, bool* result);
bool khora_json_number(khora_json value, double* result);

// Terminated, but it may have zero bytes inside. `length` may be null.
const char* khora_json_string(khora_json value, size_t* length);

// The elements of an array.
size_t khora_json_count(khora_json array);

typedef struct khora_json_cursor {
    khora_json next;
    khora_json end;
    bool in_object;
    khora_json value; // Set by `khora_json_next`.
    const char* key;  // Likewise, in an object.
} khora_json_cursor;

// A cursor before the first element or member.
khora_json_cursor khora_json_each(khora_json container);
bool khora_json_next(khora_json_cursor* cursor);

// Hands the value's compact text to `take`, and returns what that does, or null when out of memory.
const char* khora_json_print(khora_json value, const char* (*take)(void* context, const char* text), void* context);

// json_values.c

// Fills `count` floats from an array of that many numbers, or one from a number. Some may be written on failure too.
bool khora_json_floats(khora_json value, void* floats, size_t count);

// Whether it is a whole number in that range, in whatever notation.
bool khora_json_integer(khora_json value, int64_t least, int64_t most, int64_t* integer);

// The position of a string in a null-terminated list, or -1.
int khora_json_choice(khora_json value, const char* const* choices);

KHORA_END_DECLARATIONS
