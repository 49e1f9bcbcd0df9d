// Buffers and buffer views, with meshopt's compression.
#include "assets/gltf_reader.h"
#include "assets/uri.h"

#include <meshoptimizer.h>

#include <inttypes.h>

typedef enum meshopt_mode { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES } meshopt_mode;
typedef enum meshopt_filter {
    FILTER_NONE,
    FILTER_OCTAHEDRAL,
    FILTER_QUATERNION,
    FILTER_EXPONENT,
    FILTER_COLOR
} meshopt_filter;

typedef struct compressed_view {
    khora_gltf_view source;
    uint8_t* bytes;
    size_t count;
    size_t stride;
    meshopt_mode mode;
    meshopt_filter filter;
    int index;
    bool damaged;
} compressed_view;

static khora_json meshopt_extension(khora_gltf* gltf, khora_json parent) {
    khora_json found = khora_gltf_extension(gltf, parent, "EXT_meshopt_compression");
    return found.document != nullptr ? found : khora_gltf_extension(gltf, parent, "KHR_meshopt_compression");
}

const char* khora_gltf_uri_label(const char* uri) {
    return khora_uri_is_data(uri) ? "its data URI" : uri;
}

static void read_buffer(khora_gltf* gltf, khora_json json, int index) {
    khora_file* buffer = &gltf->buffers[index];
    uint64_t size = khora_gltf_size(gltf, json, "byteLength", KHORA_GLTF_REQUIRED);
    size_t length = 0;
    const char* uri = khora_json_string(khora_json_member(json, "uri"), &length);
    if (khora_gltf_flag(gltf, meshopt_extension(gltf, json), "fallback") || !khora_gltf_going(gltf)) {
        return;
    }
    khora_error error;
    if (uri == nullptr) {
        *buffer = index == 0 ? gltf->binary_chunk : (khora_file){};
    } else if (khora_file_open_uri(gltf->settings, gltf->folder, uri, length, buffer, &gltf->stamps.items[1 + index],
                                   &error) != KHORA_OK) {
        khora_gltf_fail(gltf, error.code, "%.400s: %s", khora_gltf_uri_label(uri), error.message);
    } else {
        khora_gltf_count_input(gltf, buffer);
        khora_gltf_charge(gltf, buffer->size);
    }
    if (size <= buffer->size) {
        buffer->size = size;
    } else if (uri != nullptr || buffer->bytes != nullptr) {
        KHORA_GLTF_INVALID(gltf, "%.400s is cut short: it has %zu bytes of %" PRIu64,
                           uri != nullptr ? khora_gltf_uri_label(uri) : "the binary chunk", buffer->size, size);
    }
}

void khora_gltf_read_buffers(khora_gltf* gltf) {
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "buffers");
    gltf->buffers = khora_gltf_scratch(gltf, list.count, sizeof *gltf->buffers);
    gltf->buffer_count = gltf->buffers != nullptr ? list.count : 0;
    for (int i = 0; khora_gltf_at(gltf, "buffers", i, list.count); i++) {
        read_buffer(gltf, list.items[i], i);
    }
}

static khora_gltf_view read_range(khora_gltf* gltf, khora_json json) {
    int index = khora_gltf_required_index(gltf, json, "buffer", gltf->buffer_count);
    uint64_t offset = khora_gltf_size(gltf, json, "byteOffset", 0);
    uint64_t size = khora_gltf_size(gltf, json, "byteLength", KHORA_GLTF_REQUIRED);
    if (index < 0 || gltf->buffers[index].bytes == nullptr) {
        return (khora_gltf_view){};
    }
    const khora_file* buffer = &gltf->buffers[index];
    if (offset + size > buffer->size) {
        KHORA_GLTF_INVALID(gltf, "it ends at byte %" PRIu64 ", past the %zu bytes of buffers[%d]", offset + size,
                           buffer->size, index);
        return (khora_gltf_view){};
    }
    return (khora_gltf_view){.bytes = buffer->bytes + offset, .size = size, .buffer = index + 1};
}

// The library only asserts these.
static bool has_valid_layout(const compressed_view* view) {
    size_t stride = view->stride;
    if (view->mode != MODE_ATTRIBUTES) {
        return (stride == 2 || stride == 4) && view->filter == FILTER_NONE &&
               (view->mode == MODE_INDICES || view->count % 3 == 0);
    }
    if (view->filter == FILTER_NONE || view->filter == FILTER_EXPONENT) {
        return stride > 0 && stride <= 256 && stride % 4 == 0;
    }
    return stride == 8 || (stride == 4 && view->filter != FILTER_QUATERNION);
}

static compressed_view read_compressed(khora_gltf* gltf, khora_json json, int index) {
    static const char* const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", nullptr};
    static const char* const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", nullptr};
    compressed_view view = {.source = read_range(gltf, json), .index = index};
    view.count = khora_gltf_size(gltf, json, "count", KHORA_GLTF_REQUIRED);
    view.stride = khora_gltf_size(gltf, json, "byteStride", KHORA_GLTF_REQUIRED);
    view.mode = (meshopt_mode)khora_gltf_choice(gltf, json, "mode", modes, -1);
    view.filter = (meshopt_filter)khora_gltf_choice(gltf, json, "filter", filters, FILTER_NONE);
    if (view.source.bytes == nullptr) {
        KHORA_GLTF_INVALID(gltf, "its compressed data is in a buffer that has no data");
    } else if (!has_valid_layout(&view)) {
        KHORA_GLTF_INVALID(gltf, "its meshopt mode, filter, stride and count do not go together");
    }
    view.bytes = khora_gltf_allocate(gltf, gltf->scratch, view.count, view.stride);
    return view;
}

static void decompress(void* views, size_t index, size_t) {
    static int (*const decoders[])(void*, size_t, size_t, const unsigned char*, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const filters[])(void*, size_t, size_t) = {nullptr, meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                                             meshopt_decodeFilterExp, meshopt_decodeFilterColor};
    compressed_view* view = (compressed_view*)views + index;
    view->damaged =
        decoders[view->mode](view->bytes, view->count, view->stride, view->source.bytes, view->source.size) != 0;
    if (!view->damaged && view->filter != FILTER_NONE) {
        filters[view->filter](view->bytes, view->count, view->stride);
    }
}

static void decompress_all(khora_gltf* gltf, compressed_view* views, size_t count) {
    khora_parallel_for(gltf->pool, count, 1, decompress, views);
    for (size_t i = 0; i < count; i++) {
        if (views[i].damaged) {
            KHORA_GLTF_INVALID(gltf, "bufferViews[%d]: its meshopt data is damaged", views[i].index);
        }
    }
}

void khora_gltf_read_views(khora_gltf* gltf) {
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "bufferViews");
    gltf->views = khora_gltf_scratch(gltf, list.count, sizeof *gltf->views);
    gltf->view_count = gltf->views != nullptr ? list.count : 0;
    compressed_view* compressed = khora_gltf_allocate(gltf, gltf->scratch, list.count, sizeof *compressed);
    size_t compressed_count = 0;
    for (int i = 0; khora_gltf_at(gltf, "bufferViews", i, gltf->view_count); i++) {
        khora_json meshopt = meshopt_extension(gltf, list.items[i]);
        if (meshopt.document != nullptr) {
            compressed_view view = read_compressed(gltf, meshopt, i);
            gltf->views[i] = (khora_gltf_view){.bytes = view.bytes, .size = view.count * view.stride};
            compressed[compressed_count++] = view;
        } else {
            gltf->views[i] = read_range(gltf, list.items[i]);
        }
        gltf->views[i].stride = khora_gltf_size(gltf, list.items[i], "byteStride", 0);
        if (gltf->views[i].stride > 256) {
            KHORA_GLTF_INVALID(gltf, "\"byteStride\" is over 256");
        }
    }
    if (khora_gltf_going(gltf)) {
        decompress_all(gltf, compressed, compressed_count);
    }
}

khora_gltf_view* khora_gltf_view_of(khora_gltf* gltf, khora_json parent) {
    int index = khora_gltf_required_index(gltf, parent, "bufferView", gltf->view_count);
    if (index >= 0 && gltf->views[index].bytes == nullptr) {
        KHORA_GLTF_INVALID(gltf, "bufferViews[%d] is in a buffer that has no \"uri\" and no binary chunk", index);
        return nullptr;
    }
    return index >= 0 ? &gltf->views[index] : nullptr;
}
