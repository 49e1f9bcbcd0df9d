// The libFuzzer harness for our own parsers. An input is one of:
// - JSON, a zero byte and binary data, which is both the GLB's binary chunk and every file that the JSON refers to;
// - a Radiance picture;
// - anything else, as a model's file.
#include "assets/promises.h"
#include "libfuzzer.h"

#include <khora/assets.h>
#include <khora/environment.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GLB_JSON_START = 20, CHUNK_HEADER_SIZE = 8 };

typedef struct span {
    const uint8_t* bytes;
    size_t size;
} span;

static void require(bool condition, const char* promise) {
    if (!condition) {
        fprintf(stderr, "broken promise: %s\n", promise);
        abort();
    }
}

static khora_result open_binary(void* context, const char* path, const void** bytes, size_t* size, khora_error*) {
    require(path[0] != '/' && strstr(path, "//") == nullptr, "references are relative and normalised");
    *bytes = ((const span*)context)->bytes;
    *size = ((const span*)context)->size;
    return KHORA_OK;
}

static void ignore_message(void*, khora_log_level, const char*) {
}

static void load_model(span file, span binary) {
    khora_assets_desc desc = {
        .files = {.open = open_binary, .context = &binary},
        .limits = {.decoded_size = 2 << 20, .image_size = 512},
        .logger = {.write = ignore_message},
    };
    khora_assets* assets = khora_assets_create(&desc, nullptr);
    khora_error error = {};
    khora_asset model = khora_model_load_bytes(assets, "a/model", file.bytes, file.size, nullptr, &error);
    if (model.generation == 0) {
        require(error.code > KHORA_ERROR_OUT_OF_MEMORY && strncmp(error.message, "a/model: ", 9) == 0,
                "a refusal names the file");
    } else {
        const char* broken = broken_promise(assets, model);
        require(broken == nullptr, broken);
        khora_model_bounds(assets, model, 0);
        khora_world* world = khora_world_create(nullptr, nullptr);
        khora_entity root = khora_spawn_model(world, assets, &(khora_spawn_desc){.model = model}, &error);
        require(root.generation != 0, error.message);
        khora_world_destroy(world);
    }
    khora_assets_destroy(assets);
}

// The harness writes the lengths, so that a mutation of the JSON does not stop at the container.
static void load_as_glb(span json, span binary) {
    size_t size = GLB_JSON_START + json.size + CHUNK_HEADER_SIZE + binary.size;
    uint32_t header[] = {0x46546C67, 2, (uint32_t)size, (uint32_t)json.size, 0x4E4F534A};
    uint32_t chunk[] = {(uint32_t)binary.size, 0x004E4942};
    uint8_t* glb = malloc(size);
    require(glb != nullptr, "there is memory");
    memcpy(glb, header, sizeof header);
    memcpy(glb + sizeof header, json.bytes, json.size);
    memcpy(glb + sizeof header + json.size, chunk, sizeof chunk);
    memcpy(glb + size - binary.size, binary.bytes, binary.size);
    load_model((span){glb, size}, binary);
    free(glb);
}

static void* allocate_once(void* calls, size_t size, size_t) {
    return (*(int*)calls)++ == 0 ? khora_allocate_uninitialized(nullptr, size, 1) : nullptr;
}

static void release_once(void*, void* memory) {
    khora_release(nullptr, memory);
}

// Only the pixels get memory: the filtering that follows is slow, and parses nothing.
static void load_picture(span file) {
    int calls = 0;
    khora_environment_desc desc = {.allocator = {allocate_once, release_once, &calls}};
    khora_environment_destroy(khora_environment_decode("picture", file.bytes, file.size, &desc, nullptr));
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const uint8_t* end = size > 0 && data[0] == '{' ? memchr(data, 0, size) : nullptr;
    if (end != nullptr) {
        load_as_glb((span){data, (size_t)(end - data)}, (span){end + 1, size - (size_t)(end - data) - 1});
    } else if (size > 0 && data[0] == '#') {
        load_picture((span){data, size});
    } else {
        load_model((span){data, size}, (span){data, size});
    }
    return 0;
}

// Turns a GLB into the first form above.
static size_t unpack_glb(uint8_t* data, size_t size) {
    uint32_t json_size = 0;
    memcpy(&json_size, data + 12, sizeof json_size);
    size_t binary_start = (size_t)GLB_JSON_START + json_size + CHUNK_HEADER_SIZE;
    if (binary_start > size) {
        return size;
    }
    memmove(data, data + GLB_JSON_START, json_size);
    data[json_size] = 0;
    memmove(data + json_size + 1, data + binary_start, size - binary_start);
    return json_size + 1 + size - binary_start;
}

static bool is_word_letter(uint8_t letter) {
    return isalnum(letter) || letter == '_' || letter == '.' || letter == '-';
}

// The number or word at or after a random place in the JSON.
static span pick_word(const uint8_t* text, size_t size, khora_random* random, bool number) {
    size_t start = (size_t)khora_random_below(random, (int)size);
    while (start < size && !((number ? isdigit(text[start]) : isalpha(text[start])) &&
                             (start == 0 || !is_word_letter(text[start - 1])))) {
        start++;
    }
    size_t end = start;
    while (end < size && is_word_letter(text[end])) {
        end++;
    }
    return (span){text + start, end - start};
}

// Byte mutations rarely leave JSON valid, so most of these swap one number or word for another.
static size_t swap_word(uint8_t* data, size_t size, size_t capacity, khora_random* random) {
    static const char* const numbers[] = {"0",    "1",    "2",    "3",    "4",     "5",          "6",
                                          "-1",   "0.5",  "5120", "5121", "5122",  "5123",       "5125",
                                          "5126", "1e38", "[]",   "null", "65536", "4294967296", "715827882"};
    size_t json_size = strnlen((const char*)data, size);
    bool number = khora_random_below(random, 3) > 0;
    span old = pick_word(data, json_size, random, number);
    span other = pick_word(data, json_size, random, number);
    if (number && khora_random_below(random, 2) == 0) {
        const char* text = numbers[khora_random_below(random, KHORA_COUNT(numbers))];
        other = (span){(const uint8_t*)text, strlen(text)};
    }
    uint8_t word[64];
    size_t length = other.size < sizeof word ? other.size : sizeof word;
    memcpy(word, other.bytes, length);
    size_t start = (size_t)(old.bytes - data);
    if (size - old.size + length > capacity) {
        return size;
    }
    memmove(data + start + length, old.bytes + old.size, size - start - old.size);
    memcpy(data + start, word, length);
    return size - old.size + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
    khora_random random = {seed};
    int choice = khora_random_below(&random, 10);
    if (choice > 1 && size > GLB_JSON_START && memcmp(data, "glTF", 4) == 0) {
        size = unpack_glb(data, size);
    }
    if (choice < 2 || size == 0 || data[0] != '{') {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    size_t binary = strnlen((const char*)data, size) + 1;
    if (choice < 4 && binary < size) {
        return binary + LLVMFuzzerMutate(data + binary, size - binary, capacity - binary);
    }
    return swap_word(data, size, capacity, &random);
}
