// The GPU: a WebGPU device with its output, shaders, pipelines and timers.
//
// Threads: a function that takes a `const khora_gpu*` may be called from any thread, and so from any lane. One that
// takes a `khora_gpu*` is for the frame thread while no phase is running: between frames, in a runtime hook, or in
// `on_initialize` or `extract`. `khora_gpu_begin` is the exception, and says so. The rest may be called from any
// thread, for objects that no other thread is using.
//
// Faults: once the device is lost, or has no memory left to go on with, every call that can fail gives
// KHORA_ERROR_DEVICE. Destroy it and make another. wgpu-native reports some of those faults by aborting, so while a
// `khora_gpu` exists the process has a handler for SIGABRT. It passes every other abort on to the handler that was
// there before. Install a crash reporter first, or have it pass the signal on.
//
// Other errors: KHORA_ERROR_LIMIT past a limit of the device or of a frame, and KHORA_ERROR_FORMAT for a shader that
// does not compile.
//
// Ownership: layouts and pipelines belong to the `khora_gpu`. Release other WebGPU objects before it, with their own
// `Release` functions. Never call their `Destroy` functions, since commands that use them may still be waiting.
#pragma once

#include <khora/runtime.h>

#include <webgpu.h>

KHORA_BEGIN_DECLARATIONS

typedef struct khora_gpu khora_gpu;

// The device.

typedef enum khora_window_system {
    KHORA_HEADLESS,
    KHORA_WINDOW_X11,     ///< `display` is a Display*, and `id` a Window.
    KHORA_WINDOW_WAYLAND, ///< `display` is a wl_display*, and `handle` a wl_surface*.
    KHORA_WINDOW_WIN32,   ///< `display` is an HINSTANCE, and `handle` an HWND.
    KHORA_WINDOW_METAL,   ///< `handle` is a CAMetalLayer*.
} khora_window_system;

typedef struct khora_native_window {
    khora_window_system system;
    void* display;
    void* handle;
    uint64_t id;
} khora_native_window;

typedef struct khora_gpu_desc {
    khora_native_window window; ///< Borrowed for the life of the device. Default: headless.
    int width;                  ///< Of the output, in pixels. Default 1280 by 720.
    int height;
    bool no_vsync;

    /// Takes the best adapter even if it cannot draw to the window, as on a remote or virtual desktop. Frames then go
    /// to memory, for the caller to show; `khora_gpu_info.draws_to_window` tells which it is.
    bool window_is_optional;

    /// A folder to watch, in which the shader "render/forward.wgsl" is render/shaders/forward.wgsl. What is found there
    /// replaces the embedded text, and a change rebuilds the pipelines that use it.
    const char* shader_directory;

    khora_allocator allocator;
    khora_logger logger;
} khora_gpu_desc;

typedef struct khora_gpu_info {
    char adapter[256];   ///< Such as "NVIDIA H200 (Vulkan)".
    khora_gpu_kind kind; ///< For `khora_gorna_desc.gpu`.
    WGPUDevice device;
    WGPUQueue queue;
    WGPULimits limits;
    bool draws_to_window;
    bool subgroups; ///< Shaders may use subgroup operations.

    /// Always 8 bits a channel, with no conversion: shaders write sRGB-encoded values.
    WGPUTextureFormat output_format;
    int width; ///< Of the output; 0 while minimised.
    int height;
} khora_gpu_info;

/// Opens the best adapter, a real GPU ahead of a software one. The caller owns the result; null on failure. Any thread.
KHORA_API khora_gpu* khora_gpu_create(const khora_gpu_desc* desc, khora_error* error);

/// Waits for the GPU, then frees everything. If it is attached, detach it first.
KHORA_API void khora_gpu_destroy(khora_gpu* gpu);

/// Owned by `gpu`, and kept up to date.
KHORA_API const khora_gpu_info* khora_gpu_get_info(const khora_gpu* gpu);

typedef struct khora_gpu_counts {
    size_t objects; ///< WebGPU objects of every type that have not been released.
    int faults;     ///< Calls that WebGPU has found invalid so far, apart from shaders that did not compile.
} khora_gpu_counts;

/// For finding leaks and mistakes.
KHORA_API khora_gpu_counts khora_gpu_count(const khora_gpu* gpu);

/// Adds the `khora_gpu_service`, and the hooks that find each frame's output, submit, present and report times. A lost
/// device then makes `khora_runtime_run` fail with KHORA_ERROR_DEVICE. One runtime at a time.
KHORA_API khora_result khora_gpu_attach(khora_gpu* gpu, khora_runtime* runtime, khora_error* error);

/// Undoes `khora_gpu_attach`. Call it after the last frame and before destroying the runtime. Accepts null.
KHORA_API void khora_gpu_detach(khora_gpu* gpu);

/// Sets the output's size in pixels, from the next extraction on. With 0, as for a minimised window, nothing is drawn.
KHORA_API void khora_gpu_resize(khora_gpu* gpu, int width, int height);

/// Sends the next frame to memory in place of the window, for `khora_gpu_read_pixels`. Headless frames always go there.
KHORA_API void khora_gpu_capture_next_frame(khora_gpu* gpu);

/// Waits for the last frame that went to memory and copies it: width by height pixels of red, green, blue and alpha,
/// the top row first. `size` is the room at `pixels`, in bytes.
KHORA_API khora_result khora_gpu_read_pixels(khora_gpu* gpu, uint8_t* pixels, size_t size, khora_error* error);

/// Returns when the GPU has finished all that was submitted, and its times have been reported.
KHORA_API void khora_gpu_wait(khora_gpu* gpu);

typedef struct khora_gpu_service {
    khora_gpu* gpu;
} khora_gpu_service;
KHORA_SLOT(khora_gpu_service)

/// On the blackboard from extraction on: the window or its stand-in, at full resolution. Absent while there is nothing
/// to draw to. The first pass that draws to it clears it.
typedef struct khora_output_target {
    WGPUTextureView view;
    int width;
    int height;
} khora_output_target;
KHORA_SLOT(khora_output_target)

// Resources. These report exhausted memory and exceeded limits, where WebGPU's own would hand back an invalid object.

/// The caller owns the result; null on failure. Every buffer can also be copied to.
KHORA_API WGPUBuffer khora_gpu_create_buffer(const khora_gpu* gpu, WGPUBufferUsage usage, uint64_t size,
                                             khora_error* error);

/// Makes sure that `*buffer`, which may start as null, holds `size` bytes. One that has to grow loses its contents.
KHORA_API khora_result khora_gpu_reserve_buffer(const khora_gpu* gpu, WGPUBuffer* buffer, WGPUBufferUsage usage,
                                                uint64_t size, khora_error* error);

/// Writes a multiple of 4 bytes, which lands ahead of all of this frame's commands.
KHORA_API void khora_gpu_write(const khora_gpu* gpu, WGPUBuffer buffer, uint64_t offset, const void* data, size_t size);

typedef struct khora_gpu_texture_desc {
    WGPUTextureFormat format;
    int width;
    int height;
    int levels;             ///< Default 1.
    bool cube;              ///< Six layers, viewed as a cube.
    WGPUTextureUsage usage; ///< Default: sampled and drawn to.
} khora_gpu_texture_desc;

typedef struct khora_gpu_texture {
    WGPUTexture handle;
    WGPUTextureView view; ///< Of all of it.
    int width;
    int height;
} khora_gpu_texture;

/// Replaces `*texture`, which may start zeroed, with a new one that the caller owns.
KHORA_API khora_result khora_gpu_create_texture(const khora_gpu* gpu, const khora_gpu_texture_desc* desc,
                                                khora_gpu_texture* texture, khora_error* error);

/// Releases and zeroes a texture. Accepts a zeroed one.
KHORA_API void khora_gpu_release_texture(khora_gpu_texture* texture);

/// Releases a buffer, unless it is null.
KHORA_API void khora_gpu_release_buffer(WGPUBuffer buffer);

/// A view of one level of one layer, which the caller owns. If there is no such level, the list that uses it fails.
KHORA_API WGPUTextureView khora_gpu_view_level(const khora_gpu_texture* texture, int level, int layer);

/// A shared sampler that `gpu` owns, or null when out of memory. Zeros in `desc` are WebGPU's defaults.
KHORA_API WGPUSampler khora_gpu_sampler(khora_gpu* gpu, const WGPUSamplerDescriptor* desc);

// Bindings. An entry's place in its list is its @binding number.

#define KHORA_MAX_BINDINGS 32
#define KHORA_MAX_BIND_GROUPS 5

typedef enum khora_binding_kind {
    KHORA_BIND_NOTHING,
    KHORA_BIND_UNIFORM,
    KHORA_BIND_DYNAMIC_UNIFORM,
    KHORA_BIND_STORAGE,          ///< Read-only.
    KHORA_BIND_WRITABLE_STORAGE, ///< For compute shaders alone.
    KHORA_BIND_TEXTURE,
    KHORA_BIND_CUBE_TEXTURE,
    KHORA_BIND_DEPTH_TEXTURE,
    KHORA_BIND_SAMPLER,
    KHORA_BIND_COMPARISON_SAMPLER,
} khora_binding_kind;

/// The shared layout for a list of bindings, or null when out of memory.
KHORA_API WGPUBindGroupLayout khora_gpu_layout(khora_gpu* gpu, const khora_binding_kind* kinds, int count);

/// One of a buffer, a texture and a sampler, or nothing.
typedef struct khora_binding {
    WGPUBuffer buffer;
    uint64_t size; ///< Of the buffer's bound part. Default: all.
    WGPUTextureView texture;
    WGPUSampler sampler;
} khora_binding;

/// A bind group that remembers what it holds. It starts zeroed.
typedef struct khora_bind_group {
    WGPUBindGroup handle;
    WGPUBindGroupLayout layout;
    int count;
    khora_binding bindings[KHORA_MAX_BINDINGS];
} khora_bind_group;

/// Makes `group` hold these bindings, and returns its handle. It costs nothing if it already does.
KHORA_API WGPUBindGroup khora_gpu_bind(const khora_gpu* gpu, khora_bind_group* group, WGPUBindGroupLayout layout,
                                       const khora_binding* bindings, int count);

/// Releases and zeroes a group.
KHORA_API void khora_gpu_release_group(khora_bind_group* group);

// Shaders and pipelines.
//
// A shader is WGSL with five directives, each on a line of its own: `#include "folder/file.wgsl"`, which takes a file
// once, `#if NAME`, `#if !NAME`, `#else` and `#endif`. `#if A B` holds if either name is defined.

typedef struct khora_shader_file {
    const char* name; ///< "folder/file.wgsl".
    const char* text;
} khora_shader_file;

/// Adds shaders from a list that ends with a zeroed entry, as CMake's `khora_embed_shaders` makes. The strings are
/// borrowed for the life of `gpu`. A name that is already there is left as it is.
KHORA_API khora_result khora_gpu_add_shaders(khora_gpu* gpu, const khora_shader_file* files, khora_error* error);

#define KHORA_MAX_ATTRIBUTES 8
#define KHORA_DEPTH_FORMAT WGPUTextureFormat_Depth32Float ///< Depth is reversed: 1 is near, and 0 is far.

typedef enum khora_blend {
    KHORA_BLEND_NONE,
    KHORA_BLEND_PREMULTIPLIED,
    KHORA_BLEND_ADD,
    KHORA_BLEND_MULTIPLY,
} khora_blend;

typedef struct khora_pipeline_desc {
    const char* shader;
    const char* defines;        ///< Names, with spaces between them.
    const char* vertex_entry;   ///< Default: "vertex".
    const char* fragment_entry; ///< Default: "fragment" if there is a colour target, and otherwise none.
    const char* compute_entry;  ///< Makes it a compute pipeline, which ignores the fields after `groups`.
    WGPUBindGroupLayout groups[KHORA_MAX_BIND_GROUPS]; ///< Up to the first null.

    /// Attribute i has @location(i); zero is none. Each is tightly packed in a vertex buffer of its own, and those are
    /// numbered from 0 without gaps.
    uint32_t attributes[KHORA_MAX_ATTRIBUTES]; ///< Each a WGPUVertexFormat.
    WGPUPrimitiveState primitive;              ///< Default: triangles, with no culling.

    WGPUTextureFormat color_format; ///< Default: no colour target.
    khora_blend blend;
    WGPUCompareFunction depth_compare; ///< Default: no depth target.
    bool depth_write;
    int32_t depth_bias;
    float depth_slope_bias;
} khora_pipeline_desc;

typedef struct khora_pipeline khora_pipeline;

/// The cached pipeline for `desc`, or null when out of memory. A new one is built in the background over the next
/// frames, or by `khora_gpu_build_pipelines`.
KHORA_API const khora_pipeline* khora_gpu_pipeline(khora_gpu* gpu, const khora_pipeline_desc* desc, khora_error* error);

/// Builds now, in parallel, all that wait to be built. The first failure gives its shader's file, line and message.
KHORA_API khora_result khora_gpu_build_pipelines(khora_gpu* gpu, khora_error* error);

/// KHORA_OK once it can be used, KHORA_PENDING until then, or an error if it has never built. Any thread.
KHORA_API khora_result khora_pipeline_status(const khora_pipeline* pipeline);

/// Sets the pipeline's last good build on a pass. False if there is none, and then nothing may be drawn. Any thread.
KHORA_API bool khora_use_pipeline(WGPURenderPassEncoder pass, const khora_pipeline* pipeline);

/// The same for a compute pipeline.
KHORA_API bool khora_use_compute_pipeline(WGPUComputePassEncoder pass, const khora_pipeline* pipeline);

// Commands. Each list is for one thread at a time.

/// Lists are submitted when the deck is drained: by stage, then by agent in order of registration, then as begun.
typedef enum khora_gpu_stage {
    KHORA_GPU_UPLOAD,
    KHORA_GPU_SHADOWS,
    KHORA_GPU_SCENE,
    KHORA_GPU_OVERLAY, ///< On the colour and depth targets, after the scene and before tone mapping.
    KHORA_GPU_POST,
    KHORA_GPU_INTERFACE, ///< On the output target, after the picture is finished.
} khora_gpu_stage;

typedef struct khora_gpu_commands khora_gpu_commands;

/// Starts a list, whose GPU time is charged to `agent`, which may be zero. From any thread, during a frame and before
/// its deck is drained. Every list must be ended. Null on failure: a frame has room for 64.
KHORA_API khora_gpu_commands* khora_gpu_begin(khora_gpu* gpu, khora_agent_id agent, khora_gpu_stage stage,
                                              khora_error* error);

/// Closes the list for submission. If WebGPU finds fault with it, it is dropped and the error says why.
KHORA_API khora_result khora_gpu_end(khora_gpu_commands* commands, khora_error* error);

/// Ends any pass and gives the list's encoder, for copies. Borrowed until the list is ended.
KHORA_API WGPUCommandEncoder khora_gpu_encoder(khora_gpu_commands* commands);

typedef struct khora_pass_desc {
    const char* name; ///< For traces. A string that outlives the device.
    WGPUTextureView color;
    WGPUTextureView depth;
    bool keep_color; ///< Default: it is cleared to `clear_color`.
    bool keep_depth; ///< Default: it is cleared to 0.
    WGPUColor clear_color;
    int width; ///< Draws to this much of the top left corner. Default: all.
    int height;
} khora_pass_desc;

/// Starts a render pass. It belongs to the list, and ends with the next pass or with the list. Once the GPU has
/// finished it, tracers get its time as a KHORA_SPAN_GPU, whose `number` is the frame.
KHORA_API WGPURenderPassEncoder khora_gpu_pass(khora_gpu_commands* commands, const khora_pass_desc* desc);

/// The same for a compute pass.
KHORA_API WGPUComputePassEncoder khora_gpu_compute_pass(khora_gpu_commands* commands, const char* name);

/// Draws one triangle over the whole viewport, with the vertex shader of "gpu/screen.wgsl" and `group` as group 0.
KHORA_API void khora_draw_screen(WGPURenderPassEncoder pass, const khora_pipeline* pipeline, WGPUBindGroup group);

KHORA_END_DECLARATIONS
