#include "program.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_card(const char* path, const char* roots) {
    char text[2048];
    // The buffer is a strip of four points: (-1, -1, 0), (1, -1, 0), (-1, 1, 0) and (1, 1, 0).
    snprintf(
        text, sizeof text,
        "{'asset':{'version':'2.0'},'extensionsUsed':['KHR_materials_unlit'],'scenes':[{'nodes':[%s]}],"
        "'nodes':[{'mesh':0,'translation':[500,0,0]},{'mesh':1,'translation':[500,0,0],'rotation':[0,1,0,0]},"
        "{'camera':1,'translation':[500,0,-5],'rotation':[0,1,0,0]},{'camera':0,'translation':[500,0,5]}],"
        "'cameras':[{'type':'perspective','perspective':{'yfov':1,'znear':0.1}},"
        "{'type':'orthographic','orthographic':{'xmag':2,'ymag':2,'znear':0.1,'zfar':10}}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':5,'material':0}]},"
        "{'primitives':[{'attributes':{'POSITION':0},'mode':5,'material':1}]}],"
        "'materials':[{'pbrMetallicRoughness':{'baseColorFactor':[1,0,0,1]},'extensions':{'KHR_materials_unlit':{}}},"
        "{'pbrMetallicRoughness':{'baseColorFactor':[0,1,0,1]},'extensions':{'KHR_materials_unlit':{}}}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3','min':[-1,-1,0],'max':[1,1,0]}],"
        "'bufferViews':[{'buffer':0,'byteLength':48}],'buffers':[{'byteLength':48,'uri':"
        "'data:application/octet-stream;base64,AACAvwAAgL8AAAAAAACAPwAAgL8AAAAAAACAvwAAgD8AAAAAAACAPwAAgD8AAAAA'}]}",
        roots);
    test_swap_quotes(text, strlen(text));
    test_write_text(path, text);
}

int enter_folder(void** state) {
    char name[] = "khora test.XXXXXX";
    assert_non_null(mkdtemp(name));
    assert_int_equal(chdir(name), 0);
    *state = getcwd(nullptr, 0);
    assert_non_null(*state);

    // Mesa keeps compiled shaders beside the test folders, which spares every run but the first.
    setenv("MESA_SHADER_CACHE_DIR", "..", 0);
    setenv("XDG_CACHE_HOME", *state, 1);
    unsetenv("SDL_VIDEO_DRIVER");
    unsetenv("WAYLAND_DISPLAY");
    unsetenv("DISPLAY");
    write_card("card.gltf", "0,1");
    write_card("cameras.gltf", "0,1,2,3");
    return 0;
}

int leave_folder(void** state) {
    int result = chdir("..") == 0 ? test_remove_folder(*state) : -1;
    free(*state);
    return result;
}

static void name_stream(char* path, size_t size, pid_t process, int stream) {
    snprintf(path, size, "stream-%d-%d", (int)process, stream);
}

pid_t start(const char* const* arguments) {
    char* copied[32] = {};
    for (int i = 0; arguments[i] != nullptr; i++) {
        memcpy((void*)&copied[i], (const void*)&arguments[i], sizeof copied[i]);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const char* const streams[] = {[STDOUT_FILENO] = "output", [STDERR_FILENO] = "errors"};
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        posix_spawn_file_actions_addopen(&actions, stream, streams[stream], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    }
    pid_t process = 0;
    const char* program = strcmp(arguments[0], "khora") == 0 ? KHORA_PROGRAM : arguments[0];
    int failure = posix_spawnp(&process, program, &actions, nullptr, copied, environ);
    posix_spawn_file_actions_destroy(&actions);
    for (int stream = STDOUT_FILENO; failure == 0 && stream <= STDERR_FILENO; stream++) {
        char path[64];
        name_stream(path, sizeof path, process, stream);
        assert_int_equal(rename(streams[stream], path), 0);
    }
    return failure == 0 ? process : -1;
}

static void read_stream(pid_t process, int stream, char* text, size_t size) {
    char path[64];
    name_stream(path, sizeof path, process, stream);
    FILE* file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

outcome finish(pid_t process) {
    int status = 0;
    assert_true(process > 0);
    assert_int_equal(waitpid(process, &status, 0), process);
    outcome result = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
    read_stream(process, STDOUT_FILENO, result.output, sizeof result.output);
    read_stream(process, STDERR_FILENO, result.errors, sizeof result.errors);
    return result;
}

void assert_quiet_success(outcome result) {
    assert_string_equal(result.errors, "");
    assert_int_equal(result.status, 0);
}

picture look_at(const char* path) {
    khora_assets* assets = khora_assets_create(nullptr, nullptr);
    const khora_image* image = khora_image_get(assets, khora_image_load(assets, path, KHORA_COLOR_SRGB, nullptr));
    assert_non_null(image);
    picture seen = {.width = (int)image->width, .height = (int)image->height};
    for (int i = 0; i < seen.width * seen.height; i++) {
        const uint8_t* pixel = image->pixels + (size_t)4 * i;
        bool red = pixel[0] > 200 && pixel[1] < 100;
        bool green = pixel[1] > 200 && pixel[0] < 100;
        int x = i % seen.width;
        int y = i / seen.width;
        seen.red += red;
        seen.green += green;
        seen.coloured_edge += (red || green) && (x == 0 || y == 0 || x == seen.width - 1 || y == seen.height - 1);
        seen.bright += (pixel[0] | pixel[1] | pixel[2]) >= 64;
    }
    khora_assets_destroy(assets);
    return seen;
}

json_t* read_log(const char* path, const char* type) {
    FILE* file = fopen(path, "r");
    assert_non_null(file);
    json_t* records = json_array();
    char* line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        json_t* record = json_loads(line, 0, nullptr);
        assert_non_null(json_string_value(json_object_get(record, "type")));
        if (strcmp(json_string_value(json_object_get(record, "type")), type) == 0) {
            json_array_append(records, record);
        }
        json_decref(record);
    }
    free(line);
    fclose(file);
    return records;
}
