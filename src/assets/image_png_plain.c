// The PNG files that nearly all textures are: 8 bits a channel, with no palette, colour key or interlacing. libpng
// takes them a row at a time through zlib. Here libdeflate unpacks all of one, and four rows are unfiltered at once.
#include "assets/codecs.h"

#include <libdeflate.h>

#include <string.h>

// Offsets in the file, whose first chunk is its header.
enum { SIGNATURE_SIZE = 8, DEPTH_AT = 24, COLOR_TYPE_AT = 25, INTERLACING_AT = 28 };

enum { CHUNK_OVERHEAD = 12, ROWS = 4 };
enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

// One pixel from each of four rows.
typedef uint8_t bytes [[gnu::vector_size(4 * ROWS)]];
typedef uint32_t pixels [[gnu::vector_size(4 * ROWS)]];

static uint32_t read_big_endian(const uint8_t* at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

// 0 if the file is not plain.
static size_t count_channels(const khora_file* file) {
    static const size_t by_color_type[] = {1, 0, 3, 0, 2, 0, 4};
    const uint8_t* at = file->bytes;
    bool is_plain = file->size > INTERLACING_AT && memcmp(at + SIGNATURE_SIZE + 4, "IHDR", 4) == 0 &&
                    at[DEPTH_AT] == 8 && at[COLOR_TYPE_AT] < KHORA_COUNT(by_color_type) && at[INTERLACING_AT] == 0;
    return is_plain ? by_color_type[at[COLOR_TYPE_AT]] : 0;
}

// Joins the data chunks, and returns their length. 0 if one is damaged, or there is a colour key.
static size_t gather_data(const khora_file* file, uint8_t* data) {
    size_t size = 0;
    for (size_t at = SIGNATURE_SIZE; at + CHUNK_OVERHEAD <= file->size;) {
        size_t length = read_big_endian(file->bytes + at);
        const uint8_t* type = file->bytes + at + 4;
        bool is_data = memcmp(type, "IDAT", 4) == 0;
        if (!is_data && size > 0) {
            break;
        }
        if (length > file->size - at - CHUNK_OVERHEAD || memcmp(type, "tRNS", 4) == 0 ||
            (is_data && libdeflate_crc32(0, type, 4 + length) != read_big_endian(type + 4 + length))) {
            return 0;
        }
        if (is_data) {
            memcpy(data + size, type + 4, length);
            size += length;
        }
        at += CHUNK_OVERHEAD + length;
    }
    return size;
}

static bool unpack(const khora_file* file, uint8_t* raw, size_t raw_size, const khora_allocator* allocator) {
    uint8_t* data = khora_allocate_uninitialized(allocator, file->size, 1);
    struct libdeflate_decompressor* decompressor = libdeflate_alloc_decompressor();
    bool unpacked = data != nullptr && decompressor != nullptr &&
                    libdeflate_zlib_decompress(decompressor, data, gather_data(file, data), raw, raw_size, nullptr) ==
                        LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    khora_release(allocator, data);
    return unpacked;
}

// Filters treat each channel alike, so a row can be spread to four before it is unfiltered. A missing alpha is left
// as anything. `from` may lie later in the same memory.
static void spread_row(const uint8_t* from, uint8_t* to, size_t width, size_t channels) {
    if (channels == 4) {
        memmove(to, from, 4 * width);
        return;
    }
    size_t x = 0;
    for (; channels == 3 && x + 1 < width; x++) {
        memmove(to + 4 * x, from + 3 * x, 4);
    }
    for (size_t step = channels == 3; x < width; x++) {
        const uint8_t* source = from + channels * x;
        memcpy(to + 4 * x, (uint8_t[]){source[0], source[step], source[2 * step], source[channels - 1]}, 4);
    }
}

static inline bytes choose(bytes mask, bytes where_set, bytes elsewhere) {
    return (where_set & mask) | (elsewhere & ~mask);
}

static inline bytes lower(bytes a, bytes b) {
    return choose((bytes)(a < b), a, b);
}

static inline bytes distance(bytes a, bytes b) {
    return choose((bytes)(a > b), a, b) - lower(a, b);
}

// Whichever of the three is nearest to left + above - corner. The corner can only be that if it lies between the
// others.
static inline bytes paeth(bytes left, bytes above, bytes corner) {
    bytes to_left = distance(above, corner);
    bytes to_above = distance(left, corner);
    bytes to_corner = distance(to_left, to_above) | (bytes)((left <= corner) == (above <= corner));
    bytes nearer = lower(to_left, to_above);
    return choose((bytes)(nearer <= to_corner), choose((bytes)(nearer == to_left), left, above), corner);
}

// Each pixel needs the one to its left and those above, so every row runs one pixel behind the row before it.
typedef struct band {
    uint8_t* first_row;
    const uint8_t* row_above; // Null at the top.
    size_t width;
    size_t height;
    uint32_t opaque; // The bits of alpha, if the file has none.
    bytes uses[FILTER_PAETH + 1];
    bytes left;
    bytes corner;
} band;

static inline void unfilter_diagonal(band* rows, size_t x, bool is_inside) {
    uint32_t top = 0;
    if (is_inside || (rows->row_above != nullptr && x < rows->width)) {
        memcpy(&top, rows->row_above + 4 * x, 4);
    }
    uint32_t given[ROWS] = {};
    for (size_t row = 0; row < ROWS; row++) {
        if (is_inside || (row < rows->height && x - row < rows->width)) {
            memcpy(&given[row], rows->first_row + 4 * (row * rows->width + x - row), 4);
        }
    }
    bytes left = rows->left;
    bytes above = (bytes)(__builtin_shufflevector((pixels){}, (pixels)left, 3, 4, 5, 6) | (pixels){top});
    bytes average = (left & above) + ((left ^ above) >> 1);
    bytes simple =
        (left & rows->uses[FILTER_SUB]) | (above & rows->uses[FILTER_UP]) | (average & rows->uses[FILTER_AVERAGE]);
    rows->left = (bytes)(pixels){given[0], given[1], given[2], given[3]} + simple +
                 (paeth(left, above, rows->corner) & rows->uses[FILTER_PAETH]);
    rows->corner = above;
    pixels found = (pixels)rows->left | rows->opaque;
    for (size_t row = 0; row < ROWS; row++) {
        if (is_inside || (row < rows->height && x - row < rows->width)) {
            memcpy(rows->first_row + 4 * (row * rows->width + x - row), &(uint32_t){found[row]}, 4);
        }
    }
}

[[gnu::flatten]] static void unfilter_band(band rows) {
    size_t x = 0;
    for (; x < ROWS - 1; x++) {
        unfilter_diagonal(&rows, x, false);
    }
    for (; rows.height == ROWS && rows.row_above != nullptr && x < rows.width; x++) {
        unfilter_diagonal(&rows, x, true);
    }
    for (; x < rows.width + ROWS - 1; x++) {
        unfilter_diagonal(&rows, x, false);
    }
}

// Each raw row starts with its filter.
static bool unfilter(const uint8_t* raw, const khora_image* image, size_t channels, uint8_t* output) {
    size_t width = image->width;
    for (size_t y = 0; y < image->height; y += ROWS) {
        band rows = {.first_row = output + 4 * width * y,
                     .row_above = y > 0 ? output + 4 * width * (y - 1) : nullptr,
                     .width = width,
                     .height = image->height - y < ROWS ? image->height - y : ROWS,
                     .opaque = channels % 2 == 1 ? 0xFF000000 : 0};
        pixels filters = {};
        for (size_t row = 0; row < rows.height; row++, raw += 1 + channels * width) {
            if (raw[0] > FILTER_PAETH) {
                return false;
            }
            filters[row] = raw[0];
            spread_row(raw + 1, rows.first_row + 4 * width * row, width, channels);
        }
        for (uint32_t filter = FILTER_SUB; filter <= FILTER_PAETH; filter++) {
            rows.uses[filter] = (bytes)(filters == filter);
        }
        unfilter_band(rows);
    }
    return true;
}

bool khora_decode_plain_png(const khora_file* file, const khora_image* image, uint8_t* output,
                            const khora_allocator* allocator) {
    size_t channels = count_channels(file);
    if (channels == 0) {
        return false;
    }
    // With fewer than four channels the raw rows fit at the end of the output, and stay ahead of it.
    size_t raw_size = (1 + channels * image->width) * image->height;
    uint8_t* spare = channels == 4 ? khora_allocate_uninitialized(allocator, raw_size, 1) : nullptr;
    uint8_t* raw = channels == 4 ? spare : output + khora_image_bytes(image) - raw_size;
    bool decoded = raw != nullptr && unpack(file, raw, raw_size, allocator) && unfilter(raw, image, channels, output);
    khora_release(allocator, spare);
    return decoded;
}
