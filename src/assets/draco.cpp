#include "assets/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct khora_draco_mesh : draco::Mesh {};

namespace {

bool read_header(draco::DecoderBuffer& buffer, draco::DracoHeader& header) {
    try {
        draco::GeometryMetadata metadata;
        return draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() && header.version_major == 2 &&
               ((header.flags & METADATA_FLAG_MASK) == 0 ||
                draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata));
    } catch (const std::exception&) {
        return false;
    }
}

} // namespace

bool khora_draco_measure(const uint8_t* bytes, size_t size, uint64_t* elements) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes), size);
    draco::DracoHeader header{};
    if (!read_header(buffer, header)) {
        return false;
    }
    // The counts come first in both encodings, after one byte in Edgebreaker. Version 2.2 changed how they are stored.
    const bool edgebreaker = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING;
    const bool early = header.version_minor < 2;
    buffer.Advance(edgebreaker ? 1 : 0);
    *elements = 0;
    for (int i = 0; i < (edgebreaker && early ? 3 : 2); i++) {
        uint32_t count = 0;
        if (!(early && !edgebreaker ? buffer.Decode(&count) : draco::DecodeVarint(&count, &buffer))) {
            return false;
        }
        *elements += count;
    }
    return true;
}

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
