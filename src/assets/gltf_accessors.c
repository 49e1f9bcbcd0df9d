// Accessors: checked when they are listed, and decoded to 32-bit floats or integers when they are first used.
#include "assets/geometry.h"
#include "assets/gltf_reader.h"

#include <inttypes.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "buffers are read in the processor's own byte order");

enum { ELEMENTS_PER_TASK = 1 << 15, MOST_ELEMENTS = INT32_MAX / 3 };

size_t khora_gltf_component_size(int component_type) {
    if (component_type <= KHORA_GLTF_UNSIGNED_BYTE) {
        return 1;
    }
    return component_type <= KHORA_GLTF_UNSIGNED_SHORT ? 2 : 4;
}

uint64_t khora_gltf_decoded_size(const khora_gltf_accessor* accessor) {
    return (uint64_t)accessor->elements.count * (uint64_t)accessor->elements.components * sizeof(float);
}

static bool is_unsigned(int type) {
    return type == KHORA_GLTF_UNSIGNED_BYTE || type == KHORA_GLTF_UNSIGNED_SHORT || type == KHORA_GLTF_UNSIGNED_INT;
}

static int read_component_type(khora_gltf* gltf, khora_json json) {
    uint64_t type = khora_gltf_size(gltf, json, "componentType", KHORA_GLTF_REQUIRED);
    if (type < KHORA_GLTF_BYTE || type > KHORA_GLTF_FLOAT || type == KHORA_GLTF_UNSIGNED_INT - 1) {
        KHORA_GLTF_INVALID(gltf, "\"componentType\" cannot be %" PRIu64, type);
        return KHORA_GLTF_FLOAT;
    }
    return (int)type;
}

static uint32_t read_count(khora_gltf* gltf, khora_json json) {
    uint64_t count = khora_gltf_size(gltf, json, "count", KHORA_GLTF_REQUIRED);
    if (count > MOST_ELEMENTS) {
        khora_gltf_fail(gltf, KHORA_ERROR_LIMIT, "its count of %" PRIu64 " is over the limit of %d", count,
                        MOST_ELEMENTS);
        return 0;
    }
    return (uint32_t)count;
}

// Points the elements, of `size` bytes each, into the view that `json` names.
static void place_elements(khora_gltf* gltf, khora_json json, khora_gltf_elements* elements, size_t size) {
    const khora_gltf_view* view = khora_gltf_view_of(gltf, json);
    uint64_t offset = khora_gltf_size(gltf, json, "byteOffset", 0);
    if (view == nullptr || elements->count == 0) {
        return;
    }
    elements->stride = view->stride != 0 ? view->stride : size;
    uint64_t end = offset + (uint64_t)elements->stride * (elements->count - 1) + size;
    if (elements->stride < size) {
        KHORA_GLTF_INVALID(gltf, "its elements of %zu bytes overlap at a stride of %zu", size, elements->stride);
    } else if (end > view->size) {
        KHORA_GLTF_INVALID(gltf, "it ends at byte %" PRIu64 ", past the %zu bytes of its buffer view", end, view->size);
    } else {
        elements->bytes = view->bytes + offset;
        elements->buffer = view->buffer;
    }
}

static void read_sparse(khora_gltf* gltf, khora_json json, khora_gltf_accessor* accessor, size_t size) {
    khora_gltf_elements* sparse = khora_gltf_scratch(gltf, 2, sizeof *sparse);
    if (sparse == nullptr) {
        return;
    }
    khora_json indices = khora_gltf_object(gltf, json, "indices");
    sparse[0] = (khora_gltf_elements){.count = read_count(gltf, json), .components = 1};
    sparse[0].component_type = read_component_type(gltf, indices);
    sparse[1] = accessor->elements;
    sparse[1].count = sparse[0].count;
    if (!is_unsigned(sparse[0].component_type) || sparse[0].count > accessor->elements.count) {
        KHORA_GLTF_INVALID(gltf, "its sparse indices are not unsigned integers, or outnumber its elements");
    }
    place_elements(gltf, indices, &sparse[0], khora_gltf_component_size(sparse[0].component_type));
    place_elements(gltf, khora_gltf_object(gltf, json, "values"), &sparse[1], size);
    accessor->sparse = sparse;
}

static void read_accessor(khora_gltf* gltf, khora_json json, khora_gltf_accessor* accessor) {
    static const char* const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4", nullptr};
    int type = khora_gltf_choice(gltf, json, "type", types, -1);
    int rows = type < 4 ? type + 1 : type - 2;
    int columns = type < 4 ? 1 : rows;
    khora_gltf_elements* elements = &accessor->elements;
    elements->components = rows * columns;
    elements->component_type = read_component_type(gltf, json);
    elements->count = read_count(gltf, json);
    elements->normalized = khora_gltf_flag(gltf, json, "normalized");

    // A matrix pads each column to four bytes.
    size_t column_size = (size_t)rows * khora_gltf_component_size(elements->component_type);
    size_t size = columns == 1 ? column_size : (column_size + 3) / 4 * 4 * (size_t)columns;
    if (khora_json_member(json, "bufferView").document != nullptr) {
        place_elements(gltf, json, elements, size);
    }
    khora_json sparse = khora_gltf_object(gltf, json, "sparse");
    if (sparse.document != nullptr) {
        read_sparse(gltf, sparse, accessor, size);
    }
}

void khora_gltf_read_accessors(khora_gltf* gltf) {
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "accessors");
    gltf->accessors = khora_gltf_scratch(gltf, list.count, sizeof *gltf->accessors);
    gltf->accessor_count = gltf->accessors != nullptr ? list.count : 0;
    uint64_t bytes = 0;
    for (int i = 0; khora_gltf_at(gltf, "accessors", i, gltf->accessor_count); i++) {
        khora_gltf_accessor* accessor = &gltf->accessors[i];
        accessor->index = i;
        read_accessor(gltf, list.items[i], accessor);

        // Adding them up first refuses an oversized file before any of it is decoded.
        bytes += khora_gltf_decoded_size(accessor);
        khora_gltf_has_room(gltf, bytes);
    }
}

khora_gltf_accessor* khora_gltf_accessor_of(khora_gltf* gltf, khora_json parent, const char* key) {
    int index = khora_gltf_index(gltf, parent, key, gltf->accessor_count);
    return index >= 0 ? &gltf->accessors[index] : nullptr;
}

bool khora_gltf_fits(khora_gltf* gltf, const khora_gltf_accessor* accessor, const char* use, int components,
                     uint32_t count) {
    if (accessor == nullptr) {
        return false;
    }
    if (accessor->elements.components != components) {
        KHORA_GLTF_INVALID(gltf, "%s needs %d components, and accessors[%d] has %d", use, components, accessor->index,
                           accessor->elements.components);
    } else if (accessor->elements.count < count) {
        KHORA_GLTF_INVALID(gltf, "%s needs %u elements, and accessors[%d] has %u", use, count, accessor->index,
                           accessor->elements.count);
    }
    return khora_gltf_going(gltf);
}

typedef struct conversion {
    khora_gltf_elements from;
    void* to;
    bool integers;
    atomic_bool repaired;
} conversion;

static inline int64_t load_integer(const uint8_t* bytes, int type) {
    union {
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        uint32_t u32;
    } value = {};
    memcpy(&value, bytes, khora_gltf_component_size(type));
    switch (type) {
    case KHORA_GLTF_BYTE:
        return value.i8;
    case KHORA_GLTF_UNSIGNED_BYTE:
        return value.u8;
    case KHORA_GLTF_SHORT:
        return value.i16;
    case KHORA_GLTF_UNSIGNED_SHORT:
        return value.u16;
    default:
        return value.u32;
    }
}

// Converts components that lie side by side. Inlined with a constant `type`, its loops are vectorised.
static inline void convert_run(const conversion* work, int type, const uint8_t* bytes, size_t first, size_t count) {
    size_t size = khora_gltf_component_size(type);
    if (work->integers) {
        uint32_t* integers = (uint32_t*)work->to + first;
        for (size_t i = 0; i < count; i++) {
            integers[i] = (uint32_t)load_integer(bytes + i * size, type);
        }
        return;
    }
    float largest = (float)((UINT64_C(1) << (8 * size - !is_unsigned(type))) - 1);
    float divisor = work->from.normalized ? largest : 1;
    float least = work->from.normalized ? -1 : -INFINITY;
    float* floats = (float*)work->to + first;
    for (size_t i = 0; i < count; i++) {
        floats[i] = khora_max((float)load_integer(bytes + i * size, type) / divisor, least);
    }
}

// Copies floats, and writes 0 for each that is not finite. Returns whether there was one.
static inline bool copy_finite(const uint8_t* bytes, float* floats, size_t count) {
    const uint32_t exponent = 0x7F800000;
    uint32_t repaired = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
        uint32_t broken = (bits & exponent) == exponent ? UINT32_MAX : 0;
        repaired |= broken;
        bits &= ~broken;
        memcpy(&floats[i], &bits, sizeof bits);
    }
    return repaired != 0;
}

static inline void convert_typed(conversion* work, int type, size_t begin, size_t end, size_t destination) {
    size_t components = (size_t)work->from.components;
    size_t step = work->from.stride == components * khora_gltf_component_size(type) ? end - begin : 1;
    for (size_t i = begin; i < end; i += step) {
        const uint8_t* bytes = work->from.bytes + i * work->from.stride;
        size_t first = (destination + i - begin) * components;
        if (type != KHORA_GLTF_FLOAT) {
            convert_run(work, type, bytes, first, step * components);
        } else if (copy_finite(bytes, (float*)work->to + first, step * components)) {
            atomic_store_explicit(&work->repaired, true, memory_order_relaxed);
        }
    }
}

[[gnu::flatten]] static void convert(conversion* work, size_t begin, size_t end, size_t destination) {
    switch (work->from.component_type) {
    case KHORA_GLTF_BYTE:
        convert_typed(work, KHORA_GLTF_BYTE, begin, end, destination);
        break;
    case KHORA_GLTF_UNSIGNED_BYTE:
        convert_typed(work, KHORA_GLTF_UNSIGNED_BYTE, begin, end, destination);
        break;
    case KHORA_GLTF_SHORT:
        convert_typed(work, KHORA_GLTF_SHORT, begin, end, destination);
        break;
    case KHORA_GLTF_UNSIGNED_SHORT:
        convert_typed(work, KHORA_GLTF_UNSIGNED_SHORT, begin, end, destination);
        break;
    case KHORA_GLTF_FLOAT:
        convert_typed(work, KHORA_GLTF_FLOAT, begin, end, destination);
        break;
    default:
        convert_typed(work, KHORA_GLTF_UNSIGNED_INT, begin, end, destination);
    }
}

static void convert_range(void* work, size_t begin, size_t end) {
    convert(work, begin, end, begin);
}

static void apply_sparse(khora_gltf* gltf, const khora_gltf_accessor* accessor, conversion* work) {
    const khora_gltf_elements* indices = &accessor->sparse[0];
    work->from = accessor->sparse[1];
    for (size_t i = 0; i < indices->count; i++) {
        int64_t index = load_integer(indices->bytes + i * indices->stride, indices->component_type);
        if (index >= accessor->elements.count) {
            KHORA_GLTF_INVALID(gltf, "accessors[%d] has the sparse index %" PRId64 ", which is out of range",
                               accessor->index, index);
            return;
        }
        convert(work, i, i + 1, (size_t)index);
    }
}

static bool is_ready_for_use(const khora_gltf_accessor* accessor, bool integers) {
    if (!accessor->stays_in_place || integers == (accessor->elements.component_type == KHORA_GLTF_FLOAT)) {
        return false;
    }
    return integers || khora_are_finite(accessor->elements.bytes, khora_gltf_decoded_size(accessor) / sizeof(float));
}

static const void* decode(khora_gltf* gltf, const khora_gltf_accessor* accessor, khora_storage* storage,
                          bool integers) {
    if (khora_gltf_going(gltf) && is_ready_for_use(accessor, integers)) {
        return accessor->elements.bytes;
    }
    conversion work = {.from = accessor->elements, .integers = integers};
    size_t size = (size_t)work.from.components * sizeof(float);
    work.to = khora_gltf_allocate(gltf, storage, work.from.count, size);
    if (work.to == nullptr) {
        return nullptr;
    }
    if (work.from.bytes == nullptr) {
        memset(work.to, 0, work.from.count * size);
    } else {
        khora_parallel_for(gltf->pool, work.from.count, ELEMENTS_PER_TASK, convert_range, &work);
    }
    if (accessor->sparse != nullptr) {
        apply_sparse(gltf, accessor, &work);
    }
    if (work.repaired && !gltf->warned_of_numbers) {
        gltf->warned_of_numbers = true;
        khora_gltf_warn(gltf, "accessors[%d] has numbers that are not finite; all such are read as 0", accessor->index);
    }
    return khora_gltf_going(gltf) ? work.to : nullptr;
}

const float* khora_gltf_decode_floats(khora_gltf* gltf, const khora_gltf_accessor* accessor, khora_storage* storage) {
    return decode(gltf, accessor, storage, false);
}

const uint32_t* khora_gltf_decode_integers(khora_gltf* gltf, const khora_gltf_accessor* accessor,
                                           khora_storage* storage) {
    if (!is_unsigned(accessor->elements.component_type)) {
        KHORA_GLTF_INVALID(gltf, "accessors[%d] holds indices, but not as unsigned integers", accessor->index);
    }
    return decode(gltf, accessor, storage, true);
}

const float* khora_gltf_floats(khora_gltf* gltf, khora_gltf_accessor* accessor, const char* use, int components,
                               uint32_t count) {
    if (!khora_gltf_fits(gltf, accessor, use, components, count)) {
        return nullptr;
    }
    if (accessor->cache.floats == nullptr) {
        accessor->cache.floats = khora_gltf_decode_floats(gltf, accessor, gltf->out.storage);
    }
    return accessor->cache.floats;
}

const khora_vec4* khora_gltf_colors(khora_gltf* gltf, khora_gltf_accessor* accessor, uint32_t count) {
    if (accessor == nullptr || accessor->elements.components != 3) {
        return (const khora_vec4*)khora_gltf_floats(gltf, accessor, "COLOR_0", 4, count);
    }
    if (khora_gltf_fits(gltf, accessor, "COLOR_0", 3, count) && accessor->cache.widened == nullptr) {
        const khora_vec3* colors = (const khora_vec3*)khora_gltf_decode_floats(gltf, accessor, gltf->scratch);
        khora_vec4* widened = khora_gltf_allocate(gltf, gltf->out.storage, accessor->elements.count, sizeof *widened);
        for (size_t i = 0; colors != nullptr && widened != nullptr && i < accessor->elements.count; i++) {
            widened[i] = khora_vec4_from(colors[i], 1);
        }
        accessor->cache.widened = widened;
    }
    return accessor->cache.widened;
}
