// The container, the JSON, the version and the extensions that a file asks for.
#include "assets/gltf_reader.h"

#include <string.h>

static const char* const own_extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
};

// The physics agent reads these from the text that the model keeps.
static const char* const physics_extensions[] = {"OMI_physics_body", "OMI_physics_joint", "OMI_physics_shape"};

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, MOST_NOTED_EXTENSIONS = 64 };

static bool is_listed(const char* name, const char* const* list, int count) {
    for (int i = 0; i < count; i++) {
        if (strcmp(name, list[i]) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_read_here(const char* extension) {
    return is_listed(extension, own_extensions, KHORA_COUNT(own_extensions));
}

static bool is_supported(const char* extension) {
    return is_read_here(extension) || is_listed(extension, physics_extensions, KHORA_COUNT(physics_extensions));
}

static bool starts_with(khora_file file, const char* text) {
    return file.size >= strlen(text) && memcmp(file.bytes, text, strlen(text)) == 0;
}

static uint32_t read_word(const uint8_t* bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

// Finds the binary chunk, and returns the JSON one.
static khora_file split_glb(khora_gltf* gltf) {
    const uint8_t* bytes = gltf->file.bytes;
    khora_file json = {};
    if (gltf->file.size < GLB_HEADER_SIZE || read_word(bytes + 8) > gltf->file.size) {
        KHORA_GLTF_INVALID(gltf, "the file is cut short: it has fewer bytes than its GLB header says");
        return json;
    }
    if (read_word(bytes + 4) != 2) {
        khora_gltf_fail(gltf, KHORA_ERROR_UNSUPPORTED, "it is GLB version %u, and only 2 is supported",
                        read_word(bytes + 4));
        return json;
    }
    size_t end = read_word(bytes + 8);
    for (size_t at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= end && gltf->binary_chunk.bytes == nullptr;) {
        khora_file chunk = {.bytes = bytes + at + CHUNK_HEADER_SIZE, .size = read_word(bytes + at)};
        if (chunk.size > end - at - CHUNK_HEADER_SIZE) {
            KHORA_GLTF_INVALID(gltf, "the GLB chunk at byte %zu runs past the end of the file", at);
        } else if (at == GLB_HEADER_SIZE && memcmp(bytes + at + 4, "JSON", 4) == 0) {
            json = chunk;
        } else if (memcmp(bytes + at + 4, "BIN", 4) == 0) {
            gltf->binary_chunk = chunk;
        }
        at += CHUNK_HEADER_SIZE + chunk.size;
    }
    if (json.bytes == nullptr) {
        KHORA_GLTF_INVALID(gltf, "the GLB does not start with a JSON chunk");
    }
    return json;
}

// Takes off a byte-order mark, and the zeros that some writers pad with.
static khora_file trim(khora_file text) {
    if (starts_with(text, "\xEF\xBB\xBF")) {
        text.bytes += 3;
        text.size -= 3;
    }
    while (text.size > 0 && text.bytes[text.size - 1] == '\0') {
        text.size--;
    }
    while (text.size > 0 && text.bytes[0] != '\0' && strchr(" \t\r\n", text.bytes[0]) != nullptr) {
        text.bytes++;
        text.size--;
    }
    return text;
}

static const char* what_else(khora_file text) {
    if (text.size == 0) {
        return "it is empty";
    }
    if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF")) {
        return "it is UTF-16 or UTF-32 text; save it as UTF-8";
    }
    return starts_with(text, "version https://git-lfs") ? "it is a Git LFS pointer; run `git lfs pull`"
                                                        : "it is neither GLB nor a JSON object";
}

static void parse(khora_gltf* gltf, khora_file text) {
    khora_error error;
    if (!starts_with(text, "{")) {
        KHORA_GLTF_INVALID(gltf, "not a glTF file: %s", what_else(text));
    } else if (khora_json_parse((const char*)text.bytes, text.size, gltf->file.owned != nullptr,
                                gltf->settings->limits.nesting, &gltf->document, &error) != KHORA_OK) {
        khora_gltf_fail(gltf, error.code, "%s", error.message);
    } else {
        gltf->root = khora_json_root(gltf->document);
    }
}

static void check_version(khora_gltf* gltf) {
    khora_json asset = khora_gltf_object(gltf, gltf->root, "asset");
    const char* version = khora_gltf_text(gltf, asset, "version");
    const char* least = khora_gltf_text(gltf, asset, "minVersion");
    if (version == nullptr) {
        KHORA_GLTF_INVALID(gltf, "not a glTF file: it has no asset.version");
    } else if (strncmp(version, "2.", 2) != 0 && strcmp(version, "2") != 0) {
        khora_gltf_fail(gltf, KHORA_ERROR_UNSUPPORTED, "it is glTF version %.20s, and only 2 is supported", version);
    } else if (least != nullptr && strcmp(least, "2.0") != 0) {
        khora_gltf_fail(gltf, KHORA_ERROR_UNSUPPORTED, "it needs glTF version %.20s, and 2.0 is supported", least);
    }
}

static void check_extensions(khora_gltf* gltf) {
    khora_json required = khora_gltf_array(gltf, gltf->root, "extensionsRequired");
    for (khora_json_cursor item = khora_json_each(required); khora_json_next(&item);) {
        const char* name = khora_json_string(item.value, nullptr);
        if (name == nullptr) {
            KHORA_GLTF_INVALID(gltf, "\"extensionsRequired\" is not a list of names");
        } else if (!is_supported(name)) {
            khora_gltf_fail(gltf, KHORA_ERROR_UNSUPPORTED, "it requires the extension %.200s, which is not supported",
                            name);
        }
    }
    const char* noted[MOST_NOTED_EXTENSIONS];
    int count = 0;
    khora_json used = khora_gltf_array(gltf, gltf->root, "extensionsUsed");
    for (khora_json_cursor item = khora_json_each(used); count < KHORA_COUNT(noted) && khora_json_next(&item);) {
        const char* name = khora_json_string(item.value, nullptr);
        if (name != nullptr && !is_supported(name) && !is_listed(name, noted, count)) {
            khora_gltf_warn(gltf, "the optional extension %.200s is not supported, and is ignored", name);
            noted[count++] = name;
        }
    }
}

const char* khora_gltf_other_extensions(khora_gltf* gltf, khora_json parent) {
    khora_json extensions = khora_gltf_object(gltf, parent, "extensions");
    for (khora_json_cursor item = khora_json_each(extensions); khora_json_next(&item);) {
        if (!is_read_here(item.key)) {
            return khora_gltf_source(gltf, extensions);
        }
    }
    return nullptr;
}

void khora_gltf_read_document(khora_gltf* gltf) {
    khora_file text = starts_with(gltf->file, "glTF") ? split_glb(gltf) : gltf->file;
    if (khora_gltf_going(gltf)) {
        parse(gltf, trim(text));
    }
    check_version(gltf);
    check_extensions(gltf);
    gltf->model->extras = khora_gltf_source(gltf, khora_json_member(gltf->root, "extras"));
    gltf->model->extensions = khora_gltf_other_extensions(gltf, gltf->root);
}
