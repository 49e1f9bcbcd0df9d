// The shader files, and the preprocessor that makes WGSL of them.
#pragma once

#include <khora/gpu.h>

enum { MAX_SHADERS = 256 };

typedef struct shader_set {
    uint64_t bits[MAX_SHADERS / 64];
} shader_set;

typedef struct shader_entry {
    const char* name;
    const char* embedded;
    char* edited; // From the shader directory, or null.
} shader_entry;

typedef struct shader_library {
    const khora_allocator* allocator;
    char* directory;
    shader_entry files[MAX_SHADERS];
    int count;
} shader_library;

typedef struct line_origin {
    int file;
    int line;
} line_origin;

// A shader with its includes in place. Set the first three fields and zero the rest.
typedef struct shader_source {
    const shader_library* library;
    const char* defines;
    bool embedded_only;

    char* text;
    size_t length;
    size_t capacity;
    line_origin* origins; // One for each line of `text`.
    size_t line_count;
    size_t line_capacity;
    shader_set files;
} shader_source;

bool khora_open_shaders(shader_library* library, const khora_allocator* allocator, const char* directory);
void khora_close_shaders(shader_library* library);
khora_result khora_add_shader_files(shader_library* library, const khora_shader_file* files, khora_error* error);

// Reads the shader directory again, and returns the files whose text has changed.
shader_set khora_reread_shaders(shader_library* library);

bool khora_shader_sets_meet(const shader_set* a, const shader_set* b);

// Free the source afterwards, also if this fails.
khora_result khora_expand_shader(shader_source* source, const char* name, khora_error* error);
void khora_free_shader_source(shader_source* source);

// Writes the file's path if its text came from the shader directory, and otherwise its name.
void khora_shader_location(const shader_source* source, int file, char* location, size_t size);
