// Image formats. A failure's message leaves the file's name to the caller. Any thread.
#pragma once

#include "assets/files.h"

#include <khora/material.h>

// Sets the image's size from the file's header. Given `pixels`, with room for the size that an earlier call found, it
// decodes into them instead.
typedef khora_result khora_image_decoder(const khora_file* file, khora_image* image, uint8_t* pixels,
                                         const khora_allocator* allocator, khora_error* error);

khora_image_decoder khora_decode_png;
khora_image_decoder khora_decode_jpeg;
khora_image_decoder khora_decode_webp;

// The quick way through a measured PNG. False if the file is of a rarer form or damaged, or memory ran out.
bool khora_decode_plain_png(const khora_file* file, const khora_image* image, uint8_t* output,
                            const khora_allocator* allocator);

// Finds the image's size, and checks it against the limit. Formats are told apart by content, never by name.
khora_result khora_image_measure(const khora_asset_settings* settings, const khora_file* file, khora_image* image,
                                 khora_error* error);

// Decodes a measured image into `pixels`.
khora_result khora_image_decode(const khora_asset_settings* settings, const khora_file* file, khora_image* image,
                                uint8_t* pixels, khora_error* error);

static inline size_t khora_image_bytes(const khora_image* image) {
    return (size_t)image->width * image->height * 4;
}
