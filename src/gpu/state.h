// What the files of this folder share.
#pragma once

#include "gpu/guard.h"
#include "gpu/shaders.h"

#include <stdatomic.h>
#include <wgpu.h>

enum {
    MAX_LISTS = 64,
    MAX_PASSES = 128, // Further passes run untimed.
    FRAMES_TIMED = 3,
    FAULT_SIZE = 1024,
    MAX_TRAPS = KHORA_MAX_THREADS + 1,
};

// Catches the first WebGPU error that its thread causes.
typedef struct fault_trap {
    int slot;
    bool sprung;
    bool out_of_memory;
    char message[FAULT_SIZE];
} fault_trap;

// WebGPU reports faults on whichever thread caused them, so all of this is atomic.
typedef struct gpu_faults {
    struct {
        _Atomic(const void*) thread;
        fault_trap* trap;
    } traps[MAX_TRAPS];
    atomic_int invalid_calls;
    atomic_bool lost;
    atomic_bool exhausted; // Memory ran out where no caller could be told.
    atomic_bool wedged;    // wgpu may hold its locks for ever.
    const khora_logger* logger;
} gpu_faults;

typedef struct gpu_output {
    khora_native_window window;
    WGPUSurface surface;
    WGPUSurfaceConfiguration configured; // Its width is 0 when the surface has to be configured again.
    WGPUPresentMode present_mode;
    khora_gpu_texture acquired; // The window's texture, until it is presented.
    khora_gpu_texture memory;
    WGPUTextureView view; // This frame's: one of those two, or null.
    bool capture;
    int failures; // Of the surface, in a row.
} gpu_output;

struct khora_gpu_commands {
    khora_gpu* gpu;
    khora_agent_id agent;
    khora_gpu_stage stage;
    WGPUCommandEncoder encoder;
    WGPURenderPassEncoder render_pass;
    WGPUComputePassEncoder compute_pass;
    WGPUCommandBuffer finished;
    bool draws_output;
};

typedef enum timing_state { TIMING_FREE, TIMING_UNDER_WAY, TIMING_READABLE, TIMING_FAILED } timing_state;

typedef struct pass_time {
    const char* name;
    khora_agent_id agent;
    int64_t start; // On the system's clock, in nanoseconds, taking the frame's first pass to start at submission.
    int64_t duration;
} pass_time;

// The timestamps of one frame.
typedef struct frame_timing {
    WGPUQuerySet queries;
    WGPUBuffer resolved;
    WGPUBuffer readable;
    _Atomic(timing_state) state;
    uint64_t frame;
    int64_t submitted;
    int64_t elapsed; // From submission to completion, where the frame waited for that; otherwise 0.
    atomic_int pass_count;
    uint64_t ticks[MAX_PASSES][2];
    pass_time passes[MAX_PASSES];
} frame_timing;

typedef struct gpu_timers {
    bool available;
    double period; // Nanoseconds in a tick.
    frame_timing frames[FRAMES_TIMED];
    int current;
} gpu_timers;

typedef struct cached_layout {
    khora_binding_kind kinds[KHORA_MAX_BINDINGS];
    WGPUBindGroupLayout handle;
} cached_layout;

typedef struct cached_sampler {
    uint64_t key;
    WGPUSampler handle;
} cached_sampler;

typedef struct pipeline_build {
    WGPURenderPipeline render;
    WGPUComputePipeline compute;
} pipeline_build;

struct khora_pipeline {
    khora_pipeline_desc desc;                                            // Its strings follow this struct.
    khora_binding_kind kinds[KHORA_MAX_BIND_GROUPS][KHORA_MAX_BINDINGS]; // Of its groups.
    uint64_t key;
    khora_pipeline* older;
    pipeline_build current;
    khora_result status;

    // These belong to whoever is building: the background job while it runs, and otherwise the frame thread.
    shader_set files;
    bool attempted;
    pipeline_build fresh;
    khora_error fault;
    khora_pipeline* next_built;
};

typedef struct pipeline_cache {
    khora_pipeline* newest;
    int waiting; // Pipelines that have not been handed to a build.
    khora_job* job;
    khora_pipeline* job_start; // The job looks at this one and all that are older.
    khora_pipeline* built;     // What the job has to show.
    atomic_bool awaited;       // The frame thread is waiting for the job, so warming would only be a detour.
    int64_t next_look;         // At the shader directory.
} pipeline_cache;

struct khora_gpu {
    khora_gpu_info info;
    khora_allocator allocator;
    khora_logger logger;
    WGPUInstance instance;
    WGPUAdapter adapter;
    gpu_faults* faults;
    gpu_guard guard;
    gpu_output output;
    shader_library shaders;
    pipeline_cache pipelines;

    cached_layout* layouts;
    size_t layout_count;
    size_t layout_capacity;
    cached_sampler* samplers;
    size_t sampler_count;
    size_t sampler_capacity;

    khora_runtime* runtime;
    khora_pool* pool;
    khora_gpu_commands lists[MAX_LISTS];
    atomic_int list_count;
    khora_gpu_commands closing_list;
    WGPUSubmissionIndex last_submission;
    WGPUBuffer scrap; // Written to, and never read.
    gpu_timers timers;
};

static inline WGPUStringView string_view(const char* text) {
    return (WGPUStringView){text, WGPU_STRLEN};
}

// faults.c
void khora_route_faults(gpu_faults* faults, WGPUDeviceDescriptor* desc);
void khora_set_trap(const khora_gpu* gpu, fault_trap* trap);
void khora_lift_trap(const khora_gpu* gpu, fault_trap* trap);

// Lifts the trap, and turns what it caught into an error that starts with "the GPU could not `action`".
khora_result khora_check_trap(const khora_gpu* gpu, fault_trap* trap, const char* action, khora_error* error);

// Fails once the device can no longer be used.
khora_result khora_check_device(const khora_gpu* gpu, khora_error* error);

bool khora_probe_for_loss(const khora_gpu* gpu);
void khora_abandon_device(gpu_faults* faults);

// Makes calls in which wgpu may abort (see guard.h), and gives up the device if it does.
khora_result khora_call_guarded(khora_gpu* gpu, guarded_call* call, void* state, khora_error* error);

// frames.c. Both are for a guarded call.
void khora_start_writes(void* state);
WGPUSubmissionIndex khora_submit(khora_gpu* gpu, size_t count, const WGPUCommandBuffer* buffers);

// output.c. Presenting is for a guarded call.
bool khora_can_present(WGPUAdapter adapter, WGPUSurface surface);
void khora_open_surface(khora_gpu* gpu);
khora_result khora_choose_output_format(khora_gpu* gpu, bool vsync, khora_error* error);
khora_result khora_acquire_output(khora_gpu* gpu, khora_error* error);
void khora_present_output(khora_gpu* gpu);
void khora_release_surface(khora_gpu* gpu);

// commands.c. Closing puts the frame's lists in the order of their submission, until they are dropped.
khora_result khora_close_lists(khora_gpu* gpu, WGPUCommandBuffer buffers[MAX_LISTS + 1], size_t* count,
                               khora_error* error);
void khora_drop_lists(khora_gpu* gpu);
void khora_drop_output_lists(khora_gpu* gpu);

// timers.c
khora_result khora_create_timers(khora_gpu* gpu, khora_error* error);
void khora_release_timers(gpu_timers* timers);
bool khora_time_pass(khora_gpu_commands* commands, const char* name, WGPURenderPassTimestampWrites* writes);
void khora_resolve_timers(khora_gpu* gpu, WGPUCommandEncoder encoder);
void khora_request_times(khora_gpu* gpu, uint64_t frame, int64_t submitted);
void khora_note_completion(khora_gpu* gpu);
void khora_forget_passes(khora_gpu* gpu);
void khora_deliver_times(khora_gpu* gpu);

// pipelines.c and pipeline_build.c
void khora_build_pipeline(const khora_gpu* gpu, const shader_library* shaders, khora_pipeline* pipeline);
void khora_release_build(pipeline_build* build);
void khora_tend_pipelines(khora_gpu* gpu);
void khora_finish_background_builds(khora_gpu* gpu);
void khora_release_pipelines(khora_gpu* gpu);

// warming.c. For the background job, once it has built.
void khora_warm_builds(khora_gpu* gpu);

// bindings.c
void khora_describe_layout(const khora_gpu* gpu, WGPUBindGroupLayout layout, khora_binding_kind* kinds);
void khora_release_shared_bindings(khora_gpu* gpu);
