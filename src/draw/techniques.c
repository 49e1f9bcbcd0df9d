// Techniques, and the pipeline that each has for each variant.
#include "draw/drawing.h"

#include <stdio.h>
#include <string.h>

static const char* const feature_names[FEATURE_NAMED_COUNT] = {
    [KHORA_TEXTURE_COLOR] = "COLOR_MAP",
    [KHORA_TEXTURE_METALLIC_ROUGHNESS] = "METALLIC_ROUGHNESS_MAP",
    [KHORA_TEXTURE_NORMAL] = "NORMAL_MAP",
    [KHORA_TEXTURE_OCCLUSION] = "OCCLUSION_MAP",
    [KHORA_TEXTURE_EMISSIVE] = "EMISSIVE_MAP",
    [KHORA_TEXTURE_SPECULAR] = "SPECULAR_MAP",
    [KHORA_TEXTURE_SPECULAR_COLOR] = "SPECULAR_COLOR_MAP",
    [KHORA_TEXTURE_CLEARCOAT] = "CLEARCOAT_MAP",
    [KHORA_TEXTURE_CLEARCOAT_ROUGHNESS] = "CLEARCOAT_ROUGHNESS_MAP",
    [KHORA_TEXTURE_CLEARCOAT_NORMAL] = "CLEARCOAT_NORMAL_MAP",
    [KHORA_TEXTURE_SHEEN_COLOR] = "SHEEN_COLOR_MAP",
    [KHORA_TEXTURE_SHEEN_ROUGHNESS] = "SHEEN_ROUGHNESS_MAP",
    [KHORA_TEXTURE_TRANSMISSION] = "TRANSMISSION_MAP",
    [KHORA_TEXTURE_THICKNESS] = "THICKNESS_MAP",
    [FEATURE_UV0] = "UV0",
    [FEATURE_UV1] = "UV1",
    [FEATURE_NORMALS] = "NORMALS",
    [FEATURE_TANGENTS] = "TANGENTS",
    [FEATURE_COLORS] = "COLORS",
    [FEATURE_SKINNED] = "SKINNED",
    [FEATURE_MORPHED] = "MORPHED",
    [FEATURE_UV_TRANSFORM] = "UV_TRANSFORM",
    [FEATURE_MASK] = "MASK",
    [FEATURE_BLEND] = "BLEND",
    [FEATURE_DOUBLE_SIDED] = "DOUBLE_SIDED",
    [FEATURE_UNLIT] = "UNLIT",
    [FEATURE_CLEARCOAT] = "CLEARCOAT",
    [FEATURE_SHEEN] = "SHEEN",
    [FEATURE_TRANSMISSION] = "TRANSMISSION",
    [FEATURE_VOLUME] = "VOLUME",
    [FEATURE_LINES] = "LINES",
    [FEATURE_POINTS] = "POINTS",
    [FEATURE_FACELESS] = "FACELESS",
};

// The fewer features a technique looks at, the more variants share a pipeline.
static feature_set features_read(const khora_technique* technique, feature_set features) {
    const feature_set shape = FEATURE(SKINNED) | FEATURE(MORPHED) | FEATURE(LINES) | FEATURE(POINTS);
    const feature_set alpha = FEATURE(MASK) | TEXTURE(COLOR) | FEATURE(COLORS) | FEATURE(UV_TRANSFORM);
    if (technique->shader[0] && !technique->desc.unlit) {
        return features;
    }
    feature_set read = features & (shape | (features & FEATURE(MASK) ? alpha : 0));
    if (technique->shader[0]) {
        read |= features & (alpha | TEXTURE(EMISSIVE) | FEATURE(BLEND) | FEATURE(TRANSMISSION));
    }
    return read & ALL_TEXTURES ? read | (features & (FEATURE(UV0) | FEATURE(UV1))) : read & ~FEATURE(UV_TRANSFORM);
}

static WGPUPrimitiveState primitive_state(const khora_technique* technique, feature_set features) {
    if (features & (FEATURE(LINES) | FEATURE(POINTS))) {
        bool lines = features & FEATURE(LINES);
        return (WGPUPrimitiveState){.topology =
                                        lines ? WGPUPrimitiveTopology_LineList : WGPUPrimitiveTopology_PointList};
    }
    bool both_sides = technique->desc.both_sides || (features & FEATURE(DOUBLE_SIDED));
    bool handed = (features & FEATURE(MIRRORED)) && (technique->shader[0] || !both_sides);
    return (WGPUPrimitiveState){
        .frontFace = handed ? WGPUFrontFace_CW : WGPUFrontFace_CCW,
        .cullMode = both_sides ? WGPUCullMode_None : WGPUCullMode_Back,
    };
}

static void write_defines(const khora_technique* technique, feature_set features, char* text, size_t size) {
    const char* detail = technique->shader[0] && !technique->desc.unlit ? "LIT" : "";
    size_t length = (size_t)snprintf(text, size, "%s %s", technique->defines, detail);
    for (int i = 0; i < FEATURE_NAMED_COUNT; i++) {
        if ((features >> i) & 1) {
            length += (size_t)snprintf(text + length, size - length, " %s", feature_names[i]);
        }
    }
}

static bool request_pipeline(khora_drawing* drawing, const khora_technique* technique, shader_variant* variant,
                             khora_error* error) {
    const WGPUVertexFormat formats[STREAM_COUNT] = {
        WGPUVertexFormat_Float32x3, WGPUVertexFormat_Float32x3, WGPUVertexFormat_Float32x4, WGPUVertexFormat_Float32x2,
        WGPUVertexFormat_Float32x2, WGPUVertexFormat_Float32x4, WGPUVertexFormat_Uint16x4,  WGPUVertexFormat_Float32x4};
    bool colored = technique->shader[0];
    variant_pipeline* slot = &variant->pipelines[technique->index];
    *slot = (variant_pipeline){};
    if (!colored && (variant->features & (FEATURE(BLEND) | FEATURE(TRANSMISSION) | FEATURE(LINES) | FEATURE(POINTS)))) {
        return true;
    }
    feature_set features = features_read(technique, variant->features);
    bool triangles = !(features & (FEATURE(LINES) | FEATURE(POINTS)));
    bool see_through = (features & FEATURE(BLEND)) || (technique->desc.unlit && (features & FEATURE(TRANSMISSION)));
    slot->streams = streams_read(features);
    slot->reads_material = colored || (features & FEATURE(MASK));
    char defines[1024];
    write_defines(technique, features, defines, sizeof defines);
    khora_pipeline_desc desc = {
        .shader = colored ? technique->shader : "draw/depth.wgsl",
        .defines = defines,
        .fragment_entry = slot->reads_material ? "fragment" : nullptr,
        .groups = {drawing->view_layout,
                   slot->reads_material ? variant->material_layout : drawing->mirror.default_material.group.layout,
                   drawing->mirror.no_morphs.layout, technique->desc.groups[0], technique->desc.groups[1]},
        .primitive = primitive_state(technique, variant->features),
        .color_format = colored ? KHORA_COLOR_FORMAT : WGPUTextureFormat_Undefined,
        .blend = see_through ? KHORA_BLEND_PREMULTIPLIED : KHORA_BLEND_NONE,
        .depth_compare = WGPUCompareFunction_GreaterEqual, // Equal passes too, after a pass for depth alone.
        .depth_write = !see_through,
        .depth_bias = triangles ? technique->desc.depth_bias : 0,
        .depth_slope_bias = triangles ? technique->desc.depth_slope_bias : 0,
    };
    for (int i = 0; i < STREAM_COUNT; i++) {
        desc.attributes[i] = (slot->streams >> i) & 1 ? formats[i] : 0;
    }
    slot->pipeline = khora_gpu_pipeline(drawing->gpu, &desc, error);
    return slot->pipeline != nullptr;
}

uint32_t khora_find_variant(khora_drawing* drawing, feature_set features, WGPUBindGroupLayout material_layout,
                            khora_error* error) {
    for (uint32_t i = 0; i < drawing->variant_count; i++) {
        if (drawing->variants[i].features == features) {
            return i;
        }
    }
    if (!KHORA_RESERVE(&drawing->allocator, drawing->variants, drawing->variant_capacity, drawing->variant_count + 1)) {
        drawing_out_of_memory(error);
        return NO_INDEX;
    }
    shader_variant* variant = &drawing->variants[drawing->variant_count];
    *variant = (shader_variant){.features = features, .material_layout = material_layout};
    for (int i = 0; i < drawing->technique_count; i++) {
        if (!request_pipeline(drawing, &drawing->techniques[i], variant, error)) {
            return NO_INDEX;
        }
    }
    drawing->variants_waiting = true;
    return (uint32_t)drawing->variant_count++;
}

static khora_result pipeline_status(const shader_variant* variant, int technique) {
    const khora_pipeline* pipeline = variant->pipelines[technique].pipeline;
    return pipeline ? khora_pipeline_status(pipeline) : KHORA_OK;
}

// Every technique's pipeline is waited for, so that no switch of strategy can find one missing.
bool khora_check_variants(khora_drawing* drawing) {
    if (!drawing->variants_waiting) {
        return false;
    }
    bool readied = false;
    drawing->variants_waiting = false;
    for (size_t i = 0; i < drawing->variant_count; i++) {
        shader_variant* variant = &drawing->variants[i];
        bool waiting = false;
        for (int technique = 0; technique < drawing->technique_count && !variant->ready; technique++) {
            waiting |= pipeline_status(variant, technique) == KHORA_PENDING;
        }
        readied |= !variant->ready && !waiting;
        variant->ready = !waiting;
        drawing->variants_waiting |= waiting;
    }
    return readied;
}

static bool copy_text(char* copy, size_t size, const char* text) {
    return (size_t)snprintf(copy, size, "%s", text ? text : "") < size;
}

const khora_technique* khora_add_technique(khora_drawing* drawing, const khora_technique_desc* desc,
                                           khora_error* error) {
    if (drawing->technique_count == MAX_TECHNIQUES) {
        khora_fail(error, KHORA_ERROR_LIMIT, "a drawing has room for %d techniques", MAX_TECHNIQUES);
        return nullptr;
    }
    khora_technique* technique = &drawing->techniques[drawing->technique_count];
    *technique = (khora_technique){.drawing = drawing, .index = drawing->technique_count, .desc = *desc};
    if (!copy_text(technique->shader, sizeof technique->shader, desc->shader) ||
        !copy_text(technique->defines, sizeof technique->defines, desc->defines)) {
        khora_fail(error, KHORA_ERROR_LIMIT, "a technique's shader name and defines may each have %zu bytes",
                   sizeof technique->shader - 1);
        return nullptr;
    }
    technique->desc.shader = technique->shader;
    technique->desc.defines = technique->defines;
    for (size_t i = 0; i < drawing->variant_count; i++) {
        if (!request_pipeline(drawing, technique, &drawing->variants[i], error)) {
            return nullptr;
        }
    }
    drawing->technique_count++;
    return technique;
}

khora_result khora_technique_status(const khora_technique* technique, khora_error* error) {
    const khora_drawing* drawing = technique->drawing;
    for (size_t i = 0; i < drawing->variant_count; i++) {
        khora_result status = pipeline_status(&drawing->variants[i], technique->index);
        if (status != KHORA_OK && status != KHORA_PENDING) {
            return khora_fail(error, status, "the shader %s does not build", technique->shader);
        }
    }
    return KHORA_OK;
}
