#include "assets/codecs.h"

#include <webp/decode.h>

khora_result khora_decode_webp(const khora_file* file, khora_image* image, uint8_t* pixels, const khora_allocator*,
                               khora_error* error) {
    int width = 0;
    int height = 0;
    if (!WebPGetInfo(file->bytes, file->size, &width, &height)) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "the WebP's header is damaged");
    }
    if (pixels == nullptr) {
        image->width = (uint32_t)width;
        image->height = (uint32_t)height;
    } else if (WebPDecodeRGBAInto(file->bytes, file->size, pixels, khora_image_bytes(image), width * 4) == nullptr) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "the WebP is damaged or animated");
    }
    return KHORA_OK;
}
