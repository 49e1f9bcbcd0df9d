#include "assets/codecs.h"
#include "assets/store.h"

#include <string.h>

static bool has_at(const khora_file* file, size_t offset, const char* signature) {
    size_t length = strlen(signature);
    return file->size >= offset + length && memcmp(file->bytes + offset, signature, length) == 0;
}

khora_result khora_image_decode(const khora_asset_settings* settings, const khora_file* file, khora_image* image,
                                uint8_t* pixels, khora_error* error) {
    if (has_at(file, 0, "\x89PNG")) {
        return khora_decode_png(file, image, pixels, &settings->allocator, error);
    }
    if (has_at(file, 0, "\xFF\xD8\xFF")) {
        return khora_decode_jpeg(file, image, pixels, &settings->allocator, error);
    }
    if (has_at(file, 0, "RIFF") && has_at(file, 8, "WEBP")) {
        return khora_decode_webp(file, image, pixels, &settings->allocator, error);
    }
    return khora_fail(error, KHORA_ERROR_UNSUPPORTED, "it is not a PNG, JPEG or WebP image");
}

static khora_result check_dimensions(const khora_asset_settings* settings, const khora_image* image,
                                     khora_error* error) {
    uint32_t limit = settings->limits.image_size;
    if (image->width > limit || image->height > limit) {
        return khora_fail(error, KHORA_ERROR_LIMIT, "%u x %u pixels is over the limit of %u a side (limits.image_size)",
                          image->width, image->height, limit);
    }
    return KHORA_OK;
}

khora_result khora_image_measure(const khora_asset_settings* settings, const khora_file* file, khora_image* image,
                                 khora_error* error) {
    khora_result result = khora_image_decode(settings, file, image, nullptr, error);
    return result == KHORA_OK ? check_dimensions(settings, image, error) : result;
}

typedef struct stored_image {
    khora_storage* storage;
    khora_image* image;
    uint8_t* pixels; // Yet to be written.
} stored_image;

// Copies all but the pixels. All zeros when out of memory.
static stored_image allocate_image(const khora_allocator* allocator, const khora_image* image) {
    khora_storage* storage = khora_storage_create(allocator, sizeof *image + 128);
    khora_image copy = *image;
    uint8_t* pixels = khora_storage_allocate(storage, khora_image_bytes(image));
    copy.pixels = pixels;
    copy.name = khora_storage_text(storage, image->name);
    khora_image* stored = khora_storage_copy(storage, &copy, sizeof copy);
    if (stored == nullptr || pixels == nullptr || copy.name == nullptr) {
        khora_storage_release(storage);
        return (stored_image){};
    }
    return (stored_image){storage, stored, pixels};
}

static khora_result check_image(const khora_assets* assets, const khora_image* image, khora_error* error) {
    if (image->width == 0 || image->height == 0 || image->pixels == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "an image needs a width, a height and pixels");
        return KHORA_ERROR_MISUSE;
    }
    return check_dimensions(&assets->settings, image, error);
}

static khora_asset put_copy(khora_assets* assets, khora_asset_record* record, const khora_image* image,
                            khora_error* error) {
    stored_image copy = allocate_image(&assets->settings.allocator, image);
    if (copy.pixels != nullptr) {
        memcpy(copy.pixels, image->pixels, khora_image_bytes(image));
    }
    return khora_store_put(assets, KHORA_ASSET_IMAGE, record, copy.image, copy.storage, error);
}

khora_asset khora_image_create(khora_assets* assets, const khora_image* image, khora_error* error) {
    return check_image(assets, image, error) == KHORA_OK ? put_copy(assets, nullptr, image, error) : (khora_asset){};
}

khora_result khora_image_update(khora_assets* assets, khora_asset asset, const khora_image* image, khora_error* error) {
    khora_asset_record* record = khora_store_require(assets, KHORA_ASSET_IMAGE, asset, error);
    khora_result result = record != nullptr ? check_image(assets, image, error) : KHORA_ERROR_MISUSE;
    return result == KHORA_OK ? khora_put_result(put_copy(assets, record, image, error)) : result;
}

static khora_asset put_decoded(khora_assets* assets, const khora_file* file, khora_image* image, khora_error* error) {
    stored_image stored = allocate_image(&assets->settings.allocator, image);
    if (stored.pixels != nullptr &&
        khora_image_decode(&assets->settings, file, image, stored.pixels, error) != KHORA_OK) {
        khora_storage_release(stored.storage);
        return (khora_asset){};
    }
    return khora_store_put(assets, KHORA_ASSET_IMAGE, nullptr, stored.image, stored.storage, error);
}

khora_asset khora_image_load(khora_assets* assets, const char* path, khora_color_space color_space,
                             khora_error* error) {
    khora_image image = {.name = path, .color_space = color_space};
    khora_asset asset = {};
    khora_file file = {};
    if (khora_file_open(&assets->settings, path, &file, nullptr, error) == KHORA_OK &&
        khora_image_measure(&assets->settings, &file, &image, error) == KHORA_OK) {
        asset = put_decoded(assets, &file, &image, error);
    }
    khora_file_close(&assets->settings, &file);
    if (asset.generation == 0 && error != nullptr) {
        khora_fail(error, error->code, "%s: %s", path, error->message);
    }
    return asset;
}

const khora_image* khora_image_get(const khora_assets* assets, khora_asset asset) {
    const khora_asset_record* record = khora_store_find(assets, KHORA_ASSET_IMAGE, asset);
    return record != nullptr ? record->data : nullptr;
}
