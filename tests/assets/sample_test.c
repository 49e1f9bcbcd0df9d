// Third-party models, against counts made from their JSON and against their own other forms.
#include "fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const khora_model* load_sample(fixture* test, const char* folder, const char* name) {
    char relative[1200];
    char path[2048];
    snprintf(relative, sizeof relative, "%s/%s", folder, name);
    test_data_path(path, sizeof path, relative);
    char real[4096];
    assert_non_null(realpath(path, real));
    return load_file(test, real);
}

static void check_facts(fixture* test, const char* folder, const char* table) {
    char row[1024];
    test_data_path(row, sizeof row, table);
    FILE* stream = fopen(row, "r");
    assert_non_null(fgets(row, sizeof row, stream));
    int rows = 0;
    for (; fgets(row, sizeof row, stream) != nullptr; rows++) {
        char* facts = strchr(row, '\t');
        *facts++ = '\0';
        *strrchr(facts, '\t') = '\0';
        khora_model_counts counts = load_sample(test, folder, row)->counts;
        const uint64_t columns[] = {counts.nodes,     counts.meshes, counts.primitives, counts.triangles,
                                    counts.materials, counts.images, counts.animations, counts.skins};
        for (int column = 0; column < KHORA_COUNT(columns); column++) {
            uint64_t expected = strtoull(facts, &facts, 10);
            if (columns[column] != expected) {
                fail_msg("%s: column %d is %" PRIu64 ", not %" PRIu64, row, column + 2, columns[column], expected);
            }
        }
    }
    fclose(stream);
    assert_true(rows > 0);
    assert_int_equal(test->log.count, 0);
}

static void every_sample_has_its_counts(void** state) {
    check_facts(*state, "gltf", "gltf/facts.tsv");
    check_facts(*state, "interiors", "interiors/facts.tsv");
}

// Sums over the surface, which do not depend on the order of triangles or vertices.
typedef struct surface {
    double area;
    double facing; // How well the normals agree with the faces.
    double u;
    double joint;
} surface;

// Quantised coordinates are scaled back by their texture's transform.
static surface measure(const khora_assets* assets, const khora_primitive* primitive) {
    const khora_texture* texture = &khora_material_get(assets, primitive->material)->textures[KHORA_TEXTURE_COLOR];
    surface sums = {};
    for (const uint32_t* face = primitive->indices; face < primitive->indices + primitive->index_count; face += 3) {
        khora_vec3 first = primitive->positions[face[0]];
        khora_vec3 normal = khora_vec3_cross(khora_vec3_subtract(primitive->positions[face[1]], first),
                                             khora_vec3_subtract(primitive->positions[face[2]], first));
        double area = khora_vec3_length(normal);
        sums.area += area;
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = face[corner];
            sums.facing += khora_vec3_dot(normal, primitive->normals[vertex]);
            sums.u += primitive->uvs[0] != nullptr ? area * primitive->uvs[0][vertex].x : 0;
            for (int slot = 0; primitive->weights != nullptr && slot < 4; slot++) {
                float weight = ((const float*)&primitive->weights[vertex])[slot];
                sums.joint += area * weight * primitive->joints[vertex].index[slot];
            }
        }
    }
    return (surface){sums.area, sums.facing / sums.area, sums.u / sums.area * texture->scale.x + texture->offset.x,
                     sums.joint / sums.area};
}

static void compressed_forms_match_the_plain_ones(void** state) {
    fixture* test = *state;
    const char* const pairs[][2] = {
        {"Box/glTF/Box.gltf", "Box/glTF-Draco/Box.gltf"},
        {"RiggedSimple/glTF/RiggedSimple.gltf", "RiggedSimple/glTF-Draco/RiggedSimple.gltf"},
        {"CesiumMan/glTF-Binary/CesiumMan.glb", "CesiumMan/glTF-Draco/CesiumMan.gltf"},
        {"CesiumMan/glTF-Binary/CesiumMan.glb", "CesiumMan/glTF-Meshopt/CesiumMan.glb"},
        {"AnimatedMorphCube/glTF/AnimatedMorphCube.gltf", "AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf"},
    };
    for (int i = 0; i < KHORA_COUNT(pairs); i++) {
        surface sums[2];
        khora_box bounds[2];
        for (int form = 0; form < 2; form++) {
            sums[form] = measure(test->assets, primitive_of(test, load_sample(test, "gltf", pairs[i][form]), 0, 0));
            bounds[form] = khora_model_bounds(test->assets, test->loaded, 0);
        }
        float tolerance = 0.01f * khora_vec3_length(khora_box_extent(bounds[0]));
        assert_true(khora_vec3_distance(bounds[0].min, bounds[1].min) < tolerance);
        assert_true(khora_vec3_distance(bounds[0].max, bounds[1].max) < tolerance);
        assert_true(fabs(sums[0].facing - sums[1].facing) < 0.03);
        assert_true(fabs(sums[0].u - sums[1].u) < 0.03);
        assert_true(fabs(sums[0].joint - sums[1].joint) < 0.1);
    }
}

int run_sample_tests() {
    const struct CMUnitTest tests[] = {
        ASSET_TEST(every_sample_has_its_counts),
        ASSET_TEST(compressed_forms_match_the_plain_ones),
    };
    return cmocka_run_group_tests_name("samples", tests, nullptr, nullptr);
}
