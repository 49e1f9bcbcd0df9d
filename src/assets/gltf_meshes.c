// Meshes: vertex arrays, indices as lists, morph targets and material variants.
#include "assets/geometry.h"
#include "assets/gltf_reader.h"

#include <stdio.h>

typedef enum draw_mode { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN } draw_mode;

static khora_box accessor_bounds(khora_gltf_accessor* accessor) {
    khora_gltf_cache* cache = &accessor->cache;
    if (!cache->has_bounds && cache->floats != nullptr) {
        cache->bounds = khora_points_bounds((const khora_vec3*)cache->floats, accessor->elements.count);
        cache->has_bounds = true;
    }
    return cache->bounds;
}

static const uint32_t* indices_in_order(khora_gltf* gltf, khora_gltf_accessor* positions) {
    if (positions->cache.in_order == nullptr) {
        uint32_t* indices = khora_gltf_allocate(gltf, gltf->out.storage, positions->elements.count, sizeof *indices);
        if (indices != nullptr) {
            khora_count_up(indices, positions->elements.count);
        }
        positions->cache.in_order = indices;
    }
    return positions->cache.in_order;
}

static const uint32_t* checked_indices(khora_gltf* gltf, khora_gltf_accessor* accessor, uint32_t vertex_count) {
    khora_gltf_cache* cache = &accessor->cache;
    if (khora_gltf_fits(gltf, accessor, "\"indices\"", 1, 0) && cache->indices == nullptr) {
        cache->indices = khora_gltf_decode_integers(gltf, accessor, gltf->out.storage);
        cache->largest_index =
            khora_largest_index(cache->indices, cache->indices != nullptr ? accessor->elements.count : 0);
    }
    if (cache->largest_index >= vertex_count) {
        KHORA_GLTF_INVALID(gltf, "the vertex index %u is out of range: there are %u vertices", cache->largest_index,
                           vertex_count);
    }
    return cache->indices;
}

static uint32_t count_shapes(draw_mode mode, uint32_t count) {
    switch (mode) {
    case POINTS:
        return count;
    case LINES:
        return count / 2;
    case LINE_LOOP:
        return count > 1 ? count : 0;
    case LINE_STRIP:
        return count > 1 ? count - 1 : 0;
    case TRIANGLES:
        return count / 3;
    default:
        return count > 2 ? count - 2 : 0;
    }
}

static void unroll(draw_mode mode, const uint32_t* from, uint32_t count, uint32_t* to) {
    for (uint32_t i = 0, shapes = count_shapes(mode, count); i < shapes; i++) {
        if (mode == TRIANGLE_STRIP) {
            *to++ = from[i];
            *to++ = from[i + 1 + i % 2];
            *to++ = from[i + 2 - i % 2];
        } else if (mode == TRIANGLE_FAN) {
            *to++ = from[i + 1];
            *to++ = from[i + 2];
            *to++ = from[0];
        } else {
            *to++ = from[i];
            *to++ = from[i + 1 < count ? i + 1 : 0];
        }
    }
}

static void read_indices(khora_gltf* gltf, khora_json json, const khora_draco_mesh* draco,
                         khora_gltf_accessor* positions, khora_primitive* primitive) {
    uint64_t given = khora_gltf_size(gltf, json, "mode", TRIANGLES);
    if (given > TRIANGLE_FAN) {
        KHORA_GLTF_INVALID(gltf, "a primitive's \"mode\" is not from 0 to 6");
        return;
    }
    draw_mode mode = draco != nullptr ? TRIANGLES : (draw_mode)given;
    khora_gltf_accessor* accessor =
        draco != nullptr ? khora_gltf_draco_indices(gltf, draco) : khora_gltf_accessor_of(gltf, json, "indices");
    uint32_t count = accessor != nullptr ? accessor->elements.count : primitive->vertex_count;
    primitive->indices = accessor != nullptr ? checked_indices(gltf, accessor, primitive->vertex_count)
                                             : indices_in_order(gltf, positions);
    primitive->topology = mode == POINTS ? KHORA_POINTS : KHORA_LINES;
    if (mode >= TRIANGLES) {
        primitive->topology = KHORA_TRIANGLES;
        gltf->model->counts.triangles += count_shapes(mode, count);
    }
    primitive->index_count = count_shapes(mode, count) * khora_corner_count(primitive->topology);
    if (mode != POINTS && mode != LINES && mode != TRIANGLES) {
        uint32_t* list = khora_gltf_allocate(gltf, gltf->out.storage, primitive->index_count, sizeof *list);
        if (list != nullptr) {
            unroll(mode, primitive->indices, count, list);
        }
        primitive->indices = list;
    }
}

static const void* read_attribute(khora_gltf* gltf, const khora_gltf_attributes* attributes, const char* name,
                                  int components, uint32_t count) {
    return khora_gltf_floats(gltf, khora_gltf_attribute(gltf, attributes, name), name, components, count);
}

static const khora_vec2* read_uvs(khora_gltf* gltf, const khora_gltf_attributes* attributes, int set, uint32_t count) {
    char name[32] = "TEXCOORD_0";
    if (set < 10) {
        name[9] = (char)('0' + set);
    } else {
        snprintf(name, sizeof name, "TEXCOORD_%d", set);
    }
    return read_attribute(gltf, attributes, name, 2, count);
}

static void read_vertices(khora_gltf* gltf, const khora_gltf_attributes* attributes, khora_primitive* primitive) {
    uint32_t count = primitive->vertex_count;
    primitive->normals = read_attribute(gltf, attributes, "NORMAL", 3, count);
    if (primitive->normals != nullptr) {
        primitive->tangents = read_attribute(gltf, attributes, "TANGENT", 4, count);
    }
    khora_gltf_uv_sets sets = khora_gltf_uv_sets_of(gltf, primitive);
    for (int set = 0; set < 2; set++) {
        primitive->uvs[set] = read_uvs(gltf, attributes, sets.source[set], count);
    }
    primitive->colors = khora_gltf_colors(gltf, khora_gltf_attribute(gltf, attributes, "COLOR_0"), count);
    khora_gltf_read_influences(gltf, attributes, primitive);
}

// A primitive with fewer targets than its mesh is given empty ones.
static void read_targets(khora_gltf* gltf, khora_json json, int target_count, khora_primitive* primitive) {
    khora_gltf_list list = khora_gltf_objects(gltf, json, "targets");
    khora_morph_target* targets = khora_gltf_kept(gltf, target_count, sizeof *targets);
    primitive->targets = targets;
    for (int i = 0; targets != nullptr && i < list.count; i++) {
        khora_gltf_attributes attributes = {.accessors = list.items[i]};
        targets[i].positions = read_attribute(gltf, &attributes, "POSITION", 3, primitive->vertex_count);
        targets[i].normals = read_attribute(gltf, &attributes, "NORMAL", 3, primitive->vertex_count);
        targets[i].tangents = read_attribute(gltf, &attributes, "TANGENT", 3, primitive->vertex_count);
        if (targets[i].positions != nullptr) {
            khora_box offsets = accessor_bounds(khora_gltf_accessor_of(gltf, list.items[i], "POSITION"));
            primitive->bounds = khora_morphed_bounds(primitive->bounds, offsets);
        }
    }
}

static khora_json variant_mappings(khora_gltf* gltf, khora_json primitive) {
    return khora_gltf_array(gltf, khora_gltf_extension(gltf, primitive, "KHR_materials_variants"), "mappings");
}

static size_t count_variants(khora_gltf* gltf, khora_json primitive) {
    size_t count = 0;
    for (khora_json_cursor mapping = khora_json_each(variant_mappings(gltf, primitive)); khora_json_next(&mapping);) {
        count += khora_json_count(khora_gltf_array(gltf, mapping.value, "variants"));
    }
    return count;
}

static void read_variants(khora_gltf* gltf, khora_json json, khora_primitive* primitive) {
    khora_decoded_model* out = &gltf->out;
    size_t first = out->variant_count;
    for (khora_json_cursor mapping = khora_json_each(variant_mappings(gltf, json)); khora_json_next(&mapping);) {
        int material = khora_gltf_required_index(gltf, mapping.value, "material", (int)gltf->model->counts.materials);
        khora_json variants = khora_gltf_array(gltf, mapping.value, "variants");
        for (khora_json_cursor item = khora_json_each(variants); khora_json_next(&item);) {
            int variant = khora_gltf_index_value(gltf, item.value, "variants", gltf->model->variant_count);
            out->variants[out->variant_count++] = (khora_variant_material){variant + 1, khora_part(material)};
        }
    }
    primitive->variant_count = (int)(out->variant_count - first);
    primitive->variants = primitive->variant_count > 0 ? out->variants + first : nullptr;
}

static khora_asset read_material(khora_gltf* gltf, khora_json json) {
    int declared = (int)gltf->model->counts.materials;
    int index = khora_gltf_index(gltf, json, "material", declared);
    if (index < 0) {
        gltf->model->material_count = declared + 1;
    }
    return khora_part(index >= 0 ? index : declared);
}

// False if there is nothing to draw.
static bool read_primitive(khora_gltf* gltf, khora_json json, int target_count, khora_primitive* primitive) {
    khora_gltf_attributes attributes = khora_gltf_attributes_of(gltf, json);
    khora_gltf_accessor* positions = khora_gltf_attribute(gltf, &attributes, "POSITION");
    *primitive = (khora_primitive){.material = read_material(gltf, json)};
    primitive->positions = (const khora_vec3*)khora_gltf_floats(gltf, positions, "POSITION", 3, 0);
    if (primitive->positions == nullptr || positions->elements.count == 0) {
        return false;
    }
    primitive->vertex_count = positions->elements.count;
    primitive->bounds = accessor_bounds(positions);
    gltf->model->counts.vertices += primitive->vertex_count;
    read_indices(gltf, json, attributes.draco, positions, primitive);
    read_variants(gltf, json, primitive);
    read_vertices(gltf, &attributes, primitive);
    if (target_count > 0) {
        read_targets(gltf, json, target_count, primitive);
    }
    return primitive->index_count > 0;
}

static void read_mesh(khora_gltf* gltf, khora_json json, khora_gltf_list primitives, int index) {
    khora_decoded_model* out = &gltf->out;
    khora_mesh* mesh = &out->meshes[index];
    mesh->name = khora_gltf_name(gltf, json);
    mesh->primitives = out->primitives + out->primitive_count;
    mesh->bounds = khora_box_empty();
    for (int i = 0; i < primitives.count; i++) {
        int count = (int)khora_json_count(khora_gltf_array(gltf, primitives.items[i], "targets"));
        mesh->target_count = count > mesh->target_count ? count : mesh->target_count;
    }
    float* weights = mesh->target_count > 0 ? khora_gltf_kept(gltf, mesh->target_count, sizeof *weights) : nullptr;
    if (weights != nullptr) {
        khora_gltf_numbers(gltf, json, "weights", weights, mesh->target_count);
        mesh->weights = weights;
    }
    for (int i = 0; i < primitives.count && khora_gltf_going(gltf); i++) {
        khora_primitive* primitive = &out->primitives[out->primitive_count];
        if (read_primitive(gltf, primitives.items[i], mesh->target_count, primitive)) {
            out->primitive_count++;
            mesh->primitive_count++;
            mesh->bounds = khora_box_union(mesh->bounds, primitive->bounds);
            uint32_t* limit = &gltf->joint_limits[index];
            *limit = primitive->joint_limit > *limit ? primitive->joint_limit : *limit;
        }
    }
}

static void read_variant_names(khora_gltf* gltf) {
    khora_json extension = khora_gltf_extension(gltf, gltf->root, "KHR_materials_variants");
    khora_gltf_list list = khora_gltf_objects(gltf, extension, "variants");
    const char** names = (const char**)khora_gltf_kept(gltf, list.count, sizeof *names);
    for (int i = 0; khora_gltf_at(gltf, "variants", i, list.count); i++) {
        names[i] = khora_gltf_name(gltf, list.items[i]);
    }
    gltf->model->variants = names;
    gltf->model->variant_count = list.count;
}

void khora_gltf_read_meshes(khora_gltf* gltf) {
    read_variant_names(gltf);
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "meshes");
    khora_gltf_list* primitives = khora_gltf_scratch(gltf, list.count, sizeof *primitives);
    khora_model_counts* counts = &gltf->model->counts;
    size_t variant_count = 0;
    for (int mesh = 0; khora_gltf_at(gltf, "meshes", mesh, list.count); mesh++) {
        primitives[mesh] = khora_gltf_objects(gltf, list.items[mesh], "primitives");
        counts->primitives += (uint64_t)primitives[mesh].count;
        for (int i = 0; i < primitives[mesh].count; i++) {
            variant_count += count_variants(gltf, primitives[mesh].items[i]);
        }
    }
    khora_decoded_model* out = &gltf->out;
    out->meshes = khora_gltf_kept(gltf, list.count, sizeof *out->meshes);
    out->primitives = khora_gltf_allocate(gltf, out->storage, counts->primitives, sizeof *out->primitives);
    out->variants = khora_gltf_kept(gltf, variant_count, sizeof *out->variants);
    gltf->joint_limits = khora_gltf_scratch(gltf, list.count, sizeof *gltf->joint_limits);
    khora_gltf_decode_draco(gltf, primitives, list.count);
    for (int i = 0; khora_gltf_at(gltf, "meshes", i, list.count); i++) {
        read_mesh(gltf, list.items[i], primitives[i], i);
    }
    gltf->model->mesh_count = list.count;
    counts->meshes = (uint64_t)list.count;
}
