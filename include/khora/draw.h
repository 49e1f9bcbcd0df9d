// Drawing the world: what render and shadow lanes share, and what a lane of your own is made from.
//
// A `khora_drawing` keeps the asset store's meshes, materials and images on the GPU, and one record there for each
// object, which is one primitive of one entity. A lane culls those objects for a view into a draw list, batches them,
// and draws them with a technique: a shader that is specialised for each kind of mesh and material in the scene.
//
// Threads are as in gpu.h: `khora_drawing*` is for the frame thread while no phase is running, and the const form for
// any thread. A draw list is for one thread at a time.
//
// Errors: those of gpu.h, KHORA_ERROR_LIMIT where a limit is named, and KHORA_ERROR_MISSING_SERVICE for a runtime
// without a drawing.
#pragma once

#include <khora/asset_store.h>
#include <khora/gpu.h>
#include <khora/scene.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_drawing khora_drawing;

/// Adds the `khora_drawing_service` and a `khora_asset_uploader` to a runtime that has a world and an attached GPU. The
/// caller owns the result; null on failure. The host updates the world's transforms before each extraction.
KHORA_API khora_drawing* khora_drawing_create(khora_runtime* runtime, const khora_assets* assets, khora_error* error);

/// Call it after the last frame, and before destroying the runtime, the world, the store or the GPU. Draw lists may be
/// destroyed later.
KHORA_API void khora_drawing_destroy(khora_drawing* drawing);

/// By default a frame waits for the pipelines that it needs, so its picture is always whole, and the frame after the
/// first to ask for less detail waits for the simpler meshes. With streaming both are made in the background, and an
/// object of a new kind appears once it can be drawn.
KHORA_API void khora_set_streaming(khora_drawing* drawing, bool streaming);

/// The GPU's copy of an image, borrowed until the next extraction, or null until all of it has arrived.
KHORA_API const khora_gpu_texture* khora_drawing_image(const khora_drawing* drawing, khora_asset image);

/// The bytes of GPU memory that hold images, meshes, materials and objects. It visits every asset.
KHORA_API uint64_t khora_drawing_memory(const khora_drawing* drawing);

typedef struct khora_drawing_service {
    khora_drawing* drawing;
} khora_drawing_service;
KHORA_SLOT(khora_drawing_service)

// The extracted scene.

/// A place to look from. Depth is reversed. Shaders work relative to `eye`, so that distance from the origin costs no
/// precision: keep it near what is seen, also for a parallel projection.
typedef struct khora_view {
    khora_vec3 eye;
    khora_mat4 rotation; ///< From the world's axes to the view's: a view matrix without its translation.
    khora_mat4 projection;
    int height;        ///< Of its target at full scale, in pixels, for choosing detail levels.
    bool casters_only; ///< Only what casts shadows: triangles that are neither blended nor transmissive.
} khora_view;

typedef struct khora_scene_light {
    khora_light light; ///< Resolved. Lights that give no light are left out.
    khora_entity entity;
    khora_vec3 position;
    khora_vec3 direction; ///< In which it shines.
    int shadow_index;     ///< Counts the lights that cast shadows, in the order of this list; otherwise -1.
} khora_scene_light;

/// On the bus. Its arrays last for the frame.
typedef struct khora_scene {
    khora_view view;     ///< The active camera's, for the whole output. With no camera, a default one at the origin.
    khora_camera camera; ///< Resolved.
    const khora_scene_light* lights;
    int light_count;
    int shadow_count;
    size_t object_count;
    bool has_transmission; ///< Some object, in view or not, is or has been transmissive.
    khora_box bounds;      ///< Holds every object. In a large scene it follows shrinkage late.

    /// Where shadow casters have come, gone, moved or changed since the previous extraction. When there are many, boxes
    /// are merged, in the end into one.
    const khora_box* changes;
    int change_count;
    uint64_t serial; ///< Counts extractions: a reader that skipped one has missed its changes.

    /// Grows when a new kind of object can be drawn. A software GPU compiles at the first draw, so a lane that is not
    /// running should then draw with `khora_draw_samples`.
    uint64_t kinds;
} khora_scene;
KHORA_SLOT(khora_scene)

/// For an agent's `extract`. The first call in a frame brings the GPU's copy up to date, and puts the scene on the bus.
/// Null on failure, with the cause in `context->error`.
KHORA_API const khora_scene* khora_extract_scene(khora_engine_context* context);

// Techniques.

/// A technique's shader includes "draw/geometry.wgsl", which has the vertex shader, and may include
/// "draw/material.wgsl". Those use groups 0 to 2; docs/rendering.md lists what they offer.
typedef struct khora_technique_desc {
    const char* shader;            ///< Default: the depth of opaque triangles alone, with alpha masks.
    const char* defines;           ///< Names, with spaces between them.
    WGPUBindGroupLayout groups[2]; ///< Groups 3 and 4, which the lane sets on the pass itself.
    bool unlit;                    ///< It reads only base colour and emission, and so needs fewer pipelines.
    bool both_sides;               ///< Draws back faces, whatever the material says.
    int32_t depth_bias;
    float depth_slope_bias;
} khora_technique_desc;

typedef struct khora_technique khora_technique;

/// A technique that the drawing owns, or null on failure. With a shader it draws to KHORA_COLOR_FORMAT and depth.
KHORA_API const khora_technique* khora_add_technique(khora_drawing* drawing, const khora_technique_desc* desc,
                                                     khora_error* error);

/// An error once a pipeline of the technique has failed to build, which has been logged. Any thread.
KHORA_API khora_result khora_technique_status(const khora_technique* technique, khora_error* error);

// Draw lists. In each frame: clear, cull any number of views, batch those to be drawn, upload once, and draw.

typedef struct khora_draw_list khora_draw_list;

/// The parts of a view, in the order in which they are drawn.
typedef enum khora_layer {
    KHORA_LAYER_OPAQUE,       ///< Front to back, by batch. Alpha masks are here too.
    KHORA_LAYER_TRANSMISSIVE, ///< By pane, and back to front.
    KHORA_LAYER_BLENDED,      ///< Back to front. Shaders write premultiplied alpha.
    KHORA_LAYER_COUNT,
} khora_layer;

/// What a view sees, at full detail.
typedef struct khora_view_counts {
    size_t objects;
    size_t triangles;
    size_t kinds; ///< Distinct pairs of primitive and material: about the number of draws.
    size_t layer_objects[KHORA_LAYER_COUNT];
    float coverage; ///< The objects' bounds on the screen, in screens; each counts for one at most.
} khora_view_counts;

/// Transmissive objects are sorted into panes, from the back, so that none covers another of its own pane. A lane that
/// copies the picture before each pane shows glass through glass.
#define KHORA_MAX_PANES 4

typedef struct khora_pane_counts {
    int used;
    int wanted; ///< If it is more, the farthest objects share a pane.
} khora_pane_counts;

/// How much may be left out. Zero is nothing.
typedef struct khora_detail {
    float error;    ///< How far a simpler mesh may stray, in pixels.
    float smallest; ///< Objects of a smaller radius, in pixels, are not drawn.
    int panes;      ///< The most that are used. Default: KHORA_MAX_PANES.
} khora_detail;

/// An empty list that the caller owns, or null on failure.
KHORA_API khora_draw_list* khora_draw_list_create(const khora_drawing* drawing, khora_error* error);

/// Frees a list. Accepts null.
KHORA_API void khora_draw_list_destroy(khora_draw_list* list);

/// Forgets the list's views.
KHORA_API void khora_draw_list_clear(khora_draw_list* list);

/// Adds a view and finds the objects in it, after this frame's `khora_extract_scene`. Returns the view's number, from
/// 0, or -1 when out of memory. `pool` and `counts` may be null.
KHORA_API int khora_cull(khora_draw_list* list, const khora_view* view, khora_pool* pool, khora_view_counts* counts);

/// Picks detail levels for a view's objects, and sorts them into instanced draws. Fails for a view that the list does
/// not have, past 67 million objects, or when out of memory.
KHORA_API khora_result khora_batch(khora_draw_list* list, int view, khora_detail detail, khora_pool* pool,
                                   khora_error* error);

/// Sends the views and their batches to the GPU. Once a frame, after the last `khora_batch`. Fails as
/// `khora_gpu_reserve_buffer` does.
KHORA_API khora_result khora_draw_list_upload(khora_draw_list* list, khora_error* error);

/// Draws one layer of a view.
KHORA_API void khora_draw(const khora_draw_list* list, int view, khora_layer layer, const khora_technique* technique,
                          WGPURenderPassEncoder pass);

/// The panes of a view that has been batched.
KHORA_API khora_pane_counts khora_count_panes(const khora_draw_list* list, int view);

/// Draws one of the used panes, which together are the transmissive layer.
KHORA_API void khora_draw_pane(const khora_draw_list* list, int view, int pane, const khora_technique* technique,
                               WGPURenderPassEncoder pass);

/// Draws a scrap of each kind of object in the scene, so that a software GPU compiles them all now. Follow it with
/// something that clears the target.
KHORA_API void khora_draw_samples(const khora_draw_list* list, int view, const khora_technique* technique,
                                  WGPURenderPassEncoder pass);

// Skins and morph targets, which the vertex shader applies.

/// Bends its entity's mesh. Edit it whenever the pose changes, so that shadows follow.
typedef struct khora_deformation {
    uint32_t joints;  ///< Where its joints start among the poses: three rows each, from the mesh's space to itself.
    uint32_t weights; ///< Where its morph weights start, four to an element.
    bool skinned;
    bool morphed;
    khora_box bounds;   ///< Holds the bent mesh, in the entity's space.
    khora_entity space; ///< If not zero, an ancestor whose space stands in for the entity's own.
} khora_deformation;
KHORA_COMPONENT(khora_deformation)

/// Replaces the array into which deformations point. From one agent, in a phase ahead of all that draw.
KHORA_API khora_result khora_set_poses(khora_drawing* drawing, const khora_vec4* poses, size_t count,
                                       khora_error* error);

// Debug lines.

typedef struct khora_line {
    khora_vec3 from;
    khora_vec3 to;
    uint32_t color; ///< 0xRRGGBBAA in sRGB, as in ui.h. Lines are opaque, whatever its alpha.
} khora_line;

/// Has this frame's picture show these lines, hidden by what is in front of them. They are copied. From any thread,
/// during a frame and ahead of the render agent.
KHORA_API khora_result khora_draw_lines(const khora_engine_context* context, const khora_line* lines, size_t count);

/// The lines of one call, and those of the call before.
typedef struct khora_line_set {
    const struct khora_line_set* next;
    const khora_line* lines;
    size_t count;
} khora_line_set;

/// For a render lane: this frame's lines, which the frame owns, or null. Any thread, once no more are being added.
KHORA_API const khora_line_set* khora_frame_lines(const khora_engine_context* context);

// Blackboard slots.

#define KHORA_COLOR_FORMAT WGPUTextureFormat_RGBA16Float

/// The scene before tone mapping, as radiance times exposure. The render agent puts it there. At a render scale under
/// 1, only the top left `width` by `height` pixels are in use.
typedef struct khora_color_target {
    WGPUTextureView view;
    int width;
    int height;
} khora_color_target;
KHORA_SLOT(khora_color_target)

/// Its depth, likewise.
typedef struct khora_depth_target {
    WGPUTextureView view;
    int width;
    int height;
} khora_depth_target;
KHORA_SLOT(khora_depth_target)

/// One square of the shadow atlas.
typedef struct khora_shadow_map {
    khora_vec4 rows[4]; ///< Of the matrix from a position relative to the camera's eye to the map's clip space.
    khora_vec2 center;  ///< In the atlas, in texels.
    float half_size;    ///< In texels.
    float texel;        ///< A texel's width in the world where the clip space's w is 1.
} khora_shadow_map;

typedef enum khora_shadow_kind {
    KHORA_SHADOW_CASCADES, ///< Parallel maps, the finest first. A point uses the first that holds it.
    KHORA_SHADOW_CONE,     ///< One map, along a spot light's axis.
    KHORA_SHADOW_CUBE,     ///< Six maps, along +X, -X, +Y, -Y, +Z and -Z.
} khora_shadow_kind;

/// A light's maps, as shaders read them.
typedef struct khora_shadow_light {
    uint32_t kind; ///< A `khora_shadow_kind`.
    uint32_t map_count;
    float fade_start; ///< The shadow fades from this distance from the camera on, by `fade_rate` a metre.
    float fade_rate;
    khora_shadow_map maps[6];
} khora_shadow_light;

/// From the shadow agent; without it nothing is shadowed.
typedef struct khora_shadow_maps {
    WGPUTextureView atlas;
    int width;
    int height;
    WGPUSampler sampler; ///< It compares.
    WGPUBuffer lights;   ///< Storage: a `khora_shadow_light` for each `shadow_index` under `light_count`.
    int light_count;
} khora_shadow_maps;
KHORA_SLOT(khora_shadow_maps)

KHORA_END_DECLARATIONS
