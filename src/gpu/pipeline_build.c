// Building one pipeline from its shader. Any thread may do it.
#include "gpu/state.h"

#include <stdlib.h>
#include <string.h>

static uint64_t attribute_size(uint32_t format) {
    switch (format) {
    case WGPUVertexFormat_Float32x4:
    case WGPUVertexFormat_Uint32x4:
    case WGPUVertexFormat_Sint32x4:
        return 16;
    case WGPUVertexFormat_Float32x3:
    case WGPUVertexFormat_Uint32x3:
    case WGPUVertexFormat_Sint32x3:
        return 12;
    case WGPUVertexFormat_Float32x2:
    case WGPUVertexFormat_Uint32x2:
    case WGPUVertexFormat_Sint32x2:
    case WGPUVertexFormat_Float16x4:
    case WGPUVertexFormat_Uint16x4:
    case WGPUVertexFormat_Sint16x4:
    case WGPUVertexFormat_Unorm16x4:
    case WGPUVertexFormat_Snorm16x4:
        return 8;
    default:
        return 4; // WebGPU's smallest stride.
    }
}

static WGPUBlendState blend_state(khora_blend blend) {
    WGPUBlendComponent component = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha};
    if (blend == KHORA_BLEND_ADD) {
        component.dstFactor = WGPUBlendFactor_One;
    } else if (blend == KHORA_BLEND_MULTIPLY) {
        component.srcFactor = WGPUBlendFactor_Zero;
        component.dstFactor = WGPUBlendFactor_Src;
    }
    return (WGPUBlendState){component, component};
}

static WGPUDepthStencilState depth_state(const khora_pipeline_desc* desc) {
    WGPUStencilFaceState unused = {WGPUCompareFunction_Always, WGPUStencilOperation_Keep, WGPUStencilOperation_Keep,
                                   WGPUStencilOperation_Keep};
    return (WGPUDepthStencilState){
        .format = KHORA_DEPTH_FORMAT,
        .depthWriteEnabled = desc->depth_write ? WGPUOptionalBool_True : WGPUOptionalBool_False,
        .depthCompare = desc->depth_compare,
        .stencilFront = unused,
        .stencilBack = unused,
        .depthBias = desc->depth_bias,
        .depthBiasSlopeScale = desc->depth_slope_bias,
    };
}

static WGPURenderPipeline create_render_pipeline(WGPUDevice device, const khora_pipeline_desc* desc,
                                                 WGPUShaderModule module, WGPUPipelineLayout layout) {
    WGPUVertexAttribute attributes[KHORA_MAX_ATTRIBUTES];
    WGPUVertexBufferLayout buffers[KHORA_MAX_ATTRIBUTES];
    WGPUVertexState vertex = {.module = module, .entryPoint = string_view(desc->vertex_entry), .buffers = buffers};
    for (uint32_t i = 0; i < KHORA_MAX_ATTRIBUTES; i++) {
        if (desc->attributes[i]) {
            attributes[i] = (WGPUVertexAttribute){(WGPUVertexFormat)desc->attributes[i], 0, i};
            buffers[vertex.bufferCount++] = (WGPUVertexBufferLayout){
                WGPUVertexStepMode_Vertex, attribute_size(desc->attributes[i]), 1, &attributes[i]};
        }
    }
    WGPUBlendState blend = blend_state(desc->blend);
    WGPUColorTargetState target = {
        .format = desc->color_format, .blend = desc->blend ? &blend : nullptr, .writeMask = WGPUColorWriteMask_All};
    WGPUFragmentState fragment = {.module = module,
                                  .entryPoint = string_view(desc->fragment_entry),
                                  .targetCount = desc->color_format ? 1 : 0,
                                  .targets = &target};
    WGPUDepthStencilState depth = depth_state(desc);
    WGPURenderPipelineDescriptor full = {
        .label = string_view(desc->shader),
        .layout = layout,
        .vertex = vertex,
        .primitive = desc->primitive,
        .depthStencil = desc->depth_compare ? &depth : nullptr,
        .multisample = {.count = 1, .mask = UINT32_MAX},
        .fragment = desc->fragment_entry[0] ? &fragment : nullptr,
    };
    return wgpuDeviceCreateRenderPipeline(device, &full);
}

static pipeline_build create_pipeline(WGPUDevice device, const khora_pipeline_desc* desc, WGPUShaderModule module) {
    WGPUPipelineLayoutDescriptor groups = {.bindGroupLayouts = desc->groups};
    while (groups.bindGroupLayoutCount < KHORA_MAX_BIND_GROUPS && desc->groups[groups.bindGroupLayoutCount]) {
        groups.bindGroupLayoutCount++;
    }
    WGPUPipelineLayout layout = wgpuDeviceCreatePipelineLayout(device, &groups);
    pipeline_build build = {};
    if (desc->compute_entry[0]) {
        WGPUComputePipelineDescriptor full = {
            .label = string_view(desc->shader),
            .layout = layout,
            .compute = {.module = module, .entryPoint = string_view(desc->compute_entry)},
        };
        build.compute = wgpuDeviceCreateComputePipeline(device, &full);
    } else {
        build.render = create_render_pipeline(device, desc, module, layout);
    }
    wgpuPipelineLayoutRelease(layout);
    return build;
}

// The compiler's report has a headline after "error: ", then a listing that starts with ":LINE:COLUMN", and for a
// validation error ends with its causes, each after "= ".
static khora_result describe_shader_fault(const shader_source* source, const char* name, const char* report,
                                          khora_error* error) {
    const char* headline = strstr(report, "error: ");
    headline = headline ? headline + strlen("error: ") : report;
    int length = (int)strcspn(headline, "\n");
    const char* cause = "";
    for (const char* next = strstr(headline, "  = "); next; next = strstr(next + 1, "  = ")) {
        cause = next + strlen("  = ");
    }
    int cause_length = (int)strcspn(cause, "\n");
    const char* joint = cause_length ? ": " : "";

    const char* listing = strstr(headline, "\xE2\x94\x8C\xE2\x94\x80 ");
    const char* place = listing ? strchr(listing, ':') : nullptr;
    char* rest = nullptr;
    unsigned long line = place ? strtoul(place + 1, &rest, 10) : 0;
    if (line == 0 || source->line_count == 0) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "%s: %.*s%s%.*s", name, length, headline, joint, cause_length,
                          cause);
    }
    line_origin at = source->origins[(line < source->line_count ? line : source->line_count) - 1];
    char location[512];
    khora_shader_location(source, at.file, location, sizeof location);
    return khora_fail(error, KHORA_ERROR_FORMAT, "%s:%d%.*s: %.*s%s%.*s", location, at.line, (int)strcspn(rest, "\n"),
                      rest, length, headline, joint, cause_length, cause);
}

static khora_result compile(const khora_gpu* gpu, khora_pipeline* pipeline, const shader_source* source,
                            khora_error* error) {
    WGPUShaderSourceWGSL code = {{.sType = WGPUSType_ShaderSourceWGSL},
                                 {source->text ? source->text : "", source->length}};
    fault_trap trap;
    khora_set_trap(gpu, &trap);
    WGPUShaderModule module =
        wgpuDeviceCreateShaderModule(gpu->info.device, &(WGPUShaderModuleDescriptor){.nextInChain = &code.chain});
    khora_result result = KHORA_OK;
    if (trap.sprung) {
        khora_lift_trap(gpu, &trap);
        result = describe_shader_fault(source, pipeline->desc.shader, trap.message, error);
    } else {
        pipeline->fresh = create_pipeline(gpu->info.device, &pipeline->desc, module);
        result = khora_check_trap(gpu, &trap, "build a pipeline", error);
    }
    wgpuShaderModuleRelease(module);
    if (result != KHORA_OK) {
        khora_release_build(&pipeline->fresh);
    }
    return result;
}

static khora_result build_from(const khora_gpu* gpu, const shader_library* shaders, khora_pipeline* pipeline,
                               bool embedded_only, khora_error* error) {
    shader_source source = {.library = shaders, .defines = pipeline->desc.defines, .embedded_only = embedded_only};
    khora_result result = khora_expand_shader(&source, pipeline->desc.shader, error);
    if (result == KHORA_OK) {
        result = compile(gpu, pipeline, &source, error);
    }
    if (!embedded_only) {
        pipeline->files = source.files;
    }
    khora_free_shader_source(&source);
    return result;
}

void khora_build_pipeline(const khora_gpu* gpu, const shader_library* shaders, khora_pipeline* pipeline) {
    pipeline->fault.code = build_from(gpu, shaders, pipeline, false, &pipeline->fault);

    // If an edited shader is broken from the start, the embedded one is the last that was good.
    if (pipeline->fault.code != KHORA_OK && !pipeline->attempted && shaders->directory) {
        build_from(gpu, shaders, pipeline, true, nullptr);
    }
    pipeline->attempted = true;
}

void khora_release_build(pipeline_build* build) {
    if (build->render) {
        wgpuRenderPipelineRelease(build->render);
    }
    if (build->compute) {
        wgpuComputePipelineRelease(build->compute);
    }
    *build = (pipeline_build){};
}
