// Every shape is one or more grids of vertices: flat faces, or a profile turned about the y axis.
#include "assets/store.h"

enum { MOST_SEGMENTS = 2048 };

// Without arrays it only counts, so each shape is described once and built in two passes.
typedef struct builder {
    khora_vec3* positions;
    khora_vec3* normals;
    khora_vec4* tangents;
    khora_vec2* uvs;
    uint32_t* indices;
    uint32_t vertex_count;
    uint32_t index_count;
    uint32_t segments;
} builder;

// Seen from the front, u runs to the right along the tangent, and v runs down.
static void add_vertex(builder* shape, khora_vec3 position, khora_vec3 normal, khora_vec3 tangent, khora_vec2 uv) {
    if (shape->positions != nullptr) {
        shape->positions[shape->vertex_count] = position;
        shape->normals[shape->vertex_count] = normal;
        shape->tangents[shape->vertex_count] = khora_vec4_from(tangent, 1);
        shape->uvs[shape->vertex_count] = uv;
    }
    shape->vertex_count++;
}

static void add_triangle(builder* shape, uint32_t a, uint32_t b, uint32_t c) {
    if (shape->indices != nullptr) {
        shape->indices[shape->index_count] = a;
        shape->indices[shape->index_count + 1] = b;
        shape->indices[shape->index_count + 2] = c;
    }
    shape->index_count += 3;
}

// Joins the last two rows. A row that is all at one point, a pole, gets half the triangles.
static void join_rows(builder* shape, bool upper_is_pole, bool lower_is_pole) {
    uint32_t row = shape->segments + 1;
    for (uint32_t column = 0; column < shape->segments; column++) {
        uint32_t lower = shape->vertex_count - row + column;
        uint32_t upper = lower - row;
        if (!lower_is_pole) {
            add_triangle(shape, upper, lower, lower + 1);
        }
        if (!upper_is_pole) {
            add_triangle(shape, upper, lower + 1, upper + 1);
        }
    }
}

static void add_face(builder* shape, khora_vec3 size, khora_vec3 normal, khora_vec3 right) {
    khora_vec3 down = khora_vec3_cross(right, normal);
    for (uint32_t row = 0; row <= shape->segments; row++) {
        for (uint32_t column = 0; column <= shape->segments; column++) {
            khora_vec2 uv = {(float)column / (float)shape->segments, (float)row / (float)shape->segments};
            khora_vec3 point = khora_vec3_add_scaled(khora_vec3_scale(normal, 0.5f), right, uv.x - 0.5f);
            point = khora_vec3_add_scaled(point, down, uv.y - 0.5f);
            add_vertex(shape, khora_vec3_multiply(point, size), normal, right, uv);
        }
        if (row > 0) {
            join_rows(shape, false, false);
        }
    }
}

static void add_box(builder* shape, khora_vec3 size) {
    static const khora_vec3 faces[6][2] = {
        {{1, 0, 0}, {0, 0, -1}}, {{-1, 0, 0}, {0, 0, 1}}, {{0, 1, 0}, {1, 0, 0}},
        {{0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {1, 0, 0}},  {{0, 0, -1}, {-1, 0, 0}},
    };
    for (int i = 0; i < KHORA_COUNT(faces); i++) {
        add_face(shape, size, faces[i][0], faces[i][1]);
    }
}

// A point of a profile. Its normal leans `slope` radians away from straight up.
typedef struct ring {
    float radius;
    float y;
    float slope;
    float v;
} ring;

static void add_ring(builder* shape, ring at) {
    for (uint32_t column = 0; column <= shape->segments; column++) {
        // The seam's two sides get the very same angle, so that it cannot crack.
        float angle = 2 * KHORA_PI * (float)(column % shape->segments) / (float)shape->segments;
        float x = -sinf(angle);
        float z = -cosf(angle);
        float outward = sinf(at.slope);
        add_vertex(shape, (khora_vec3){x * at.radius, at.y, z * at.radius},
                   (khora_vec3){x * outward, cosf(at.slope), z * outward}, (khora_vec3){z, 0, -x},
                   (khora_vec2){(float)column / (float)shape->segments, at.v});
    }
}

static void add_band(builder* shape, ring upper, ring lower) {
    add_ring(shape, upper);
    add_ring(shape, lower);
    join_rows(shape, upper.radius == 0, lower.radius == 0);
}

static void add_cylinder(builder* shape, float radius, float height) {
    float top = height / 2;
    add_band(shape, (ring){0, top, 0, 0}, (ring){radius, top, 0, 1});
    add_band(shape, (ring){radius, top, KHORA_PI / 2, 0}, (ring){radius, -top, KHORA_PI / 2, 1});
    add_band(shape, (ring){radius, -top, KHORA_PI, 0}, (ring){0, -top, KHORA_PI, 1});
}

// A sphere is a capsule of no height.
static void add_capsule(builder* shape, float radius, float height) {
    uint32_t quarter = (shape->segments + 3) / 4;
    uint32_t last = 2 * quarter + (height > 0);
    for (uint32_t row = 0; row <= last; row++) {
        bool lower = row > quarter;
        float slope = KHORA_PI / 2 * (float)(row - (lower && height > 0)) / (float)quarter;
        float across = row == 0 || row == last ? 0 : radius * sinf(slope);
        float y = radius * cosf(slope) + (lower ? -height : height) / 2;
        float v = (slope * radius + (lower ? height : 0)) / (KHORA_PI * radius + height);
        add_ring(shape, (ring){across, y, slope, v});
        if (row > 0) {
            join_rows(shape, row == 1, row == last);
        }
    }
}

static void add_torus(builder* shape, float radius, float tube_radius) {
    uint32_t rows = (shape->segments + 7) / 8 * 4;
    for (uint32_t row = 0; row <= rows; row++) {
        float slope = 2 * KHORA_PI * (float)(row % rows) / (float)rows;
        float v = (float)row / (float)rows;
        add_ring(shape, (ring){radius + tube_radius * sinf(slope), tube_radius * cosf(slope), slope, v});
        if (row > 0) {
            join_rows(shape, false, false);
        }
    }
}

static void add_shape(builder* shape, const khora_shape* desc) {
    switch (desc->kind) {
    case KHORA_SHAPE_BOX:
        add_box(shape, desc->size);
        break;
    case KHORA_SHAPE_PLANE:
        add_face(shape, (khora_vec3){desc->size.x, 0, desc->size.z}, (khora_vec3){0, 1, 0}, (khora_vec3){1, 0, 0});
        break;
    case KHORA_SHAPE_SPHERE:
        add_capsule(shape, desc->radius, 0);
        break;
    case KHORA_SHAPE_CYLINDER:
        add_cylinder(shape, desc->radius, desc->height);
        break;
    case KHORA_SHAPE_CAPSULE:
        add_capsule(shape, desc->radius, desc->height);
        break;
    case KHORA_SHAPE_TORUS:
        add_torus(shape, desc->radius, desc->tube_radius);
        break;
    }
}

static bool resolve_length(float* length, float otherwise) {
    *length = *length != 0 ? *length : otherwise;
    return *length > 0 && isfinite(*length);
}

static bool resolve(khora_shape* shape) {
    bool flat = shape->kind == KHORA_SHAPE_BOX || shape->kind == KHORA_SHAPE_PLANE;
    if (shape->segments == 0) {
        shape->segments = flat ? 1 : 32;
    }
    return (unsigned)shape->kind <= KHORA_SHAPE_TORUS && shape->segments >= (flat ? 1 : 3) &&
           shape->segments <= MOST_SEGMENTS && resolve_length(&shape->size.x, 1) && resolve_length(&shape->size.y, 1) &&
           resolve_length(&shape->size.z, 1) && resolve_length(&shape->radius, 0.5f) &&
           resolve_length(&shape->height, 1) && resolve_length(&shape->tube_radius, shape->radius / 3);
}

static khora_asset create_mesh(khora_assets* assets, const builder* built, const khora_shape* shape,
                               khora_error* error) {
    static const char* const names[] = {"box", "plane", "sphere", "cylinder", "capsule", "torus"};
    khora_primitive primitive = {
        .vertex_count = built->vertex_count,
        .index_count = built->index_count,
        .indices = built->indices,
        .positions = built->positions,
        .normals = built->normals,
        .tangents = built->tangents,
        .uvs = {built->uvs},
        .material = shape->material,
    };
    khora_mesh mesh = {.name = names[shape->kind], .primitives = &primitive, .primitive_count = 1};
    return khora_mesh_create(assets, &mesh, error);
}

khora_asset khora_mesh_from_shape(khora_assets* assets, const khora_shape* shape, khora_error* error) {
    khora_shape desc = *shape;
    if (!resolve(&desc)) {
        khora_fail(error, KHORA_ERROR_MISUSE,
                   "a shape needs a known kind, positive lengths, and up to %d segments: at least 3 if it is round",
                   MOST_SEGMENTS);
        return (khora_asset){};
    }
    builder counted = {.segments = (uint32_t)desc.segments};
    add_shape(&counted, &desc);

    khora_storage* scratch = khora_storage_create(&assets->settings.allocator, 0);
    builder built = {.segments = counted.segments};
    built.positions = khora_storage_allocate(scratch, counted.vertex_count * sizeof *built.positions);
    built.normals = khora_storage_allocate(scratch, counted.vertex_count * sizeof *built.normals);
    built.tangents = khora_storage_allocate(scratch, counted.vertex_count * sizeof *built.tangents);
    built.uvs = khora_storage_allocate(scratch, counted.vertex_count * sizeof *built.uvs);
    built.indices = khora_storage_allocate(scratch, counted.index_count * sizeof *built.indices);

    khora_asset mesh = {};
    if (khora_storage_failed(scratch)) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the shape");
    } else {
        add_shape(&built, &desc);
        mesh = create_mesh(assets, &built, &desc, error);
    }
    khora_storage_release(scratch);
    return mesh;
}
