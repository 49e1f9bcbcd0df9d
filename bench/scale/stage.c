// What the cases share: the clock, the memory gauge, and an engine that draws nothing.
#include "scale.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now_ms(const trial* t) {
    struct timespec time;
    clock_gettime(t->counts_cpu_time ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

static double peak_megabytes() {
    FILE* status = fopen("/proc/self/status", "r");
    bench_require(status != nullptr, "the process's status opens");
    char line[256] = "";
    while (fgets(line, sizeof line, status) != nullptr && strncmp(line, "VmHWM:", 6) != 0) {
    }
    fclose(status);
    return strtod(line + 6, nullptr) / 1024;
}

void begin_step(trial* t) {
    FILE* control = fopen("/proc/self/clear_refs", "w");
    bench_require(control != nullptr && fputs("5", control) >= 0 && fclose(control) == 0, "the peak can be reset");
    t->start_megabytes = peak_megabytes();
    t->start_ms = now_ms(t);
}

step_cost* end_step(trial* t, const char* name, int repeats) {
    double ms = (now_ms(t) - t->start_ms) / repeats;
    bench_require(t->step_count < MOST_STEPS, "few steps");
    step_cost* step = &t->steps[t->step_count++];
    *step = (step_cost){.ms = ms, .megabytes = fmax(peak_megabytes() - t->start_megabytes, 0)};
    snprintf(step->name, sizeof step->name, "%s", name);
    begin_step(t);
    return step;
}

void require_ok(khora_result result) {
    bench_require(result == KHORA_OK, khora_result_text(result));
}

static void refuse_complaints(void*, khora_log_level level, const char* message) {
    bench_require(level == KHORA_LOG_INFO, message);
}

static khora_result update_transforms(void*, khora_engine_context* context) {
    khora_update_transforms(context->world, context->pool);
    return KHORA_OK;
}

stage open_stage(const trial* t) {
    khora_logger logger = {refuse_complaints};
    khora_error error = {};
    stage s = {.world = khora_world_create(nullptr, &error), .random = {7}};
    // Real files draw warnings about extensions.
    s.assets = khora_assets_create(nullptr, &error);
    khora_runtime_desc runtime = {
        .threads = t->threads, .world = s.world, .gorna.quality = KHORA_QUALITY_MAX, .logger = logger};
    s.runtime = khora_runtime_create(&runtime, &error);
    bench_require(error.code == KHORA_OK, error.message);
    s.pool = khora_runtime_context(s.runtime)->pool;
    khora_add_assets_agent(s.runtime, &(khora_assets_agent_desc){s.assets}, &error);
    s.physics = khora_add_physics_agent(s.runtime, nullptr, &error);
    s.animation = khora_add_animation_agent(s.runtime, s.assets, &error);
    khora_audio_desc audio = {s.assets, s.pool, KHORA_AUDIO_MANUAL, .logger = logger};
    s.audio = khora_audio_create(&audio, &error);
    bench_require(error.code == KHORA_OK, error.message);
    khora_add_audio_agent(s.runtime, s.audio, &error);
    khora_add_hook(s.runtime, &(khora_hook){KHORA_HOOK_BEFORE_EXTRACT, .run = update_transforms, .last = true}, &error);
    bench_require(error.code == KHORA_OK, error.message);
    run_frames(&s, 1);
    return s;
}

void run_frames(const stage* s, int count) {
    for (int i = 0; i < count; i++) {
        khora_set_next_delta(s->runtime, 1.0 / 60, nullptr);
        khora_runtime_begin_frame(s->runtime);
        require_ok(khora_runtime_run(s->runtime, nullptr));
        khora_runtime_end_frame(s->runtime);
    }
}

void time_frames(trial* t, const stage* s, const char* name, int count) {
    begin_step(t);
    run_frames(s, count);
    end_step(t, name, count);
}

khora_asset load_model(const stage* s, const char* path) {
    khora_error error = {};
    khora_asset model = khora_model_load(s->assets, path, s->pool, &error);
    bench_require(model.generation != 0, error.message);
    return model;
}

khora_asset load_generated(const stage* s, scene_size size) {
    scene_files files = write_scene(size);
    size_t length = 0;
    char* text = nullptr;
    FILE* file = fopen(files.path, "r");
    bench_require(file != nullptr && getdelim(&text, &length, '\0', file) > 0, "the scene is read");
    fclose(file);
    // From bytes, so that the agent does not miss the file once it has gone.
    khora_asset model = khora_model_load_bytes(s->assets, files.path, text, strlen(text), s->pool, nullptr);
    bench_require(model.generation != 0, "the scene loads");
    free(text);
    remove_scene(&files);
    return model;
}

khora_entity spawn_at(const stage* s, khora_asset model, khora_vec3 position) {
    khora_spawn_desc desc = {.model = model, .transform.position = position};
    khora_entity root = khora_spawn_model(s->world, s->assets, &desc, nullptr);
    bench_require(root.index != 0, "the model spawns");
    return root;
}

khora_vec3 place_in_square(int index, int count, float spacing, float height) {
    int side = (int)ceil(sqrt(count));
    int row = index / side;
    float middle = (float)(side - 1) / 2;
    return (khora_vec3){spacing * ((float)(index % side) - middle), height, spacing * ((float)row - middle)};
}

khora_entity* make_entity_list(int count) {
    khora_entity* entities = khora_allocate(nullptr, (size_t)count, sizeof *entities);
    bench_require(entities != nullptr, "memory for a list of entities");
    return entities;
}
