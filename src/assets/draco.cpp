#include "assets/draco.h"

#include <draco/compression/decode.h>

struct khora_draco_mesh : draco::Mesh {};

khora_draco_mesh* khora_draco_decode(const uint8_t* bytes, size_t size) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char*>(bytes), size);
        auto mesh = std::make_unique<khora_draco_mesh>();
        return draco::Decoder().DecodeBufferToGeometry(&buffer, mesh.get()).ok() ? mesh.release() : nullptr;
    } catch (const std::exception&) {
        return nullptr;
    }
}

void khora_draco_destroy(khora_draco_mesh* mesh) {
    delete mesh;
}

uint32_t khora_draco_vertex_count(const khora_draco_mesh* mesh) {
    return mesh->num_points();
}

uint32_t khora_draco_face_count(const khora_draco_mesh* mesh) {
    return mesh->num_faces();
}

void khora_draco_read_indices(const khora_draco_mesh* mesh, uint32_t* indices) {
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
        for (const draco::PointIndex corner : mesh->face(face)) {
            *indices++ = corner.value();
        }
    }
}

bool khora_draco_describe(const khora_draco_mesh* mesh, uint32_t id, int* component_type, int* components) {
    const draco::PointAttribute* attribute = mesh->GetAttributeByUniqueId(id);
    if (attribute == nullptr) {
        return false;
    }
    // Both count the integer types in the same order, from the signed byte.
    const draco::DataType type = attribute->data_type();
    const bool integer = type >= draco::DT_INT8 && type <= draco::DT_UINT32;
    *component_type = integer ? 5120 + (type - draco::DT_INT8) : 5126;
    *components = attribute->num_components();
    return integer || type == draco::DT_FLOAT32;
}

bool khora_draco_read_attribute(const khora_draco_mesh* mesh, uint32_t id, uint8_t* bytes) {
    const draco::PointAttribute* attribute = mesh->GetAttributeByUniqueId(id);
    const size_t size = size_t{attribute->num_components()} * draco::DataTypeLength(attribute->data_type());
    if (!attribute->is_mapping_identity() && attribute->indices_map_size() < mesh->num_points()) {
        return false;
    }
    for (draco::PointIndex point(0); point < mesh->num_points(); ++point) {
        const draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size()) {
            return false;
        }
        std::memcpy(bytes + point.value() * size, attribute->GetAddress(value), size);
    }
    return true;
}
