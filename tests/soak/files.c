#include "files.h"

#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

soak_path soak_path_of(const soak* run, const char* format, ...) {
    soak_path path;
    int length = snprintf(path.text, sizeof path.text, "%s/", run->folder);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text + length, sizeof path.text - (size_t)length, format, arguments);
    va_end(arguments);
    return path;
}

static FILE* create(soak_path path) {
    FILE* file = fopen(path.text, "wb");
    soak_require(file != nullptr, "cannot write %s", path.text);
    return file;
}

static void write_bytes(soak_path path, const void* bytes, size_t size) {
    FILE* file = create(path);
    fwrite(bytes, 1, size, file);
    fclose(file);
}

static void write_flag(const soak* run) {
    const struct {
        float positions[4][3];
        float uvs[4][2];
        float weights[4][4];
        uint8_t joints[4][4];
        float times[2];
        float rotations[2][4];
    } flag = {
        .positions = {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {1, 2, 0}},
        .uvs = {{0, 1}, {1, 1}, {0, 0}, {1, 0}},
        .weights = {{1}, {1}, {1}, {1}},
        .joints = {{0}, {0}, {1}, {1}},
        .times = {0, 1},
        .rotations = {{0, 0, 0, 1}, {0, 0, 0.6f, 0.8f}},
    };
    write_bytes(soak_path_of(run, "flag.bin"), &flag, sizeof flag);

    const uint8_t pixels[2 * 2 * 4] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255};
    khora_image image = {.width = 2, .height = 2, .pixels = pixels};
    soak_require(khora_image_save(&image, soak_path_of(run, "flag.png").text, nullptr) == KHORA_OK, "no flag.png");
}

void soak_write_model(const soak* run, int number, int copies) {
    FILE* file = create(soak_path_of(run, "model-%d.gltf", number));
    fputs("{\"asset\":{\"version\":\"2.0\"},\"buffers\":[{\"uri\":\"flag.bin\",\"byteLength\":200}],"
          "\"bufferViews\":[{\"buffer\":0,\"byteLength\":200}],\"accessors\":["
          "{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\",\"min\":[0,0,0],\"max\":[1,2,0]},"
          "{\"bufferView\":0,\"byteOffset\":48,\"componentType\":5126,\"count\":4,\"type\":\"VEC2\"},"
          "{\"bufferView\":0,\"byteOffset\":80,\"componentType\":5126,\"count\":4,\"type\":\"VEC4\"},"
          "{\"bufferView\":0,\"byteOffset\":144,\"componentType\":5121,\"count\":4,\"type\":\"VEC4\"},"
          "{\"bufferView\":0,\"byteOffset\":160,\"componentType\":5126,\"count\":2,\"type\":\"SCALAR\"},"
          "{\"bufferView\":0,\"byteOffset\":168,\"componentType\":5126,\"count\":2,\"type\":\"VEC4\"}],"
          "\"images\":[{\"uri\":\"flag.png\"}],\"textures\":[{\"source\":0}],"
          "\"materials\":[{\"doubleSided\":true,\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":0}}}],"
          "\"meshes\":[{\"primitives\":[{\"mode\":5,\"material\":0,"
          "\"attributes\":{\"POSITION\":0,\"TEXCOORD_0\":1,\"WEIGHTS_0\":2,\"JOINTS_0\":3}}]},"
          "{\"primitives\":[{\"mode\":5,\"material\":0,\"attributes\":{\"POSITION\":0,\"TEXCOORD_0\":1}}]}],"
          "\"skins\":[{\"joints\":[1,2]}],\"animations\":[{\"samplers\":[{\"input\":4,\"output\":5}],"
          "\"channels\":[{\"sampler\":0,\"target\":{\"node\":2,\"path\":\"rotation\"}}]}],"
          "\"nodes\":[{\"mesh\":0,\"skin\":0},{\"children\":[2]},{\"name\":\"top\"}",
          file);
    for (int i = 1; i <= copies; i++) {
        fprintf(file, ",{\"mesh\":1,\"translation\":[0,0,-%d]}", i);
    }
    fputs("]}", file);
    fclose(file);
}

// A second of a saw wave, as 16-bit mono at 8 kHz.
static void write_sound(const soak* run) {
    enum { RATE = 8000, BYTES = 2 * RATE };
    struct {
        char riff[4];
        uint32_t size;
        char wave[8];
        uint32_t format[5];
        char data[4];
        uint32_t data_size;
        int16_t samples[RATE];
    } sound = {{'R', 'I', 'F', 'F'},
               36 + BYTES,
               {'W', 'A', 'V', 'E', 'f', 'm', 't', ' '},
               {16, 1 | 1U << 16, RATE, BYTES, 2 | 16U << 16},
               {'d', 'a', 't', 'a'},
               BYTES};
    for (int i = 0; i < RATE; i++) {
        sound.samples[i] = (int16_t)(i % 40 * 400 - 8000);
    }
    write_bytes(soak_path_of(run, "saw.wav"), &sound, sizeof sound);
}

void soak_write_shader(const soak* run, const char* original, const char* addition) {
    const char* name = original + strlen(KHORA_SOURCES "/");
    int folder_length = (int)strcspn(name, "/");
    mkdir(soak_path_of(run, "%.*s", folder_length, name).text, 0700);
    mkdir(soak_path_of(run, "%.*s/shaders", folder_length, name).text, 0700);
    FILE* from = fopen(original, "rb");
    soak_require(from != nullptr, "cannot read %s", original);
    FILE* to = create(soak_path_of(run, "%s", name));
    for (int byte; (byte = getc(from)) != EOF;) {
        putc(byte, to);
    }
    fputs(addition, to);
    fclose(to);
    fclose(from);
}

static void find_samples(soak* run) {
    const char* root = getenv("KHORA_TEST_DATA");
    const char* const patterns[] = {"gltf/*/*.gl*", "gltf/*/*/*.gl*", "physics/*/*.gl*", "game/*/*.glb"};
    for (int i = 0; i < KHORA_COUNT(patterns); i++) {
        soak_path pattern;
        snprintf(pattern.text, sizeof pattern.text, "%s/%s", root != nullptr ? root : KHORA_DEFAULT_TEST_DATA,
                 patterns[i]);
        glob(pattern.text, i > 0 ? GLOB_APPEND : 0, nullptr, &run->samples);
    }
}

void soak_create_files(soak* run) {
    snprintf(run->folder, sizeof run->folder, "soak-XXXXXX");
    soak_require(mkdtemp(run->folder) != nullptr, "cannot make a folder here");
    soak_require(glob(KHORA_SOURCES "/*/shaders/*.wgsl", 0, nullptr, &run->shaders) == 0, "no shaders were found");
    if (run->desc.uses_test_data) {
        find_samples(run);
    }
    for (size_t i = 0; i < run->shaders.gl_pathc; i++) {
        soak_write_shader(run, run->shaders.gl_pathv[i], "");
    }
    for (int i = 0; i < SOAK_GENERATED_MODELS; i++) {
        soak_write_model(run, i, i);
    }
    write_flag(run);
    write_sound(run);
    write_bytes(soak_path_of(run, "injected.gltf"), "{\"asset\":", 9);
}

void soak_destroy_files(soak* run) {
    globfree(&run->shaders);
    globfree(&run->samples);
    test_remove_folder(run->folder);
}
