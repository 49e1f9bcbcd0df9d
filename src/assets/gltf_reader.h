// What the parts of the glTF reader share.
//
// The first fault is recorded and stops the load. Later calls are harmless and give defaults, -1 or null, so code
// reads on, and asks `khora_gltf_going` only before it uses what it read.
#pragma once

#include "assets/draco.h"
#include "assets/gltf.h"
#include "assets/json.h"
#include "world/map.h"

#include <stdatomic.h>

typedef struct khora_gltf_list {
    khora_json* items;
    int count;
} khora_gltf_list;

typedef struct khora_gltf_view {
    const uint8_t* bytes; // Null if its buffer is only a placeholder.
    size_t size;
    size_t stride;
    int buffer; // In which its bytes lie, from 1; 0 if they were decompressed.
    bool holds_draco;
    khora_draco_mesh* draco;
} khora_gltf_view;

enum {
    KHORA_GLTF_BYTE = 5120,
    KHORA_GLTF_UNSIGNED_BYTE = 5121,
    KHORA_GLTF_SHORT = 5122,
    KHORA_GLTF_UNSIGNED_SHORT = 5123,
    KHORA_GLTF_UNSIGNED_INT = 5125,
    KHORA_GLTF_FLOAT = 5126,
};

// Elements that are known to lie inside their buffer.
typedef struct khora_gltf_elements {
    const uint8_t* bytes; // Null is all zeros.
    size_t stride;
    uint32_t count;
    int component_type;
    int components;
    int buffer; // As for a view.
    bool normalized;
} khora_gltf_elements;

// The joints and weights of a primitive.
typedef struct khora_gltf_influences {
    const struct khora_gltf_accessor* weighted_by;
    const khora_joints* joints;
    const khora_vec4* weights;
    uint32_t count;
    uint32_t joint_limit;
} khora_gltf_influences;

// What has been worked out from an accessor. However often the file uses one, the work is done once.
typedef struct khora_gltf_cache {
    const float* floats;
    const khora_vec4* widened; // Three components and a 1.
    const uint32_t* indices;
    const uint32_t* in_order; // For positions that are drawn without indices.
    const khora_gltf_influences* influences;
    uint32_t largest_index;
    khora_box bounds;
    bool has_bounds;
    bool has_rising_times;
} khora_gltf_cache;

typedef struct khora_gltf_accessor {
    khora_gltf_elements elements;
    const khora_gltf_elements* sparse; // Null, or two: indices and values.
    khora_gltf_cache cache;
    int index;
    bool stays_in_place; // It has the store's form already, in a buffer that the model keeps.
} khora_gltf_accessor;

// A second image made from one in the file.
typedef struct khora_gltf_derived {
    int source; // -1 for the placeholder.
    khora_color_space color_space;
    float glossiness; // If not negative, its green is the roughness for this factor times the source's alpha.
} khora_gltf_derived;

typedef struct khora_gltf_image khora_gltf_image;

// The file's UV sets that a material's two stand for.
typedef struct khora_gltf_uv_sets {
    int source[2];
    bool taken[2]; // A texture reads it.
    bool settled;  // A primitive relies on this order.
} khora_gltf_uv_sets;

struct khora_gltf {
    const khora_asset_settings* settings;
    khora_pool* pool;
    int64_t deadline;
    bool opened;
    atomic_int next_item; // Of the decode stage.
    atomic_bool stopped;
    atomic_bool done;
    atomic_int progress; // In millionths.

    khora_error error;
    const char* place; // The array being read, and the item in it, for messages.
    int place_index;
    uint64_t charged; // Against the limit on decoded size.
    uint64_t input_size;
    khora_map inputs; // The files in that size, by a hash of their contents.
    int warnings;
    bool warned_of_numbers;

    khora_decoded_model out;
    khora_model* model; // `out.model`.
    khora_file_stamps stamps;

    // The rest lasts only until the load is done.
    khora_storage* scratch;
    const char* folder;
    khora_file file;
    khora_file binary_chunk;
    khora_json_document* document;
    khora_json root;

    khora_file* buffers;
    int buffer_count;
    khora_gltf_view* views;
    int view_count;
    khora_gltf_accessor* accessors;
    int accessor_count;
    khora_gltf_image* images;
    khora_gltf_image** decode_order;
    int image_count;
    khora_gltf_derived* derived;
    size_t derived_capacity;
    int derived_count;
    int placeholders[2];         // Among the derived images, from 1: as data and as colour.
    khora_gltf_uv_sets* uv_sets; // For each material.
    uint32_t* joint_limits;      // For each mesh.
};

static inline bool khora_gltf_going(const khora_gltf* gltf) {
    return !atomic_load_explicit(&gltf->stopped, memory_order_relaxed);
}

// Says which item is being read, and returns whether to go on: `for (int i = 0; khora_gltf_at(...); i++)`.
static inline bool khora_gltf_at(khora_gltf* gltf, const char* array, int index, int count) {
    gltf->place = index < count ? array : nullptr;
    gltf->place_index = index;
    return index < count && khora_gltf_going(gltf);
}

// gltf_fields.c: faults, memory and checked fields.

void khora_gltf_fail(khora_gltf* gltf, khora_result code, const char* format, ...) KHORA_PRINTF(3);
void khora_gltf_warn(khora_gltf* gltf, const char* format, ...) KHORA_PRINTF(2);

#define KHORA_GLTF_INVALID(gltf, ...) khora_gltf_fail(gltf, KHORA_ERROR_FORMAT, __VA_ARGS__)

// Notes a file that was read, which by default raises the limit on decoded size, but only the first time.
void khora_gltf_count_input(khora_gltf* gltf, const khora_file* file);

// Fails unless that many more bytes fit under the limit on decoded size.
bool khora_gltf_has_room(khora_gltf* gltf, uint64_t bytes);

// The same, and counts them.
bool khora_gltf_charge(khora_gltf* gltf, uint64_t bytes);

// Uninitialised and counted. Null once the load has stopped.
void* khora_gltf_allocate(khora_gltf* gltf, khora_storage* storage, uint64_t count, size_t item_size);

// Zeroed arrays that last as long as the model, or as the load.
void* khora_gltf_kept(khora_gltf* gltf, uint64_t count, size_t item_size);
void* khora_gltf_scratch(khora_gltf* gltf, uint64_t count, size_t item_size);

// As the default of a size, makes the field required.
constexpr uint64_t KHORA_GLTF_REQUIRED = UINT64_MAX;

// Each reads one member of an object. A member of the wrong kind is a fault; an absent one gives the default.
khora_json khora_gltf_object(khora_gltf* gltf, khora_json parent, const char* key);
khora_json khora_gltf_array(khora_gltf* gltf, khora_json parent, const char* key);
khora_json khora_gltf_extension(khora_gltf* gltf, khora_json parent, const char* name);
khora_gltf_list khora_gltf_objects(khora_gltf* gltf, khora_json parent, const char* key);
bool khora_gltf_flag(khora_gltf* gltf, khora_json parent, const char* key);
float khora_gltf_number(khora_gltf* gltf, khora_json parent, const char* key, float otherwise);
uint64_t khora_gltf_size(khora_gltf* gltf, khora_json parent, const char* key, uint64_t otherwise);
const char* khora_gltf_text(khora_gltf* gltf, khora_json parent, const char* key);

// Fills `count` floats at `numbers` from an array, or one from a number. They are left alone if the member is absent.
bool khora_gltf_numbers(khora_gltf* gltf, khora_json parent, const char* key, void* numbers, int count);

// The position of a string in a null-terminated list. With a default of -1 it is required.
int khora_gltf_choice(khora_gltf* gltf, khora_json parent, const char* key, const char* const* choices, int otherwise);

// An index below `count`, or -1.
int khora_gltf_index(khora_gltf* gltf, khora_json parent, const char* key, int count);
int khora_gltf_required_index(khora_gltf* gltf, khora_json parent, const char* key, int count);
int khora_gltf_index_value(khora_gltf* gltf, khora_json value, const char* key, int count);

// Copies that last as long as the model: an object's name or "", and a value's JSON text or null.
const char* khora_gltf_name(khora_gltf* gltf, khora_json parent);
const char* khora_gltf_source(khora_gltf* gltf, khora_json value);

// gltf_document.c

void khora_gltf_read_document(khora_gltf* gltf);

// The text of an object's extensions if the reader leaves any of them to others, or null.
const char* khora_gltf_other_extensions(khora_gltf* gltf, khora_json parent);

// gltf_buffers.c

void khora_gltf_read_buffers(khora_gltf* gltf);
void khora_gltf_read_views(khora_gltf* gltf);

// The view that a required member names, if it has bytes.
khora_gltf_view* khora_gltf_view_of(khora_gltf* gltf, khora_json parent);

// How a URI is named in a message.
const char* khora_gltf_uri_label(const char* uri);

// gltf_accessors.c

void khora_gltf_read_accessors(khora_gltf* gltf);
size_t khora_gltf_component_size(int component_type);

// At four bytes a component.
uint64_t khora_gltf_decoded_size(const khora_gltf_accessor* accessor);

// Null if the member is absent.
khora_gltf_accessor* khora_gltf_accessor_of(khora_gltf* gltf, khora_json parent, const char* key);

// Fails unless the accessor has that many components and at least `count` elements. False for null.
bool khora_gltf_fits(khora_gltf* gltf, const khora_gltf_accessor* accessor, const char* use, int components,
                     uint32_t count);

// Each of these decodes a whole accessor that `khora_gltf_fits`, and gives null for one that does not.
const float* khora_gltf_floats(khora_gltf* gltf, khora_gltf_accessor* accessor, const char* use, int components,
                               uint32_t count);
const khora_vec4* khora_gltf_colors(khora_gltf* gltf, khora_gltf_accessor* accessor, uint32_t count);

// Not cached, so that the result may go in scratch memory.
const float* khora_gltf_decode_floats(khora_gltf* gltf, const khora_gltf_accessor* accessor, khora_storage* storage);
const uint32_t* khora_gltf_decode_integers(khora_gltf* gltf, const khora_gltf_accessor* accessor,
                                           khora_storage* storage);

// gltf_placement.c

// Decides which accessors stay in their buffers, and sets memory aside for the others.
void khora_gltf_place_accessors(khora_gltf* gltf);

// gltf_draco.c

void khora_gltf_decode_draco(khora_gltf* gltf, const khora_gltf_list* primitives, int mesh_count);

// Where a primitive's vertices come from.
typedef struct khora_gltf_attributes {
    khora_json accessors;
    khora_json compressed; // Draco's attribute ids.
    const khora_draco_mesh* draco;
} khora_gltf_attributes;

khora_gltf_attributes khora_gltf_attributes_of(khora_gltf* gltf, khora_json primitive);

// An attribute's accessor, or one that stands for what Draco decoded. Null if it is absent.
khora_gltf_accessor* khora_gltf_attribute(khora_gltf* gltf, const khora_gltf_attributes* attributes, const char* name);
khora_gltf_accessor* khora_gltf_draco_indices(khora_gltf* gltf, const khora_draco_mesh* draco);

// gltf_skins.c

void khora_gltf_read_influences(khora_gltf* gltf, const khora_gltf_attributes* attributes, khora_primitive* primitive);

// gltf_images.c. Only `khora_gltf_decode_image` may run beside other work.

void khora_gltf_list_images(khora_gltf* gltf);

// The index, among the model's images, of one of the file's as a material needs it.
int khora_gltf_use_image(khora_gltf* gltf, khora_gltf_derived use);

void khora_gltf_open_images(khora_gltf* gltf);
void khora_gltf_decode_image(khora_gltf* gltf, int turn);
void khora_gltf_finish_images(khora_gltf* gltf);
void khora_gltf_close_images(khora_gltf* gltf);

// The other parts, in the order in which they are read.

void khora_gltf_read_materials(khora_gltf* gltf);

// The file's UV sets that a primitive must hold to serve its material and those of its variants.
khora_gltf_uv_sets khora_gltf_uv_sets_of(khora_gltf* gltf, const khora_primitive* primitive);
void khora_gltf_read_meshes(khora_gltf* gltf);
void khora_gltf_read_cameras_and_lights(khora_gltf* gltf);
void khora_gltf_read_skins(khora_gltf* gltf);
void khora_gltf_read_nodes(khora_gltf* gltf);
void khora_gltf_read_clips(khora_gltf* gltf);

// Shares of the progress, in millionths.
enum { KHORA_GLTF_OPEN_SHARE = 100000, KHORA_GLTF_GEOMETRY_SHARE = 200000, KHORA_GLTF_IMAGE_SHARE = 700000 };
