// Reads Radiance .hdr pictures: a text header, then rows of RGBE pixels, each either flat or run-length encoded.
#include "assets/files.h"
#include "environment/environment.h"

#include <stdlib.h>
#include <string.h>

constexpr int MIN_ENCODED_WIDTH = 8;
constexpr int MAX_ENCODED_WIDTH = 32767;
constexpr int LONGEST_RUN = 127;

typedef struct reader {
    const char* name;
    const uint8_t* next;
    const uint8_t* end;
    khora_error* error;
    uint32_t width;
    uint32_t height;
    bool bottom_first;
    bool right_first;
} reader;

static size_t remaining(const reader* file) {
    return (size_t)(file->end - file->next);
}

static khora_result damaged(const reader* file, const char* cause) {
    return khora_fail(file->error, KHORA_ERROR_FORMAT, "%s: %s", file->name, cause);
}

// Copies the start of the next line, without its ending. False at the end of the file.
static bool read_line(reader* file, char* line, size_t size) {
    const uint8_t* newline = memchr(file->next, '\n', remaining(file));
    if (newline == nullptr) {
        return false;
    }
    size_t length = (size_t)(newline - file->next);
    length -= length > 0 && newline[-1] == '\r';
    length = length < size ? length : size - 1;
    memcpy(line, file->next, length);
    line[length] = '\0';
    file->next = newline + 1;
    return true;
}

// Parses "-Y 512" or "+X 1024". Null if the text is anything else.
static const char* parse_axis(const char* text, char axis, bool* negative, uint64_t* count) {
    if (text == nullptr) {
        return nullptr;
    }
    text += strspn(text, " ");
    if ((text[0] != '+' && text[0] != '-') || text[1] != axis) {
        return nullptr;
    }
    *negative = text[0] == '-';
    text += 2 + strspn(text + 2, " ");
    char* end = nullptr;
    *count = strtoull(text, &end, 10);
    return text[0] >= '0' && text[0] <= '9' ? end : nullptr;
}

static khora_result read_size(reader* file, const char* line) {
    uint64_t width = 0;
    uint64_t height = 0;
    bool top_first = false;
    if (parse_axis(parse_axis(line, 'Y', &top_first, &height), 'X', &file->right_first, &width) == nullptr) {
        return khora_fail(file->error, KHORA_ERROR_FORMAT, "%s: expected a size such as \"-Y 512 +X 1024\", not \"%s\"",
                          file->name, line);
    }
    file->bottom_first = !top_first;
    file->width = (uint32_t)width;
    file->height = (uint32_t)height;
    return khora_check_panorama_size(file->name, width, height, file->error);
}

static khora_result read_header(reader* file) {
    if (remaining(file) < 2 || memcmp(file->next, "#?", 2) != 0) {
        return damaged(file, "not a Radiance .hdr picture");
    }
    char line[64] = "";
    while (read_line(file, line, sizeof line)) {
        if (strncmp(line, "FORMAT=", 7) == 0 && strstr(line, "32-bit_rle_rgbe") == nullptr) {
            return khora_fail(file->error, KHORA_ERROR_UNSUPPORTED, "%s: %s is not supported; save it as RGBE",
                              file->name, line);
        }
        if (line[0] == '\0' && read_line(file, line, sizeof line)) {
            return read_size(file, line);
        }
    }
    return damaged(file, "the file ends inside its header");
}

static bool can_be_encoded(uint32_t width) {
    return width >= MIN_ENCODED_WIDTH && width <= MAX_ENCODED_WIDTH;
}

// One of the four channels of an encoded row.
static bool read_channel(reader* file, uint8_t* out) {
    size_t x = 0;
    while (x < file->width) {
        if (remaining(file) < 2) {
            return false;
        }
        size_t code = *file->next++;
        bool run = code > 128;
        size_t count = run ? code - 128 : code;
        size_t bytes = run ? 1 : count;
        if (count == 0 || count > file->width - x || bytes > remaining(file)) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            out[4 * x++] = file->next[run ? 0 : i];
        }
        file->next += bytes;
    }
    return true;
}

static bool read_row(reader* file, uint8_t* row) {
    const uint8_t* mark = file->next;
    if (can_be_encoded(file->width) && remaining(file) >= 4 && mark[0] == 2 && mark[1] == 2 && mark[2] < 128) {
        file->next += 4;
        return (uint32_t)(mark[2] << 8 | mark[3]) == file->width && read_channel(file, row) &&
               read_channel(file, row + 1) && read_channel(file, row + 2) && read_channel(file, row + 3);
    }
    size_t size = 4 * (size_t)file->width;
    if (remaining(file) < size) {
        return false;
    }
    memcpy(row, file->next, size);
    file->next += size;
    return true;
}

static void reverse_row(uint32_t* row, uint32_t width) {
    for (uint32_t x = 0; x < width / 2; x++) {
        uint32_t pixel = row[x];
        row[x] = row[width - 1 - x];
        row[width - 1 - x] = pixel;
    }
}

static khora_result read_rows(reader* file, uint32_t* pixels) {
    for (uint32_t y = 0; y < file->height; y++) {
        uint32_t* row = pixels + (size_t)(file->bottom_first ? file->height - 1 - y : y) * file->width;
        if (!read_row(file, (uint8_t*)row)) {
            return khora_fail(file->error, KHORA_ERROR_FORMAT, "%s: row %u of %u is damaged or cut short", file->name,
                              (unsigned)y + 1, (unsigned)file->height);
        }
        if (file->right_first) {
            reverse_row(row, file->width);
        }
    }
    return KHORA_OK;
}

// Checked before any memory is set aside, so that a short file cannot ask for a lot.
static bool could_hold_rows(const reader* file) {
    size_t runs = (file->width + LONGEST_RUN - 1) / LONGEST_RUN;
    size_t shortest_row = can_be_encoded(file->width) ? 4 + 8 * runs : 4 * (size_t)file->width;
    return remaining(file) >= (uint64_t)file->height * shortest_row;
}

khora_environment* khora_environment_decode(const char* name, const void* bytes, size_t size,
                                            const khora_environment_desc* desc, khora_error* error) {
    const uint8_t* start = size > 0 ? bytes : (const void*)"";
    reader file = {.name = name, .next = start, .end = start + size, .error = error};
    if (read_header(&file) != KHORA_OK) {
        return nullptr;
    }
    if (!could_hold_rows(&file)) {
        damaged(&file, "the file is cut short");
        return nullptr;
    }
    const khora_allocator* allocator = desc != nullptr ? &desc->allocator : nullptr;
    uint32_t* pixels = khora_allocate_uninitialized(allocator, (size_t)file.width * file.height, sizeof *pixels);
    if (pixels == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory", name);
        return nullptr;
    }
    khora_environment* environment = nullptr;
    if (read_rows(&file, pixels) == KHORA_OK) {
        khora_panorama_source source = {.width = file.width, .height = file.height, .rgbe = (const uint8_t*)pixels};
        environment = khora_environment_from_source(&source, desc, error);
    }
    khora_release(allocator, pixels);
    return environment;
}

khora_environment* khora_environment_load(const char* path, const khora_environment_desc* desc, khora_error* error) {
    khora_assets_desc reading = {.allocator = desc != nullptr ? desc->allocator : (khora_allocator){}};
    khora_asset_settings settings = {};
    khora_file file = {};
    khora_error cause = {};
    if (khora_asset_settings_init(&settings, &reading, &cause) != KHORA_OK ||
        khora_file_open(&settings, path, &file, nullptr, &cause) != KHORA_OK) {
        khora_fail(error, cause.code, "%s: %s", path, cause.message);
        return nullptr;
    }
    khora_environment* environment = khora_environment_decode(path, file.bytes, file.size, desc, error);
    khora_file_close(&settings, &file);
    return environment;
}
