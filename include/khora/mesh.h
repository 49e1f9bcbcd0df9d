// Meshes, and shapes to make them from. Threads, lifetimes and errors are as in asset_store.h.
#pragma once

#include <khora/asset_store.h>
#include <khora/math.h>

KHORA_BEGIN_DECLARATIONS

/// Strips, fans and loops in a file become lists. A triangle's front is counter-clockwise.
typedef enum khora_topology { KHORA_TRIANGLES, KHORA_LINES, KHORA_POINTS } khora_topology;

/// The four joints that move a vertex, as indices into a skin's joints.
typedef struct khora_joints {
    uint16_t index[4];
} khora_joints;

/// Offsets for each vertex, added in proportion to the target's weight. Any may be null.
typedef struct khora_morph_target {
    const khora_vec3* positions;
    const khora_vec3* normals;
    const khora_vec3* tangents;
} khora_morph_target;

/// The material that a primitive wears under one of its model's variants.
typedef struct khora_variant_material {
    int variant; ///< From 1.
    khora_asset material;
} khora_variant_material;

/// Geometry with one material. Every vertex array but `positions` may be null. Primitives of one model that share an
/// array in the file share its address here.
typedef struct khora_primitive {
    khora_topology topology;
    uint32_t vertex_count;
    uint32_t index_count;
    const uint32_t* indices; ///< Default: the vertices in order. In the store they are always there, and in range.

    const khora_vec3* positions;
    const khora_vec3* normals;  ///< Without them, faces are flat.
    const khora_vec4* tangents; ///< The bitangent is w cross(normal, tangent).
    const khora_vec2* uvs[2];   ///< (0, 0) is an image's top left corner.
    const khora_vec4* colors;   ///< Linear; they multiply the material's.
    const khora_joints* joints; ///< These two come together.
    const khora_vec4* weights;  ///< They add up to 1.

    const khora_morph_target* targets; ///< As many as the mesh's `target_count`.

    khora_asset material; ///< Zero is `khora_default_material`. A file's primitives always have one.
    const khora_variant_material* variants;
    int variant_count;

    khora_box bounds;     ///< Set by the store: holds the vertices under any morph weights from 0 to 1, without a skin.
    uint32_t joint_limit; ///< Set by the store: one more than the largest joint index, or 0.
} khora_primitive;

typedef struct khora_mesh {
    const char* name;
    const khora_primitive* primitives;
    int primitive_count;
    int target_count;     ///< Morph targets.
    const float* weights; ///< Their weights at rest. Default: zeros.
    khora_box bounds;     ///< Set by the store.
} khora_mesh;

/// Checks a mesh and copies it into the store; it holds its materials. The caller holds the result; zero on failure.
KHORA_API khora_asset khora_mesh_create(khora_assets* assets, const khora_mesh* mesh, khora_error* error);

/// Replaces a mesh with a copy of `mesh`.
KHORA_API khora_result khora_mesh_update(khora_assets* assets, khora_asset asset, const khora_mesh* mesh,
                                         khora_error* error);

/// The mesh, or null if the handle does not name one.
KHORA_API const khora_mesh* khora_mesh_get(const khora_assets* assets, khora_asset asset);

/// The primitive's material under a variant, counted from 1; under 0 or one that it lacks, its own. Any thread.
KHORA_API khora_asset khora_primitive_material(const khora_primitive* primitive, int variant);

/// Writes a coarser list of triangles over the same vertices, as near to `target_count` indices as the shape allows,
/// and returns its length. `indices` needs room for the primitive's own. `deviation`, if given, gets how far the
/// surface moved, in the mesh's units. It cannot fail: its working memory is the C++ library's, and the program ends if
/// there is none. Any thread.
KHORA_API uint32_t khora_primitive_simplify(const khora_primitive* primitive, uint32_t target_count, uint32_t* indices,
                                            float* deviation);

typedef enum khora_shape_kind {
    KHORA_SHAPE_BOX,      ///< `size`.
    KHORA_SHAPE_PLANE,    ///< `size.x` by `size.z`, facing up.
    KHORA_SHAPE_SPHERE,   ///< `radius`.
    KHORA_SHAPE_CYLINDER, ///< `radius` and `height`.
    KHORA_SHAPE_CAPSULE,  ///< `radius`, and `height` between the centres of its ends.
    KHORA_SHAPE_TORUS,    ///< `radius` to the middle of the tube, and `tube_radius`.
} khora_shape_kind;

/// A shape centred on the origin, whose axis is y. It has normals, tangents and one UV set.
typedef struct khora_shape {
    khora_shape_kind kind;
    khora_vec3 size;   ///< Whole lengths. Default 1 each.
    float radius;      ///< Default 0.5.
    float height;      ///< Default 1.
    float tube_radius; ///< Default: a third of `radius`.
    int segments;      ///< Around a round shape (default 32), or along each side of a flat one (default 1).
    khora_asset material;
} khora_shape;

/// Makes a mesh of one primitive. The caller holds the result; zero on failure.
KHORA_API khora_asset khora_mesh_from_shape(khora_assets* assets, const khora_shape* shape, khora_error* error);

KHORA_END_DECLARATIONS
