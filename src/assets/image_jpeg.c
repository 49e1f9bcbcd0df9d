#include "assets/codecs.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

// Encoders write about ten scans; thousands would take minutes to decode.
enum { MOST_SCANS = 100 };

// libjpeg's error hook may not return, so it jumps.
typedef struct jpeg_reader {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    khora_error* error;
} jpeg_reader;

static void on_error(j_common_ptr common) {
    jpeg_reader* reader = common->client_data;
    char message[JMSG_LENGTH_MAX];
    common->err->format_message(common, message);
    khora_fail(reader->error, KHORA_ERROR_FORMAT, "the JPEG is damaged: %s", message);
    longjmp(reader->escape, 1);
}

// libjpeg only warns of data that is missing. Its other warnings are of stray bytes and odd markers, which cameras and
// editors leave and which harm no pixel.
static void on_message(j_common_ptr common, int level) {
    int code = common->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE)) {
        on_error(common);
    }
}

static void on_progress(j_common_ptr common) {
    jpeg_reader* reader = common->client_data;
    if (reader->decoder.input_scan_number > MOST_SCANS) {
        khora_fail(reader->error, KHORA_ERROR_FORMAT, "the JPEG has more than %d scans", MOST_SCANS);
        longjmp(reader->escape, 1);
    }
}

// Print files store inverted inks.
static void convert_inks(uint8_t* pixels, size_t size) {
    for (uint8_t* pixel = pixels; pixel < pixels + size; pixel += 4) {
        for (int channel = 0; channel < 3; channel++) {
            pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + 127) / 255);
        }
        pixel[3] = 255;
    }
}

static void read_pixels(j_decompress_ptr decoder, const khora_image* image, uint8_t* pixels) {
    bool inks = decoder->out_color_space == JCS_CMYK;
    decoder->out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(decoder);
    while (decoder->output_scanline < image->height) {
        JSAMPROW row = pixels + (size_t)decoder->output_scanline * image->width * 4;
        jpeg_read_scanlines(decoder, &row, 1);
    }
    if (inks) {
        convert_inks(pixels, khora_image_bytes(image));
    }
}

static bool read_jpeg(jpeg_reader* reader, const khora_file* file, khora_image* image, uint8_t* pixels) {
    if (setjmp(reader->escape) != 0) {
        return false;
    }
    jpeg_create_decompress(&reader->decoder);
    reader->decoder.progress = &reader->progress;
    jpeg_mem_src(&reader->decoder, file->bytes, file->size);
    jpeg_read_header(&reader->decoder, TRUE);
    if (pixels != nullptr) {
        read_pixels(&reader->decoder, image, pixels);
    } else {
        image->width = reader->decoder.image_width;
        image->height = reader->decoder.image_height;
    }
    return true;
}

khora_result khora_decode_jpeg(const khora_file* file, khora_image* image, uint8_t* pixels, const khora_allocator*,
                               khora_error* error) {
    jpeg_reader reader = {.progress = {.progress_monitor = on_progress}, .error = error};
    reader.decoder.client_data = &reader;
    reader.decoder.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    bool read = read_jpeg(&reader, file, image, pixels);
    jpeg_destroy_decompress(&reader.decoder);
    return read ? KHORA_OK : KHORA_ERROR_FORMAT;
}
