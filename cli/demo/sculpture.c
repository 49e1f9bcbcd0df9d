#include "sculpture.h"

enum { MAX_POINTS = 512 };

khora_asset khora_demo_sculpt(khora_demo* demo, const char* name, khora_demo_sculptor* sculptor) {
    khora_demo_sculpture sculpture = {.demo = demo, .placement = khora_mat4_identity()};
    sculptor(&sculpture);
    return khora_demo_cast(&sculpture, name);
}

khora_asset khora_demo_cast(khora_demo_sculpture* sculpture, const char* name) {
    khora_demo* demo = sculpture->demo;
    khora_primitive primitives[FINISH_COUNT];
    khora_mesh mesh = {.name = name, .primitives = primitives};
    for (int finish = 0; finish < FINISH_COUNT; finish++) {
        if (sculpture->parts[finish].index_count > 0) {
            primitives[mesh.primitive_count++] = (khora_primitive){
                .positions = sculpture->parts[finish].points,
                .colors = sculpture->parts[finish].colors,
                .vertex_count = (uint32_t)sculpture->parts[finish].point_count,
                .indices = sculpture->parts[finish].indices,
                .index_count = (uint32_t)sculpture->parts[finish].index_count,
                .material = demo->finishes[finish],
            };
        }
    }
    khora_asset asset =
        demo->error.code == KHORA_OK ? khora_mesh_create(demo->assets, &mesh, &demo->error) : (khora_asset){};
    for (int finish = 0; finish < FINISH_COUNT; finish++) {
        khora_release(&demo->allocator, sculpture->parts[finish].points);
        khora_release(&demo->allocator, sculpture->parts[finish].indices);
    }
    return asset;
}

void khora_demo_pose(khora_demo_sculpture* sculpture, khora_vec3 position, khora_vec3 axis, float angle) {
    sculpture->placement = khora_mat4_compose(position, khora_quat_from_axis_angle(axis, angle), (khora_vec3){1, 1, 1});
}

// Adds points, with room for `index_count` indices, and gives the number of the first. False when out of memory.
static bool add_points(khora_demo_sculpture* sculpture, khora_demo_finish finish, const khora_vec3* points, int count,
                       int index_count, uint32_t* first) {
    khora_demo* demo = sculpture->demo;
    khora_demo_part* part = &sculpture->parts[finish];
    if (!KHORA_RESERVE(&demo->allocator, part->points, part->point_capacity, part->point_count + count) ||
        !KHORA_RESERVE(&demo->allocator, part->indices, part->index_capacity, part->index_count + index_count)) {
        khora_fail(&demo->error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the demo");
        return false;
    }
    *first = (uint32_t)part->point_count;
    for (int i = 0; i < count; i++) {
        part->points[part->point_count++] = khora_mat4_transform_point(sculpture->placement, points[i]);
    }
    return true;
}

// Where a ring shrinks to a point or a line, triangles have no area and are left out.
static void add_triangle(khora_demo_part* part, uint32_t a, uint32_t b, uint32_t c) {
    khora_vec3 area = khora_vec3_cross(khora_vec3_subtract(part->points[b], part->points[a]),
                                       khora_vec3_subtract(part->points[c], part->points[a]));
    if (khora_vec3_length(area) > 1e-6f) {
        part->indices[part->index_count++] = a;
        part->indices[part->index_count++] = b;
        part->indices[part->index_count++] = c;
    }
}

void khora_demo_quad(khora_demo_sculpture* sculpture, khora_demo_finish finish, const khora_vec3* corners) {
    uint32_t first = 0;
    if (add_points(sculpture, finish, corners, 4, 6, &first)) {
        add_triangle(&sculpture->parts[finish], first, first + 1, first + 2);
        add_triangle(&sculpture->parts[finish], first, first + 2, first + 3);
    }
}

void khora_demo_skin(khora_demo_sculpture* sculpture, khora_demo_finish finish, const khora_vec3* points, int sides,
                     int rings) {
    uint32_t first = 0;
    if (!add_points(sculpture, finish, points, sides * rings, 6 * sides * rings, &first)) {
        return;
    }
    for (int ring = 0; ring + 1 < rings; ring++) {
        for (int side = 0; side < sides; side++) {
            uint32_t left = first + ring * sides + side;
            uint32_t right = first + ring * sides + (side + 1) % sides;
            add_triangle(&sculpture->parts[finish], left, right, right + sides);
            add_triangle(&sculpture->parts[finish], left, right + sides, left + sides);
        }
    }
}

void khora_demo_lathe(khora_demo_sculpture* sculpture, khora_demo_finish finish, khora_vec3 base, int sides,
                      const khora_vec2* profile, int count) {
    khora_vec3 points[MAX_POINTS] = {};
    int rings = count < MAX_POINTS / sides ? count : MAX_POINTS / sides;
    for (int i = 0; i < rings * sides; i++) {
        float angle = 2 * KHORA_PI * ((float)(i % sides) + 0.5f) / (float)sides;
        points[i] = khora_vec3_add(base, khora_demo_around(angle, profile[i / sides].x, profile[i / sides].y));
    }
    khora_demo_skin(sculpture, finish, points, sides, rings);
}

void khora_demo_box(khora_demo_sculpture* sculpture, khora_demo_finish finish, khora_vec3 base, khora_vec3 size) {
    khora_vec3 corners[8] = {{-1, 0, 1}, {1, 0, 1}, {1, 0, -1}, {-1, 0, -1},
                             {-1, 2, 1}, {1, 2, 1}, {1, 2, -1}, {-1, 2, -1}};
    for (int i = 0; i < 8; i++) {
        corners[i] = khora_vec3_add_scaled(base, khora_vec3_multiply(corners[i], size), 0.5f);
    }
    uint32_t first = (uint32_t)sculpture->parts[finish].point_count;
    khora_demo_skin(sculpture, finish, corners, 4, 2);
    // The skin left room for the two lids.
    if (sculpture->parts[finish].point_count > first) {
        add_triangle(&sculpture->parts[finish], first + 4, first + 5, first + 6);
        add_triangle(&sculpture->parts[finish], first + 4, first + 6, first + 7);
        add_triangle(&sculpture->parts[finish], first, first + 2, first + 1);
        add_triangle(&sculpture->parts[finish], first, first + 3, first + 2);
    }
}

enum { ROOF_SIDES = 12 };

// `reach` is 1 at the eaves and 0 at the ridge.
static void roof_ring(khora_vec3* ring, khora_vec3 base, khora_vec3 size, float reach, float height) {
    static const khora_vec2 outline[ROOF_SIDES] = {{-1, 1},      {-0.55f, 1}, {0.55f, 1},   {1, 1},
                                                   {1, 0.55f},   {1, -0.55f}, {1, -1},      {0.55f, -1},
                                                   {-0.55f, -1}, {-1, -1},    {-1, -0.55f}, {-1, 0.55f}};
    float half_depth = size.z / 2 * reach;
    float half_width = half_depth + (size.x - size.z) / 2;
    for (int i = 0; i < ROOF_SIDES; i++) {
        float lift = i % 3 == 0 ? 0.055f * size.z * reach * reach * reach : 0;
        ring[i] = khora_vec3_add(
            base, (khora_vec3){outline[i].x * half_width, height * size.y + lift, outline[i].y * half_depth});
    }
}

void khora_demo_roof(khora_demo_sculpture* sculpture, khora_vec3 base, khora_vec3 size, float top) {
    khora_vec3 rings[4][ROOF_SIDES];
    roof_ring(rings[0], base, size, 0.4f, 0.1f);
    roof_ring(rings[1], base, size, 1, 0);
    roof_ring(rings[2], base, size, 1, 0.08f);
    khora_demo_skin(sculpture, FINISH_LACQUER, (const khora_vec3*)rings, ROOF_SIDES, 3);
    for (int i = 0; i < 4; i++) {
        float along = (float)i / 3;
        roof_ring(rings[i], base, size, khora_lerp(1, top, along), 0.08f + 0.92f * along * (0.45f + 0.55f * along));
    }
    khora_demo_skin(sculpture, FINISH_TILE, (const khora_vec3*)rings, ROOF_SIDES, 4);
}

void khora_demo_lump(khora_demo_sculpture* sculpture, khora_demo_finish finish, khora_vec3 center, khora_vec3 radii) {
    enum { SIDES = 6, RINGS = 5 };
    static const khora_vec2 profile[RINGS] = {{0, -0.8f}, {0.7f, -0.6f}, {1, 0}, {0.68f, 0.68f}, {0, 1}};
    khora_random* random = &sculpture->demo->random;
    khora_vec3 points[SIDES * RINGS];
    float twist = khora_random_between(random, 0, 1);
    for (int i = 0; i < SIDES * RINGS; i++) {
        int ring = i / SIDES;
        float angle = 2 * KHORA_PI * ((float)(i % SIDES) - 0.5f * (float)ring + twist) / (float)SIDES;
        khora_vec3 point =
            khora_demo_around(angle, profile[ring].x * khora_random_between(random, 0.85f, 1.15f), profile[ring].y);
        points[i] = khora_vec3_add(center, khora_vec3_multiply(point, radii));
    }
    khora_demo_skin(sculpture, finish, points, SIDES, RINGS);
}
