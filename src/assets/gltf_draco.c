// KHR_draco_mesh_compression: what Draco decodes is dressed as accessors, so primitives are read in one way.
#include "assets/gltf_reader.h"

// About what the decoder needs for each vertex and each face.
enum { BYTES_PER_ELEMENT = 64 };

static khora_json draco_extension(khora_gltf* gltf, khora_json primitive) {
    return khora_gltf_extension(gltf, primitive, "KHR_draco_mesh_compression");
}

static void decode_views(void* state, size_t begin, size_t end) {
    khora_gltf* gltf = state;
    for (khora_gltf_view* view = gltf->views + begin; view < gltf->views + end; view++) {
        if (view->holds_draco && khora_gltf_going(gltf)) {
            view->draco = khora_draco_decode(view->bytes, view->size);
        }
    }
}

void khora_gltf_decode_draco(khora_gltf* gltf, const khora_gltf_list* primitives, int mesh_count) {
    bool any = false;
    for (int mesh = 0; khora_gltf_at(gltf, "meshes", mesh, mesh_count); mesh++) {
        for (int i = 0; i < primitives[mesh].count; i++) {
            khora_json extension = draco_extension(gltf, primitives[mesh].items[i]);
            khora_gltf_view* view = extension.document != nullptr ? khora_gltf_view_of(gltf, extension) : nullptr;
            uint64_t elements = 0;
            if (view != nullptr && !view->holds_draco && khora_draco_measure(view->bytes, view->size, &elements)) {
                view->holds_draco = khora_gltf_charge(gltf, elements * BYTES_PER_ELEMENT);
                any = true;
            }
        }
    }
    if (any) {
        khora_parallel_for(gltf->pool, (size_t)gltf->view_count, 1, decode_views, gltf);
    }
}

khora_gltf_attributes khora_gltf_attributes_of(khora_gltf* gltf, khora_json primitive) {
    khora_gltf_attributes attributes = {.accessors = khora_gltf_object(gltf, primitive, "attributes")};
    khora_json extension = draco_extension(gltf, primitive);
    const khora_gltf_view* view = extension.document != nullptr ? khora_gltf_view_of(gltf, extension) : nullptr;
    if (view != nullptr && view->draco == nullptr) {
        KHORA_GLTF_INVALID(gltf, "the Draco data in bufferViews[%td] is damaged", view - gltf->views);
    } else if (view != nullptr) {
        attributes.compressed = khora_gltf_object(gltf, extension, "attributes");
        attributes.draco = view->draco;
    }
    return attributes;
}

// The caller writes the elements at `*bytes`.
static khora_gltf_accessor* make_accessor(khora_gltf* gltf, khora_gltf_elements elements, uint8_t** bytes) {
    elements.stride = (size_t)elements.components * khora_gltf_component_size(elements.component_type);
    *bytes = khora_gltf_allocate(gltf, gltf->scratch, elements.count, elements.stride);
    elements.bytes = *bytes;
    khora_gltf_accessor* accessor = khora_gltf_scratch(gltf, 1, sizeof *accessor);
    if (accessor != nullptr) {
        accessor->elements = elements;
    }
    return accessor;
}

khora_gltf_accessor* khora_gltf_attribute(khora_gltf* gltf, const khora_gltf_attributes* attributes, const char* name) {
    khora_gltf_accessor* declared = khora_gltf_accessor_of(gltf, attributes->accessors, name);
    int id = declared != nullptr ? khora_gltf_index(gltf, attributes->compressed, name, INT32_MAX) : -1;
    if (id < 0) {
        return declared;
    }
    khora_gltf_elements elements = {.count = khora_draco_vertex_count(attributes->draco),
                                    .normalized = declared->elements.normalized};
    if (!khora_draco_describe(attributes->draco, (uint32_t)id, &elements.component_type, &elements.components)) {
        KHORA_GLTF_INVALID(gltf, "its Draco data has no attribute %d, for %s", id, name);
        return nullptr;
    }
    uint8_t* bytes = nullptr;
    khora_gltf_accessor* accessor = make_accessor(gltf, elements, &bytes);
    if (accessor == nullptr || !khora_draco_read_attribute(attributes->draco, (uint32_t)id, bytes)) {
        KHORA_GLTF_INVALID(gltf, "its Draco data lacks %s for some vertices", name);
        return nullptr;
    }
    accessor->index = declared->index;
    return accessor;
}

khora_gltf_accessor* khora_gltf_draco_indices(khora_gltf* gltf, const khora_draco_mesh* draco) {
    uint32_t faces = khora_draco_face_count(draco);
    if (faces > UINT32_MAX / 3) {
        khora_gltf_fail(gltf, KHORA_ERROR_LIMIT, "its Draco data has more than 2^32 indices");
    }
    khora_gltf_elements elements = {.count = faces * 3, .component_type = KHORA_GLTF_UNSIGNED_INT, .components = 1};
    uint8_t* bytes = nullptr;
    khora_gltf_accessor* accessor = make_accessor(gltf, elements, &bytes);
    if (accessor != nullptr) {
        khora_draco_read_indices(draco, (void*)bytes);
    }
    return accessor;
}
