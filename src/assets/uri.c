#include "assets/uri.h"

#include <string.h>
#include <strings.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

bool khora_uri_is_data(const char* uri) {
    return strncasecmp(uri, "data:", 5) == 0;
}

static int hex_digit(char letter) {
    if (letter >= '0' && letter <= '9') {
        return letter - '0';
    }
    int lower = letter | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

// A '%' that starts no escape stands for itself: exporters write "100%.png" as it is.
static size_t unescape(const char* text, size_t length, uint8_t* bytes) {
    size_t size = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '%' && i + 2 < length && hex_digit(text[i + 1]) >= 0 && hex_digit(text[i + 2]) >= 0) {
            bytes[size++] = (uint8_t)(hex_digit(text[i + 1]) * 16 + hex_digit(text[i + 2]));
            i += 2;
        } else {
            bytes[size++] = (uint8_t)text[i];
        }
    }
    return size;
}

// Decodes in place, passing over padding and line breaks.
static bool decode_base64(uint8_t* bytes, size_t* size) {
    enum { SKIP = 64, INVALID = 128 };
    uint8_t values[256];
    memset(values, INVALID, sizeof values);
    for (int value = 0; value < 64; value++) {
        values[(uint8_t)(LETTERS DIGITS "+/")[value]] = (uint8_t)value;
    }
    values['='] = values['\n'] = values['\r'] = values[' '] = SKIP;

    size_t length = *size;
    size_t written = 0;
    uint32_t bits = 0;
    int count = 0;
    for (size_t i = 0; i < length; i++) {
        uint8_t value = values[bytes[i]];
        if (value == INVALID) {
            return false;
        }
        if (value == SKIP) {
            continue;
        }
        bits = bits << 6 | value;
        count += 6;
        if (count >= 8) {
            count -= 8;
            bytes[written++] = (uint8_t)(bits >> count);
        }
    }
    *size = written;
    return true;
}

khora_result khora_uri_decode_data(const char* uri, size_t length, uint8_t* bytes, size_t* size, khora_error* error) {
    const char* comma = memchr(uri, ',', length);
    if (comma == nullptr) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "there is no comma before the data");
    }
    size_t header = (size_t)(comma - uri);
    *size = unescape(comma + 1, length - header - 1, bytes);
    if (header >= 7 && strncasecmp(comma - 7, ";base64", 7) == 0 && !decode_base64(bytes, size)) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "the data is not valid base64");
    }
    return KHORA_OK;
}

// A drive letter counts as one.
static bool has_scheme(const char* reference) {
    return strspn(reference, LETTERS) > 0 && reference[strspn(reference, LETTERS DIGITS "+-.")] == ':';
}

khora_result khora_uri_resolve(const char* folder, const char* uri, size_t length, char path[KHORA_PATH_SIZE],
                               khora_error* error) {
    size_t start = strlen(folder);
    if (start + length + 2 > KHORA_PATH_SIZE) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "the path is longer than %d bytes", KHORA_PATH_SIZE - 1);
    }
    memcpy(path, folder, start + 1);
    if (start > 0) {
        path[start++] = '/';
    }
    char* reference = path + start;
    size_t size = unescape(uri, length, (uint8_t*)reference);
    reference[size] = '\0';
    if (strlen(reference) != size) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "the path has a zero byte in it");
    }
    for (char* letter = strchr(reference, '\\'); letter != nullptr; letter = strchr(letter, '\\')) {
        *letter = '/';
    }
    if (reference[0] == '/' || has_scheme(reference)) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED,
                          "absolute paths and URLs are refused; use a path relative to the model");
    }
    khora_path_normalize(path);
    return KHORA_OK;
}

static bool starts_with_parent(const char* path) {
    return strncmp(path, "..", 2) == 0 && (path[2] == '/' || path[2] == '\0');
}

static char* drop_last_part(const char* start, char* end) {
    do {
        end--;
    } while (end > start && *end != '/');
    return end;
}

void khora_path_normalize(char* path) {
    bool absolute = path[0] == '/';
    char* start = path + absolute;
    char* end = start;
    int names = 0;
    for (const char* part = start; *part != '\0'; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        bool parent = starts_with_parent(part);
        bool stays = length == 0 || (length == 1 && part[0] == '.') || (parent && absolute);
        if (parent && names > 0) {
            end = drop_last_part(start, end);
            names--;
        } else if (!stays) {
            if (end > start) {
                *end++ = '/';
            }
            memmove(end, part, length);
            end += length;
            names += !parent;
        }
        part += length;
    }
    *end = '\0';
}

bool khora_path_is_inside(const char* path, const char* folder) {
    size_t length = strlen(folder);
    if (strncmp(path, folder, length) != 0) {
        return false;
    }
    if (length == 0 || folder[length - 1] == '/') {
        return !starts_with_parent(path + length);
    }
    return path[length] == '/' && !starts_with_parent(path + length + 1);
}

bool khora_path_has_asset_extension(const char* path) {
    static const char* const extensions[] = {".bin",  ".glbin", ".glbuf", ".glb", ".png", ".jpg",
                                             ".jpeg", ".webp",  ".ktx2",  ".dds", ".avif"};
    const char* dot = strrchr(path, '.');
    for (int i = 0; dot != nullptr && i < KHORA_COUNT(extensions); i++) {
        if (strcasecmp(dot, extensions[i]) == 0) {
            return true;
        }
    }
    return false;
}
