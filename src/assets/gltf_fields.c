// The reader's faults, its memory, and checked fields of JSON.
#include "assets/gltf_reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stdio.h>
#include <string.h>

// A file can hold any number of faults, and the log should stay readable.
enum { MOST_WARNINGS = 100 };

// A PNG of one colour expands about 1,400 times, and a few images in any format fit in what is always allowed.
enum { ALWAYS_ALLOWED = 512 << 20, MOST_EXPANSION = 2048, BYTES_HASHED = 512 };

// Names the file, and the item that is being read.
[[gnu::format(printf, 4, 0)]] static void describe(const khora_gltf* gltf, khora_error* error, khora_result code,
                                                   const char* format, va_list arguments) {
    char text[sizeof error->message];
    vsnprintf(text, sizeof text, format, arguments);
    if (gltf->place != nullptr) {
        khora_fail(error, code, "%s: %s[%d]: %s", gltf->model->path, gltf->place, gltf->place_index, text);
    } else {
        khora_fail(error, code, "%s: %s", gltf->model->path, text);
    }
}

void khora_gltf_fail(khora_gltf* gltf, khora_result code, const char* format, ...) {
    if (!atomic_exchange(&gltf->stopped, true)) {
        va_list arguments;
        va_start(arguments, format);
        describe(gltf, &gltf->error, code, format, arguments);
        va_end(arguments);
    }
}

void khora_gltf_warn(khora_gltf* gltf, const char* format, ...) {
    if (!khora_gltf_going(gltf) || gltf->warnings > MOST_WARNINGS) {
        return;
    }
    khora_error warning;
    va_list arguments;
    va_start(arguments, format);
    describe(gltf, &warning, KHORA_OK, gltf->warnings++ < MOST_WARNINGS ? format : "further warnings are left out",
             arguments);
    va_end(arguments);
    khora_log(&gltf->settings->logger, KHORA_LOG_WARNING, "%s", warning.message);
}

void khora_gltf_count_input(khora_gltf* gltf, const khora_file* file) {
    uint64_t key = khora_hash(file->size, file->bytes, file->size < BYTES_HASHED ? file->size : BYTES_HASHED);
    if (!khora_map_reserve(&gltf->inputs, &gltf->settings->allocator)) {
        khora_gltf_fail(gltf, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    } else if (khora_map_get(&gltf->inputs, key) == 0) {
        khora_map_put(&gltf->inputs, key, 1);
        gltf->input_size += file->size;
    }
}

bool khora_gltf_has_room(khora_gltf* gltf, uint64_t bytes) {
    uint64_t limit = gltf->settings->limits.decoded_size;
    uint64_t earned = ALWAYS_ALLOWED + MOST_EXPANSION * gltf->input_size;
    limit = gltf->settings->limits_expansion && earned < limit ? earned : limit;
    if (bytes > limit - gltf->charged || bytes > PTRDIFF_MAX) {
        khora_gltf_fail(gltf, KHORA_ERROR_LIMIT,
                        "its %" PRIu64 " bytes decode to more than the limit of %" PRIu64 " (limits.decoded_size)",
                        gltf->input_size, limit);
    }
    return khora_gltf_going(gltf);
}

bool khora_gltf_charge(khora_gltf* gltf, uint64_t bytes) {
    if (!khora_gltf_has_room(gltf, bytes)) {
        return false;
    }
    gltf->charged += bytes;
    return true;
}

void* khora_gltf_allocate(khora_gltf* gltf, khora_storage* storage, uint64_t count, size_t item_size) {
    uint64_t bytes = 0;
    if (!khora_gltf_charge(gltf, ckd_mul(&bytes, count, item_size) ? UINT64_MAX : bytes)) {
        return nullptr;
    }
    gltf->model->counts.decoded_bytes += storage == gltf->out.storage ? bytes : 0;
    void* memory = khora_storage_allocate(storage, bytes);
    if (memory == nullptr) {
        khora_gltf_fail(gltf, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    return memory;
}

static void* allocate_zeroed(khora_gltf* gltf, khora_storage* storage, uint64_t count, size_t item_size) {
    void* memory = khora_gltf_allocate(gltf, storage, count, item_size);
    return memory != nullptr ? memset(memory, 0, count * item_size) : nullptr;
}

void* khora_gltf_kept(khora_gltf* gltf, uint64_t count, size_t item_size) {
    return allocate_zeroed(gltf, gltf->out.storage, count, item_size);
}

void* khora_gltf_scratch(khora_gltf* gltf, uint64_t count, size_t item_size) {
    return allocate_zeroed(gltf, gltf->scratch, count, item_size);
}

static bool is_absent(khora_json value) {
    return value.document == nullptr;
}

static khora_json member_of_kind(khora_gltf* gltf, khora_json parent, const char* key, khora_json_kind kind,
                                 const char* kind_name) {
    khora_json value = khora_json_member(parent, key);
    if (is_absent(value) || khora_json_kind_of(value) == kind) {
        return value;
    }
    KHORA_GLTF_INVALID(gltf, "\"%s\" is not %s", key, kind_name);
    return (khora_json){};
}

static void fail_as_missing(khora_gltf* gltf, const char* key) {
    KHORA_GLTF_INVALID(gltf, "\"%s\" is missing", key);
}

khora_json khora_gltf_object(khora_gltf* gltf, khora_json parent, const char* key) {
    return member_of_kind(gltf, parent, key, KHORA_JSON_OBJECT, "an object");
}

khora_json khora_gltf_array(khora_gltf* gltf, khora_json parent, const char* key) {
    return member_of_kind(gltf, parent, key, KHORA_JSON_ARRAY, "an array");
}

khora_json khora_gltf_extension(khora_gltf* gltf, khora_json parent, const char* name) {
    return khora_gltf_object(gltf, khora_gltf_object(gltf, parent, "extensions"), name);
}

khora_gltf_list khora_gltf_objects(khora_gltf* gltf, khora_json parent, const char* key) {
    khora_json array = khora_gltf_array(gltf, parent, key);
    khora_gltf_list list = {khora_gltf_allocate(gltf, gltf->scratch, khora_json_count(array), sizeof(khora_json)), 0};
    for (khora_json_cursor item = khora_json_each(array); list.items != nullptr && khora_json_next(&item);) {
        if (khora_json_kind_of(item.value) != KHORA_JSON_OBJECT) {
            KHORA_GLTF_INVALID(gltf, "%s[%d] is not an object", key, list.count);
            return (khora_gltf_list){};
        }
        list.items[list.count++] = item.value;
    }
    return list;
}

bool khora_gltf_flag(khora_gltf* gltf, khora_json parent, const char* key) {
    bool flag = false;
    khora_json_boolean(member_of_kind(gltf, parent, key, KHORA_JSON_BOOLEAN, "true or false"), &flag);
    return flag;
}

float khora_gltf_number(khora_gltf* gltf, khora_json parent, const char* key, float otherwise) {
    khora_json_floats(member_of_kind(gltf, parent, key, KHORA_JSON_NUMBER, "a number"), &otherwise, 1);
    return otherwise;
}

bool khora_gltf_numbers(khora_gltf* gltf, khora_json parent, const char* key, void* numbers, int count) {
    khora_json value = khora_json_member(parent, key);
    bool valid = !is_absent(value) && khora_json_floats(value, numbers, (size_t)count);
    if (!valid && !is_absent(value)) {
        KHORA_GLTF_INVALID(gltf, "\"%s\" is not %d number%s", key, count, count == 1 ? "" : "s");
    }
    return valid;
}

// The bound keeps sums and products with a stride far from overflowing.
static bool read_integer(khora_gltf* gltf, khora_json value, const char* key, uint64_t* integer) {
    int64_t found = 0;
    if (!khora_json_integer(value, 0, INT64_C(1) << 48, &found)) {
        KHORA_GLTF_INVALID(gltf, "\"%s\" is not a whole number from 0 to 2^48", key);
        return false;
    }
    *integer = (uint64_t)found;
    return true;
}

uint64_t khora_gltf_size(khora_gltf* gltf, khora_json parent, const char* key, uint64_t otherwise) {
    khora_json value = khora_json_member(parent, key);
    uint64_t size = otherwise != KHORA_GLTF_REQUIRED ? otherwise : 0;
    if (!is_absent(value)) {
        read_integer(gltf, value, key, &size);
    } else if (otherwise == KHORA_GLTF_REQUIRED) {
        fail_as_missing(gltf, key);
    }
    return size;
}

const char* khora_gltf_text(khora_gltf* gltf, khora_json parent, const char* key) {
    return khora_json_string(member_of_kind(gltf, parent, key, KHORA_JSON_STRING, "a string"), nullptr);
}

int khora_gltf_choice(khora_gltf* gltf, khora_json parent, const char* key, const char* const* choices, int otherwise) {
    khora_json value = member_of_kind(gltf, parent, key, KHORA_JSON_STRING, "a string");
    int choice = is_absent(value) ? otherwise : khora_json_choice(value, choices);
    if (choice < 0 && is_absent(value)) {
        fail_as_missing(gltf, key);
    } else if (choice < 0) {
        KHORA_GLTF_INVALID(gltf, "\"%s\" cannot be \"%.100s\"", key, khora_json_string(value, nullptr));
    }
    return choice >= 0 ? choice : 0;
}

int khora_gltf_index_value(khora_gltf* gltf, khora_json value, const char* key, int count) {
    uint64_t index = 0;
    if (!read_integer(gltf, value, key, &index)) {
        return -1;
    }
    if (index >= (uint64_t)count) {
        KHORA_GLTF_INVALID(gltf, "\"%s\" refers to index %" PRIu64 ", which is out of range: there are %d", key, index,
                           count);
        return -1;
    }
    return (int)index;
}

int khora_gltf_index(khora_gltf* gltf, khora_json parent, const char* key, int count) {
    khora_json value = khora_json_member(parent, key);
    return is_absent(value) ? -1 : khora_gltf_index_value(gltf, value, key, count);
}

int khora_gltf_required_index(khora_gltf* gltf, khora_json parent, const char* key, int count) {
    int index = khora_gltf_index(gltf, parent, key, count);
    if (index < 0) {
        fail_as_missing(gltf, key);
    }
    return index;
}

static const char* keep_text(void* gltf, const char* text) {
    size_t size = strlen(text) + 1;
    char* copy = khora_gltf_allocate(gltf, ((khora_gltf*)gltf)->out.storage, size, 1);
    return copy != nullptr ? memcpy(copy, text, size) : "";
}

const char* khora_gltf_name(khora_gltf* gltf, khora_json parent) {
    const char* name = khora_json_string(khora_json_member(parent, "name"), nullptr);
    return name != nullptr ? keep_text(gltf, name) : "";
}

const char* khora_gltf_source(khora_gltf* gltf, khora_json value) {
    const char* text = is_absent(value) ? nullptr : khora_json_print(value, keep_text, gltf);
    if (text == nullptr && !is_absent(value)) {
        khora_gltf_fail(gltf, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    return text;
}
