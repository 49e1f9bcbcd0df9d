#include "gpu/shaders.h"

#include <stdio.h>
#include <string.h>

enum { MAX_SHADER_SIZE = 1 << 20, PATH_SIZE = 4096 };

static bool set_has(const shader_set* set, int file) {
    return (set->bits[file / 64] >> (file % 64)) & 1;
}

static void set_add(shader_set* set, int file) {
    set->bits[file / 64] |= (uint64_t)1 << (file % 64);
}

bool khora_shader_sets_meet(const shader_set* a, const shader_set* b) {
    uint64_t shared = 0;
    for (int i = 0; i < KHORA_COUNT(a->bits); i++) {
        shared |= a->bits[i] & b->bits[i];
    }
    return shared != 0;
}

bool khora_open_shaders(shader_library* library, const khora_allocator* allocator, const char* directory) {
    library->allocator = allocator;
    if (!directory) {
        return true;
    }
    size_t size = strlen(directory) + 1;
    library->directory = khora_allocate(allocator, size, 1);
    if (library->directory) {
        memcpy(library->directory, directory, size);
    }
    return library->directory != nullptr;
}

void khora_close_shaders(shader_library* library) {
    for (int i = 0; i < library->count; i++) {
        khora_release(library->allocator, library->files[i].edited);
    }
    khora_release(library->allocator, library->directory);
}

static int find_file(const shader_library* library, const char* name, size_t length) {
    for (int i = 0; i < library->count; i++) {
        const char* known = library->files[i].name;
        if (strlen(known) == length && memcmp(known, name, length) == 0) {
            return i;
        }
    }
    return -1;
}

static void file_path(const shader_library* library, int file, char* path, size_t size) {
    const char* name = library->files[file].name;
    int folder = (int)strcspn(name, "/");
    snprintf(path, size, "%s/%.*s/shaders%s", library->directory, folder, name, name + folder);
}

static char* read_text(const khora_allocator* allocator, const char* path) {
    FILE* file = fopen(path, "rb");
    if (!file) {
        return nullptr;
    }
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    char* text = size > 0 && size <= MAX_SHADER_SIZE ? khora_allocate(allocator, (size_t)size + 1, 1) : nullptr;
    if (text && (fseek(file, 0, SEEK_SET) != 0 || fread(text, 1, (size_t)size, file) != (size_t)size)) {
        khora_release(allocator, text);
        text = nullptr;
    }
    fclose(file);
    return text;
}

// A file that is missing or empty, as it is while an editor saves it, keeps its last text.
static bool reread_file(shader_library* library, int file) {
    shader_entry* entry = &library->files[file];
    char path[PATH_SIZE];
    file_path(library, file, path, sizeof path);
    char* text = read_text(library->allocator, path);
    if (!text) {
        return false;
    }
    bool changed = strcmp(text, entry->edited ? entry->edited : entry->embedded) != 0;
    khora_release(library->allocator, entry->edited);
    entry->edited = text;
    return changed;
}

shader_set khora_reread_shaders(shader_library* library) {
    shader_set changed = {};
    for (int i = 0; i < library->count && library->directory; i++) {
        if (reread_file(library, i)) {
            set_add(&changed, i);
        }
    }
    return changed;
}

khora_result khora_add_shader_files(shader_library* library, const khora_shader_file* files, khora_error* error) {
    for (; files->name; files++) {
        if (find_file(library, files->name, strlen(files->name)) >= 0) {
            continue;
        }
        if (library->count == MAX_SHADERS) {
            return khora_fail(error, KHORA_ERROR_LIMIT, "%s is past the limit of %d shader files", files->name,
                              MAX_SHADERS);
        }
        library->files[library->count++] = (shader_entry){files->name, files->text, nullptr};
        if (library->directory) {
            reread_file(library, library->count - 1);
        }
    }
    return KHORA_OK;
}

static bool is_edited(const shader_source* source, int file) {
    return source->library->files[file].edited && !source->embedded_only;
}

void khora_shader_location(const shader_source* source, int file, char* location, size_t size) {
    if (is_edited(source, file)) {
        file_path(source->library, file, location, size);
    } else {
        snprintf(location, size, "%s", source->library->files[file].name);
    }
}

// A file that is being read.
typedef struct reader {
    const char* next;
    line_origin at;
    int depth;   // Of open conditions.
    int skipped; // The depth of the condition that is false, or 0.
} reader;

static khora_result fail_at(const shader_source* source, line_origin at, const char* cause, khora_error* error) {
    char location[PATH_SIZE];
    khora_shader_location(source, at.file, location, sizeof location);
    return khora_fail(error, KHORA_ERROR_FORMAT, "%s:%d: %s", location, at.line, cause);
}

static reader open_file(shader_source* source, int file) {
    const shader_entry* entry = &source->library->files[file];
    const char* text = is_edited(source, file) ? entry->edited : entry->embedded;
    set_add(&source->files, file);
    return (reader){.next = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text, .at = {file, 0}};
}

static bool is_defined(const char* defines, const char* name, size_t length) {
    while (*defines) {
        size_t word = strcspn(defines, " ");
        if (word == length && memcmp(defines, name, length) == 0) {
            return true;
        }
        defines += word + (defines[word] == ' ');
    }
    return false;
}

static bool condition_holds(const char* defines, const char* terms) {
    for (;;) {
        terms += strspn(terms, " \t");
        bool negated = *terms == '!';
        terms += negated;
        size_t length = strcspn(terms, " \t\r\n/");
        if (length == 0) {
            return false;
        }
        if (is_defined(defines, terms, length) != negated) {
            return true;
        }
        terms += length;
    }
}

static bool starts_with(const char* text, const char* prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Returns what is wrong with the directive, or null. An include sets `included`.
static const char* follow_directive(const shader_source* source, reader* file, const char* line, int* included) {
    if (starts_with(line, "#if ")) {
        file->depth++;
        if (!file->skipped && !condition_holds(source->defines, line + 4)) {
            file->skipped = file->depth;
        }
    } else if (starts_with(line, "#else") && file->depth > 0) {
        if (file->skipped == 0 || file->skipped == file->depth) {
            file->skipped = file->depth - file->skipped;
        }
    } else if (starts_with(line, "#endif") && file->depth > 0) {
        file->skipped = file->skipped == file->depth ? 0 : file->skipped;
        file->depth--;
    } else if (!starts_with(line, "#include \"")) {
        return "this directive is unknown, or has no #if";
    } else if (!file->skipped) {
        const char* name = line + strlen("#include \"");
        *included = find_file(source->library, name, strcspn(name, "\"\n"));
        return *included < 0 ? "there is no such shader to include" : nullptr;
    }
    return nullptr;
}

static bool append_line(shader_source* source, const char* line, size_t length, line_origin at) {
    const khora_allocator* allocator = source->library->allocator;
    if (!KHORA_RESERVE(allocator, source->text, source->capacity, source->length + length + 2) ||
        !KHORA_RESERVE(allocator, source->origins, source->line_capacity, source->line_count + 1)) {
        return false;
    }
    memcpy(source->text + source->length, line, length);
    source->length += length;
    source->text[source->length++] = '\n';
    source->origins[source->line_count++] = at;
    return true;
}

static khora_result read_line(shader_source* source, reader* file, int* included, khora_error* error) {
    const char* line = file->next;
    size_t length = strcspn(line, "\n");
    file->next += length + (line[length] == '\n');
    file->at.line++;
    const char* first = line + strspn(line, " \t");
    if (*first == '#') {
        const char* fault = follow_directive(source, file, first, included);
        return fault ? fail_at(source, file->at, fault, error) : KHORA_OK;
    }
    if (!file->skipped && !append_line(source, line, length, file->at)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory while reading a shader");
    }
    return KHORA_OK;
}

khora_result khora_expand_shader(shader_source* source, const char* name, khora_error* error) {
    int first = find_file(source->library, name, strlen(name));
    if (first < 0) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "there is no shader %s: add it with khora_gpu_add_shaders", name);
    }

    // Each file is taken once, so this is deep enough.
    reader open[MAX_SHADERS];
    open[0] = open_file(source, first);
    khora_result result = KHORA_OK;
    for (int top = 0; top >= 0 && result == KHORA_OK;) {
        reader* file = &open[top];
        int included = -1;
        if (*file->next) {
            result = read_line(source, file, &included, error);
        } else if (file->depth > 0) {
            result = fail_at(source, file->at, "an #if has no #endif", error);
        } else {
            top--;
        }
        if (included >= 0 && !set_has(&source->files, included)) {
            open[++top] = open_file(source, included);
        }
    }
    return result;
}

void khora_free_shader_source(shader_source* source) {
    khora_release(source->library->allocator, source->text);
    khora_release(source->library->allocator, source->origins);
}
