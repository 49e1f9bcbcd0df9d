#include "assets/codecs.h"

#include <png.h>

#include <string.h>

typedef struct png_source {
    const khora_file* file;
    size_t position;
    const khora_allocator* allocator;
    khora_error* error;
    bool out_of_memory;
} png_source;

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    png_source* source = png_get_io_ptr(png);
    if (size > source->file->size - source->position) {
        png_error(png, "the file ends early");
    }
    memcpy(bytes, source->file->bytes + source->position, size);
    source->position += size;
}

static void on_error(png_structp png, png_const_charp message) {
    const png_source* source = png_get_error_ptr(png);
    khora_fail(source->error, KHORA_ERROR_FORMAT, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp, png_const_charp) {
}

static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    png_source* source = png_get_mem_ptr(png);
    void* memory = khora_allocate_uninitialized(source->allocator, size, 1);
    source->out_of_memory |= memory == nullptr;
    return memory;
}

static void release(png_structp png, png_voidp memory) {
    const png_source* source = png_get_mem_ptr(png);
    khora_release(source->allocator, memory);
}

static void read_pixels(png_structp png, png_infop info, const khora_image* image, uint8_t* pixels) {
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xFF, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < image->height; y++) {
            png_read_row(png, pixels + y * image->width * 4, nullptr);
        }
    }
}

// libpng's simplified reader would apply the file's gamma, which glTF forbids; its full one reports errors by longjmp.
static bool read_png(png_structp png, png_infop info, khora_image* image, uint8_t* pixels) {
    if (setjmp(png_jmpbuf(png)) != 0) {
        return false;
    }
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
    if (pixels != nullptr) {
        read_pixels(png, info, image, pixels);
    } else {
        image->width = png_get_image_width(png, info);
        image->height = png_get_image_height(png, info);
    }
    return true;
}

khora_result khora_decode_png(const khora_file* file, khora_image* image, uint8_t* pixels,
                              const khora_allocator* allocator, khora_error* error) {
    if (pixels != nullptr && khora_decode_plain_png(file, image, pixels, allocator)) {
        return KHORA_OK;
    }
    png_source source = {.file = file, .allocator = allocator, .error = error};
    png_structp png =
        png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &source, on_error, on_warning, &source, allocate, release);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &source, read_bytes);
    bool read = info != nullptr && read_png(png, info, image, pixels);
    png_destroy_read_struct(&png, &info, nullptr);
    if (source.out_of_memory) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the PNG decoder");
    }
    return read ? KHORA_OK : KHORA_ERROR_FORMAT;
}
