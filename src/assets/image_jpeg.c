#include "assets/codecs.h"

#include <turbojpeg.h>

// Encoders write about ten scans; thousands would take minutes to decode.
enum { MOST_SCANS = 100 };

// Print files store inverted inks.
static void convert_inks(uint8_t* pixels, size_t size) {
    for (uint8_t* pixel = pixels; pixel < pixels + size; pixel += 4) {
        for (int channel = 0; channel < 3; channel++) {
            pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + 127) / 255);
        }
        pixel[3] = 255;
    }
}

// Cameras and editors leave stray bytes and odd markers, which draw only a warning and harm no pixel.
static bool succeeded(tjhandle decoder, int status) {
    return status == 0 || tj3GetErrorCode(decoder) == TJERR_WARNING;
}

static bool read_jpeg(tjhandle decoder, const khora_file* file, khora_image* image, uint8_t* pixels) {
    tj3Set(decoder, TJPARAM_SCANLIMIT, MOST_SCANS);
    if (!succeeded(decoder, tj3DecompressHeader(decoder, file->bytes, file->size)) ||
        tj3Get(decoder, TJPARAM_JPEGWIDTH) < 1) {
        return false;
    }
    if (pixels == NULL) {
        image->width = (uint32_t)tj3Get(decoder, TJPARAM_JPEGWIDTH);
        image->height = (uint32_t)tj3Get(decoder, TJPARAM_JPEGHEIGHT);
        return true;
    }
    int space = tj3Get(decoder, TJPARAM_COLORSPACE);
    bool inks = space == TJCS_CMYK || space == TJCS_YCCK;
    if (!succeeded(decoder,
                   tj3Decompress8(decoder, file->bytes, file->size, pixels, 0, inks ? TJPF_CMYK : TJPF_RGBA))) {
        return false;
    }
    if (inks) {
        convert_inks(pixels, khora_image_bytes(image));
    }
    return true;
}

khora_result khora_decode_jpeg(const khora_file* file, khora_image* image, uint8_t* pixels,
                               const khora_allocator* allocator, khora_error* error) {
    (void)allocator;
    tjhandle decoder = tj3Init(TJINIT_DECOMPRESS);
    if (decoder == NULL) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the JPEG decoder");
    }
    khora_result result = KHORA_OK;
    if (!read_jpeg(decoder, file, image, pixels)) {
        result = khora_fail(error, KHORA_ERROR_FORMAT, "the JPEG is damaged: %s", tj3GetErrorStr(decoder));
    }
    tj3Destroy(decoder);
    return result;
}
