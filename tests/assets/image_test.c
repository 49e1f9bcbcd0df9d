// Image files in the forms that editors save.
#include "fixture.h"

#include <png.h>
#include <turbojpeg.h>
#include <webp/encode.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXTURED(uri) "'images':[{'uri':'" uri "'}],'textures':[{'source':0}],'materials':[{'emissiveTexture':{'index':0}}]"

typedef struct png_form {
    int depth;
    int color_type;
    int interlace;
    uint8_t row[16]; // Of two pixels.
    uint8_t expected[8];
} png_form;

// Its rows are all alike, and it has a gamma that must be ignored.
static void write_png(fixture* test, const png_form* form, uint32_t height) {
    FILE* stream = fopen(path_in(test, "image.png"), "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, 2, height, form->depth, form->color_type, form->interlace, 0, 0);
    png_set_gAMA(png, info, 0.2);
    if (form->color_type == PNG_COLOR_TYPE_RGB && form->expected[3] == 0) {
        png_set_tRNS(png, info, nullptr, 0, &(png_color_16){.red = 1, .green = 2, .blue = 3});
    }
    if (form->color_type == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, (png_color[]){{1, 2, 3}, {4, 5, 6}}, 2);
        png_set_tRNS(png, info, (png_byte[]){7}, 1, nullptr);
    }
    png_write_info(png, info);
    for (uint32_t rows = height * (uint32_t)png_set_interlace_handling(png); rows > 0; rows--) {
        png_write_row(png, form->row);
    }
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(stream), 0);
}

static const khora_image* load_image(fixture* test, const char* name) {
    khora_asset image = khora_image_load(test->assets, path_in(test, name), KHORA_COLOR_SRGB, &test->error);
    return khora_image_get(test->assets, image);
}

static void every_form_of_png_becomes_rgba(void** state) {
    const png_form forms[] = {
        {8, PNG_COLOR_TYPE_RGB, 0, {1, 2, 3, 4, 5, 6}, {1, 2, 3, 255, 4, 5, 6, 255}},
        {8, PNG_COLOR_TYPE_RGB, 0, {1, 2, 3, 4, 5, 6}, {1, 2, 3, 0, 4, 5, 6, 255}},
        {8, PNG_COLOR_TYPE_RGBA, PNG_INTERLACE_ADAM7, {1, 2, 3, 0, 5, 6, 7, 8}, {1, 2, 3, 0, 5, 6, 7, 8}},
        {16, PNG_COLOR_TYPE_RGB, 0, {1, 1, 2, 2, 0, 200, 128, 0, 255, 255, 0, 0}, {1, 2, 1, 255, 128, 255, 0, 255}},
        {8, PNG_COLOR_TYPE_GRAY, 0, {9, 99}, {9, 9, 9, 255, 99, 99, 99, 255}},
        {2, PNG_COLOR_TYPE_GRAY, 0, {0x70}, {85, 85, 85, 255, 255, 255, 255, 255}},
        {16, PNG_COLOR_TYPE_GRAY_ALPHA, 0, {3, 3, 4, 4, 5, 5, 6, 6}, {3, 3, 3, 4, 5, 5, 5, 6}},
        {1, PNG_COLOR_TYPE_PALETTE, 0, {0x40}, {1, 2, 3, 7, 4, 5, 6, 255}},
    };
    for (int i = 0; i < KHORA_COUNT(forms); i++) {
        write_png(*state, &forms[i], 3);
        const khora_image* image = load_image(*state, "image.png");
        assert_non_null(image);
        assert_int_equal(image->width, 2);
        assert_int_equal(image->height, 3);
        assert_memory_equal(image->pixels + 16, forms[i].expected, 8);
    }
}

// libpng encodes it, in small chunks, with a filter picked at random for each row.
static void write_filtered_png(fixture* test, khora_random* random, const khora_image* image, int color_type) {
    static const int filters[] = {PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVG, PNG_FILTER_PAETH};
    FILE* stream = fopen(path_in(test, "image.png"), "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, image->width, image->height, 8, color_type, 0, 0, 0);
    png_set_compression_buffer_size(png, 100);
    png_set_filter(png, 0, PNG_ALL_FILTERS);
    png_write_info(png, info);
    for (size_t y = 0; y < image->height; y++) {
        png_write_row(png, image->pixels + y * png_get_rowbytes(png, info));
        png_set_filter(png, 0,
                       image->width > 1 && image->height > 1 ? filters[khora_random_below(random, KHORA_COUNT(filters))]
                                                             : PNG_FILTER_NONE);
    }
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(stream), 0);
}

static void any_mix_of_png_filters_is_undone(void** state) {
    enum { LARGEST = 14 };
    static const int color_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    khora_random random = {5};
    for (int trial = 0; trial < 4 * LARGEST * LARGEST; trial++) {
        uint8_t samples[4 * LARGEST * LARGEST];
        // Paeth's filter has ties among close values, and overflows among distant ones.
        int spread = khora_random_below(&random, 2) == 0 ? 4 : 256;
        for (size_t i = 0; i < sizeof samples; i++) {
            samples[i] = (uint8_t)khora_random_below(&random, spread);
        }
        size_t channels = 1 + trial % 4;
        khora_image given = {.width = 1 + trial / 4 % LARGEST, .height = 1 + trial / 4 / LARGEST, .pixels = samples};
        write_filtered_png(*state, &random, &given, color_types[channels - 1]);
        const khora_image* image = load_image(*state, "image.png");
        assert_non_null(image);
        for (size_t i = 0; i < (size_t)given.width * given.height; i++) {
            const uint8_t* sample = samples + i * channels;
            size_t step = channels > 2;
            uint8_t expected[] = {sample[0], sample[step], sample[2 * step],
                                  channels % 2 == 0 ? sample[channels - 1] : 255};
            assert_memory_equal(image->pixels + 4 * i, expected, 4);
        }
    }
}

static void a_png_with_any_byte_of_its_data_changed_is_refused(void** state) {
    enum { FIRST_DATA_CHUNK = 33, END_CHUNK = 12 };
    fixture* test = *state;
    khora_image given = {.width = 2, .height = 2, .pixels = (const uint8_t*)"abcdefghijkl"};
    write_filtered_png(test, &(khora_random){}, &given, PNG_COLOR_TYPE_RGB);
    uint8_t bytes[200];
    FILE* stream = fopen(test->path, "rb");
    assert_non_null(stream);
    size_t size = fread(bytes, 1, sizeof bytes, stream);
    assert_int_equal(fclose(stream), 0);
    assert_non_null(load_image(test, "image.png"));
    for (size_t i = FIRST_DATA_CHUNK; i < size - END_CHUNK; i++) {
        bytes[i] ^= 0x10;
        write_bytes(test, "image.png", bytes, size);
        assert_null(load_image(test, "image.png"));
        assert_contains(test->error.message, "the PNG is damaged");
        bytes[i] ^= 0x10;
    }
}

// The caller gives the result to `tj3Free`.
static uint8_t* encode_jpeg(const uint8_t pixel[4], int format, int subsampling, bool progressive, size_t* size) {
    uint8_t pixels[16 * 16][4];
    for (int i = 0; i < KHORA_COUNT(pixels); i++) {
        memcpy(pixels[i], pixel, 4);
    }
    tjhandle encoder = tj3Init(TJINIT_COMPRESS);
    tj3Set(encoder, TJPARAM_QUALITY, 100);
    tj3Set(encoder, TJPARAM_SUBSAMP, subsampling);
    tj3Set(encoder, TJPARAM_PROGRESSIVE, progressive);
    uint8_t* bytes = nullptr;
    assert_int_equal(tj3Compress8(encoder, pixels[0], 16, 0, 16, format, &bytes, size), 0);
    tj3Destroy(encoder);
    return bytes;
}

static void every_form_of_jpeg_becomes_rgba(void** state) {
    const struct {
        uint8_t pixel[4];
        int format;
        int subsampling;
        bool progressive;
        uint8_t expected[4];
    } forms[] = {
        {{200, 100, 50}, TJPF_RGBX, TJSAMP_420, false, {200, 100, 50, 255}},
        {{200, 100, 50}, TJPF_RGBX, TJSAMP_444, true, {200, 100, 50, 255}},
        {{90, 90, 90}, TJPF_RGBX, TJSAMP_GRAY, false, {90, 90, 90, 255}},
        {{200, 100, 50, 128}, TJPF_CMYK, TJSAMP_444, false, {100, 50, 25, 255}},
    };
    for (int i = 0; i < KHORA_COUNT(forms); i++) {
        size_t size = 0;
        uint8_t* bytes =
            encode_jpeg(forms[i].pixel, forms[i].format, forms[i].subsampling, forms[i].progressive, &size);
        write_bytes(*state, "named wrongly.PNG", bytes, size);
        tj3Free(bytes);
        const khora_image* image = load_image(*state, "named wrongly.PNG");
        assert_non_null(image);
        for (int channel = 0; channel < 4; channel++) {
            assert_true(abs(image->pixels[1020 + channel] - forms[i].expected[channel]) <= 2);
        }
    }
}

static void stray_bytes_in_a_jpeg_are_passed_over_but_damage_is_not(void** state) {
    enum { AFTER_JFIF = 20 };
    fixture* test = *state;
    size_t size = 0;
    uint8_t* bytes = encode_jpeg((uint8_t[4]){90, 90, 90}, TJPF_RGBX, TJSAMP_444, true, &size);
    uint8_t padded[2048] = {};
    memcpy(padded, bytes, AFTER_JFIF);
    memcpy(padded + AFTER_JFIF + 3, bytes + AFTER_JFIF, size - AFTER_JFIF);
    write_bytes(test, "cut.jpg", bytes, size - 40);
    tj3Free(bytes);
    assert_null(load_image(test, "cut.jpg"));
    assert_contains(test->error.message, "cut.jpg: the JPEG is damaged");

    write_bytes(test, "padded.jpg", padded, size + 3);
    assert_int_equal(load_image(test, "padded.jpg")->pixels[0], 90);

    // A second start-of-image marker, in place of the end, is an error that follows the warning.
    padded[size + 2] = 0xD8;
    write_bytes(test, "broken.jpg", padded, size + 3);
    assert_null(load_image(test, "broken.jpg"));
}

static void webp_is_preferred_to_its_fallback(void** state) {
    fixture* test = *state;
    const uint8_t pixels[] = {1, 2, 3, 4, 5, 6, 7, 255};
    uint8_t* bytes = nullptr;
    size_t size = WebPEncodeLosslessRGBA(pixels, 2, 1, 8, &bytes);
    write_png(test, &(png_form){8, PNG_COLOR_TYPE_GRAY}, 1);
    const khora_model* model =
        load_glb(test,
                 "'images':[{'uri':'image.png'},{'bufferView':0}],'materials':[{'emissiveTexture':{'index':0}}],"
                 "'textures':[{'source':0,'extensions':{'EXT_texture_webp':{'source':1}}}]",
                 bytes, size);
    WebPFree(bytes);
    khora_asset image = khora_material_get(test->assets, model->materials[0])->textures[KHORA_TEXTURE_EMISSIVE].image;
    assert_memory_equal(khora_image_get(test->assets, image)->pixels, pixels, sizeof pixels);
}

static void missing_and_damaged_textures_get_a_placeholder(void** state) {
    fixture* test = *state;
    write_gltf(test, "model.gltf", TEXTURED("image.png"));
    const char* const causes[] = {"No such file", "not a PNG, JPEG or WebP", "the PNG is damaged"};
    for (int i = 0; i < KHORA_COUNT(causes); i++) {
        const khora_image* image = khora_image_get(test->assets, load_file(test, "model.gltf")->images[0]);
        assert_memory_equal(image->pixels, ((uint8_t[]){255, 0, 255, 255}), 4);
        assert_int_equal(test_log_count(&test->log, causes[i]), 1);
        assert_int_equal(test_log_count(&test->log, "model.gltf: images[0]: image.png"), i + 1);
        write_bytes(test, "image.png", i == 0 ? "GIF89a.." : "\x89PNG\r\n\x1A\n", 8);
    }
}

static void an_oversized_image_is_refused_before_its_pixels_are_allocated(void** state) {
    fixture* test = *state;
    write_gltf(test, "model.gltf", TEXTURED("image.png"));
    write_png(test, &(png_form){8, PNG_COLOR_TYPE_GRAY}, 16385);
    assert_refused(test, try_file(test, "model.gltf"), KHORA_ERROR_LIMIT, "image.png: 2 x 16385 pixels");

    reopen_store(test, (khora_assets_desc){.limits = {.image_size = 16385, .decoded_size = 100000}});
    assert_refused(test, try_file(test, "model.gltf"), KHORA_ERROR_LIMIT, "limits.decoded_size");
    reopen_store(test, (khora_assets_desc){.limits = {.image_size = 16385}});
    load_file(test, "model.gltf");
}

static void a_failed_save_keeps_the_old_file(void** state) {
    fixture* test = *state;
    const uint8_t pixels[] = {1, 2, 3, 4, 5, 6, 7, 8};
    khora_image image = {.width = 1, .height = 2, .pixels = pixels};
    assert_int_equal(khora_image_save(&image, path_in(test, "saved.png"), nullptr), KHORA_OK);
    assert_int_equal(khora_image_save(&(khora_image){}, test->path, &test->error), KHORA_ERROR_IO);
    assert_contains(test->error.message, "saved.png");
    assert_memory_equal(load_image(test, "saved.png")->pixels, pixels, sizeof pixels);
}

static void opaque_and_translucent_pictures_survive_saving(void** state) {
    enum { WIDTH = 7, HEIGHT = 5 };
    uint8_t pixels[4 * WIDTH * HEIGHT];
    khora_random random = {3};
    for (int i = 0; i < KHORA_COUNT(pixels); i++) {
        pixels[i] = i % 4 == 3 ? 255 : (uint8_t)khora_random_bits(&random);
    }
    for (int alpha = 255; alpha >= 254; alpha--) {
        pixels[sizeof pixels - 1] = (uint8_t)alpha;
        khora_image image = {.width = WIDTH, .height = HEIGHT, .pixels = pixels};
        assert_int_equal(khora_image_save(&image, path_in(*state, "saved.png"), nullptr), KHORA_OK);
        assert_memory_equal(load_image(*state, "saved.png")->pixels, pixels, sizeof pixels);
    }
}

int run_image_tests() {
    const struct CMUnitTest tests[] = {
        ASSET_TEST(every_form_of_png_becomes_rgba),
        ASSET_TEST(any_mix_of_png_filters_is_undone),
        ASSET_TEST(a_png_with_any_byte_of_its_data_changed_is_refused),
        ASSET_TEST(every_form_of_jpeg_becomes_rgba),
        ASSET_TEST(stray_bytes_in_a_jpeg_are_passed_over_but_damage_is_not),
        ASSET_TEST(webp_is_preferred_to_its_fallback),
        ASSET_TEST(missing_and_damaged_textures_get_a_placeholder),
        ASSET_TEST(an_oversized_image_is_refused_before_its_pixels_are_allocated),
        ASSET_TEST(a_failed_save_keeps_the_old_file),
        ASSET_TEST(opaque_and_translucent_pictures_survive_saving),
    };
    return cmocka_run_group_tests_name("images", tests, nullptr, nullptr);
}
