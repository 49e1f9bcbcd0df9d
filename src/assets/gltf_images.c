// Images. All are measured before any is decoded, so a model over the limit is refused before its pixels take memory.
#include "assets/gltf_reader.h"

#include <stdlib.h>
#include <string.h>

enum { PLACEHOLDER_SIZE = 64, PLACEHOLDER_SQUARE = 8, OPENED_TOGETHER = 16 };

struct khora_gltf_image {
    const char* uri; // Null for an image in a buffer view.
    size_t uri_length;
    khora_file file;
    khora_image header;
    uint8_t* pixels;
    int progress_share;

    bool used;
    int latest_derived[2]; // Its copies in the other colour space, and as roughness, from 1.

    khora_result fault;
    bool fatal;
    char cause[200];
};

void khora_gltf_list_images(khora_gltf* gltf) {
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "images");
    gltf->images = khora_gltf_scratch(gltf, list.count, sizeof *gltf->images);
    gltf->image_count = gltf->images != nullptr ? list.count : 0;
    gltf->model->counts.images = (uint64_t)list.count;
    for (int i = 0; khora_gltf_at(gltf, "images", i, gltf->image_count); i++) {
        khora_gltf_image* image = &gltf->images[i];
        image->uri = khora_json_string(khora_json_member(list.items[i], "uri"), &image->uri_length);
        image->header.name = khora_gltf_name(gltf, list.items[i]);
        const khora_gltf_view* view = image->uri == nullptr ? khora_gltf_view_of(gltf, list.items[i]) : nullptr;
        if (view != nullptr) {
            image->file = (khora_file){.bytes = view->bytes, .size = view->size};
        }
    }
}

// `latest` remembers the last image that was made for such a use.
static int use_derived(khora_gltf* gltf, khora_gltf_derived use, int* latest) {
    if (*latest == 0 || gltf->derived[*latest - 1].glossiness != use.glossiness) {
        if (!KHORA_RESERVE(&gltf->settings->allocator, gltf->derived, gltf->derived_capacity,
                           gltf->derived_count + 1)) {
            khora_gltf_fail(gltf, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
            return 0;
        }
        gltf->derived[gltf->derived_count++] = use;
        *latest = gltf->derived_count;
    }
    return gltf->image_count + *latest - 1;
}

int khora_gltf_use_image(khora_gltf* gltf, khora_gltf_derived use) {
    if (use.source < 0) {
        return use_derived(gltf, use, &gltf->placeholders[use.color_space == KHORA_COLOR_SRGB]);
    }
    khora_gltf_image* image = &gltf->images[use.source];
    bool converted = use.glossiness >= 0;
    if (!converted && (!image->used || image->header.color_space == use.color_space)) {
        image->used = true;
        image->header.color_space = use.color_space;
        return use.source;
    }
    return use_derived(gltf, use, &image->latest_derived[converted]);
}

// An image that is missing or damaged gets a placeholder; one that breaks a rule or a limit stops the load.
static void record_fault(khora_gltf_image* image, const khora_error* error, bool fatal) {
    image->fault = error->code;
    image->fatal = fatal || error->code == KHORA_ERROR_LIMIT || error->code == KHORA_ERROR_OUT_OF_MEMORY;
    memcpy(image->cause, error->message, strnlen(error->message, sizeof image->cause - 1));
}

typedef struct image_batch {
    khora_gltf* gltf;
    size_t first;
} image_batch;

static void open_image(void* state, size_t offset, size_t) {
    const image_batch* batch = state;
    khora_gltf* gltf = batch->gltf;
    size_t index = batch->first + offset;
    khora_gltf_image* image = &gltf->images[index];
    khora_file_stamp* stamp = &gltf->stamps.items[1 + (size_t)gltf->buffer_count + index];
    khora_error error;
    if (image->uri != nullptr && khora_file_open_uri(gltf->settings, gltf->folder, image->uri, image->uri_length,
                                                     &image->file, stamp, &error) != KHORA_OK) {
        record_fault(image, &error, error.code != KHORA_ERROR_IO);
    } else if (khora_image_measure(gltf->settings, &image->file, &image->header, &error) != KHORA_OK) {
        record_fault(image, &error, false);
    }
}

static const char* label_of(const khora_gltf_image* image) {
    if (image->uri != nullptr) {
        return khora_gltf_uri_label(image->uri);
    }
    return image->header.name[0] != '\0' ? image->header.name : "its buffer view";
}

static void stop_if_fatal(khora_gltf* gltf, const khora_gltf_image* image) {
    if (image->fatal) {
        khora_gltf_fail(gltf, image->fault, "%.400s: %s", label_of(image), image->cause);
    }
}

static size_t pixel_bytes(const khora_gltf_image* image) {
    return image->fault == KHORA_OK ? khora_image_bytes(&image->header) : 0;
}

static size_t effort(const khora_gltf_image* image) {
    return image->file.size + pixel_bytes(image) / 8;
}

static int compare_effort(const void* first, const void* second) {
    size_t a = effort(*(khora_gltf_image* const*)first);
    size_t b = effort(*(khora_gltf_image* const*)second);
    return (a < b) - (a > b);
}

// The largest go first, so that no thread is left with a long one at the end.
static void plan_decoding(khora_gltf* gltf, uint64_t bytes) {
    // One block can have huge pages, which spares most of the page faults.
    uint8_t* pixels = khora_gltf_allocate(gltf, gltf->out.storage, bytes, 1);
    gltf->decode_order = (khora_gltf_image**)khora_gltf_scratch(gltf, gltf->image_count, sizeof *gltf->decode_order);
    if (gltf->decode_order == nullptr) {
        return;
    }
    double total = 0;
    for (int i = 0; i < gltf->image_count; i++) {
        gltf->decode_order[i] = &gltf->images[i];
        gltf->images[i].pixels = pixels;
        pixels += pixel_bytes(&gltf->images[i]);
        total += (double)effort(&gltf->images[i]);
    }
    for (int i = 0; i < gltf->image_count; i++) {
        gltf->images[i].progress_share =
            (int)((double)effort(&gltf->images[i]) / (total + 1) * (double)KHORA_GLTF_IMAGE_SHARE);
    }
    qsort((void*)gltf->decode_order, (size_t)gltf->image_count, sizeof *gltf->decode_order, compare_effort);
}

void khora_gltf_open_images(khora_gltf* gltf) {
    uint64_t bytes = 0;

    // In batches, so that a file which names one large image many times meets the limit early.
    for (int i = 0; khora_gltf_at(gltf, "images", i, gltf->image_count); i++) {
        if (i % OPENED_TOGETHER == 0) {
            image_batch batch = {gltf, (size_t)i};
            int left = gltf->image_count - i;
            khora_parallel_for(gltf->pool, left < OPENED_TOGETHER ? (size_t)left : OPENED_TOGETHER, 1, open_image,
                               &batch);
        }
        const khora_gltf_image* image = &gltf->images[i];
        stop_if_fatal(gltf, image);
        if (image->uri != nullptr) {
            khora_gltf_count_input(gltf, &image->file);
        }
        bytes += pixel_bytes(image);
        khora_gltf_charge(gltf, image->file.size);
        khora_gltf_has_room(gltf, bytes);
    }
    plan_decoding(gltf, bytes);
}

void khora_gltf_decode_image(khora_gltf* gltf, int turn) {
    khora_gltf_image* image = gltf->decode_order[turn];
    khora_error error;
    if (image->fault == KHORA_OK &&
        khora_image_decode(gltf->settings, &image->file, &image->header, image->pixels, &error) != KHORA_OK) {
        record_fault(image, &error, false);
    }
    khora_file_close(gltf->settings, &image->file);
    atomic_fetch_add_explicit(&gltf->progress, image->progress_share, memory_order_relaxed);
}

// Magenta and black squares.
static const uint8_t* draw_placeholder(khora_gltf* gltf) {
    const size_t count = (size_t)PLACEHOLDER_SIZE * PLACEHOLDER_SIZE;
    uint8_t* pixels = khora_gltf_kept(gltf, count, 4);
    for (size_t i = 0; pixels != nullptr && i < count; i++) {
        size_t square = i % PLACEHOLDER_SIZE / PLACEHOLDER_SQUARE + i / PLACEHOLDER_SIZE / PLACEHOLDER_SQUARE;
        uint8_t level = square % 2 == 0 ? 255 : 0;
        memcpy(pixels + 4 * i, (uint8_t[]){level, 0, level, 255}, 4);
    }
    return pixels;
}

static khora_image as_placeholder(khora_gltf* gltf, khora_image image, const uint8_t** placeholder) {
    *placeholder = *placeholder != nullptr ? *placeholder : draw_placeholder(gltf);
    image.width = image.height = PLACEHOLDER_SIZE;
    image.pixels = *placeholder;
    return image;
}

static khora_image finish_image(khora_gltf* gltf, const khora_gltf_image* image, const uint8_t** placeholder) {
    khora_image finished = image->header;
    finished.pixels = image->pixels;
    if (image->fault == KHORA_OK) {
        return finished;
    }
    stop_if_fatal(gltf, image);

    // An unused image of another format belongs to an optional extension, which has been noted.
    if (image->used || image->fault != KHORA_ERROR_UNSUPPORTED) {
        khora_gltf_warn(gltf, "%.400s: %s; a placeholder is shown", label_of(image), image->cause);
    }
    return as_placeholder(gltf, finished, placeholder);
}

static khora_image derive(khora_gltf* gltf, khora_gltf_derived use, const uint8_t** placeholder) {
    khora_image image =
        use.source >= 0 ? gltf->out.images[use.source] : as_placeholder(gltf, (khora_image){.name = ""}, placeholder);
    image.color_space = use.color_space;
    if (use.glossiness >= 0 && image.pixels != nullptr) {
        uint8_t* pixels = khora_gltf_allocate(gltf, gltf->out.storage, khora_image_bytes(&image), 1);
        for (size_t i = 0; pixels != nullptr && i < khora_image_bytes(&image); i += 4) {
            uint8_t roughness = (uint8_t)(255.5f - use.glossiness * (float)image.pixels[i + 3]);
            memcpy(pixels + i, (uint8_t[]){255, roughness, 0, 255}, 4);
        }
        image.pixels = pixels;
    }
    return image;
}

void khora_gltf_finish_images(khora_gltf* gltf) {
    gltf->model->image_count = gltf->image_count + gltf->derived_count;
    khora_image* images = khora_gltf_kept(gltf, gltf->model->image_count, sizeof *images);
    gltf->out.images = images;
    const uint8_t* placeholder = nullptr;
    for (int i = 0; khora_gltf_at(gltf, "images", i, gltf->image_count); i++) {
        images[i] = finish_image(gltf, &gltf->images[i], &placeholder);
    }
    for (int i = 0; i < gltf->derived_count && khora_gltf_going(gltf); i++) {
        images[gltf->image_count + i] = derive(gltf, gltf->derived[i], &placeholder);
    }
}

void khora_gltf_close_images(khora_gltf* gltf) {
    for (int i = 0; i < gltf->image_count; i++) {
        khora_file_close(gltf->settings, &gltf->images[i].file);
    }
    khora_release(&gltf->settings->allocator, gltf->derived);
}
