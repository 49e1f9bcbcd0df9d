// Writing PNG files.
#include "assets/codecs.h"
#include "assets/replacement.h"

#include <png.h>

constexpr int RUNS_ONLY = 3; // zlib's Z_RLE.

static void on_error(png_structp png, png_const_charp message) {
    khora_fail(png_get_error_ptr(png), KHORA_ERROR_IO, "%s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp, png_const_charp) {
}

static bool is_opaque(const khora_image* image) {
    uint8_t alpha = 0xFF;
    for (size_t i = 3; i < khora_image_bytes(image); i += 4) {
        alpha &= image->pixels[i];
    }
    return alpha == 0xFF;
}

// A screenshot holds up its frame. One filter and the quickest compression take a fifth of the time that libpng's
// defaults do, for a somewhat larger file.
static bool encode(png_structp png, png_infop info, const khora_image* image) {
    if (setjmp(png_jmpbuf(png)) != 0) {
        return false;
    }
    bool opaque = is_opaque(image);
    png_set_IHDR(png, info, image->width, image->height, 8, opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (image->color_space == KHORA_COLOR_SRGB) {
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    }
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
    png_set_compression_strategy(png, RUNS_ONLY);
    png_write_info(png, info);
    if (opaque) {
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    }
    for (size_t y = 0; y < image->height; y++) {
        png_write_row(png, image->pixels + y * image->width * 4);
    }
    png_write_end(png, info);
    return true;
}

static khora_result write_png(const void* image, FILE* stream, khora_error* error) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    khora_result result = info != nullptr ? KHORA_OK : khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    if (result == KHORA_OK && !encode(png, info, image)) {
        result = ferror(stream) ? khora_fail_with_errno(error) : KHORA_ERROR_IO;
    }
    png_destroy_write_struct(&png, &info);
    return result;
}

khora_result khora_image_save(const khora_image* image, const char* path, khora_error* error) {
    return khora_write_whole_file(path, write_png, image, error);
}
