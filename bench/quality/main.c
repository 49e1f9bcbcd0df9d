// Measures the quality number of every visual strategy from its picture's error against full quality.
//
//     bench-quality [--json] [--case render|shadow|levers] [--write] [--pictures FOLDER]
//
// Quality is 1 - 2 sqrt(1 - SSIM), averaged over the scenes. The root makes it fall in step with the size of an error,
// and the 2 puts 0 at an SSIM of 0.75, which is about that of a picture with no lighting at all.
// Each row gives the quality as measured and as the source declares it. `--write` updates the source. For
// `levers` it gives the quality with that lever alone.
#include "quality.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t PICTURE_BYTES = (size_t)4 * WIDTH * HEIGHT;
constexpr int SOURCE_BYTES = 65536;

typedef struct visual_agent {
    const char* title;
    const char* name;
    const char* source; // The file that lists its levels; null for the lane of levers.
    int frames;         // To run before taking the picture, so that any lag shows.
} visual_agent;

static const visual_agent agents[] = {
    {"render", "render", "src/render/levels.c", 1},
    {"shadow", "shadow", "src/shadow/shadow_pass.c", 5},
    {"levers", "render", nullptr, 1},
};

typedef struct scores {
    int count;
    khora_strategy_report strategies[KHORA_MAX_STRATEGIES];
    double errors[KHORA_MAX_STRATEGIES];
} scores;

static void require_success(khora_result result, const khora_error* error) {
    bench_require(result == KHORA_OK, error->message);
}

// Runs the same few frames under one strategy; null is the best.
static const khora_image* take_picture(khora_engine* engine, const visual_agent* agent, const char* strategy) {
    khora_runtime* runtime = khora_engine_runtime(engine);
    khora_error error;
    require_success(khora_pin(runtime, agent->name, strategy, &error), &error);
    // A frame with nothing to draw to makes the shadow agent forget its maps, which may be another strategy's.
    khora_engine_resize(engine, 0, 0);
    require_success(khora_engine_frame(engine, &error), &error);
    khora_engine_resize(engine, WIDTH, HEIGHT);
    for (int frame = 0; frame < agent->frames; frame++) {
        pose_scene(engine, frame);
        require_success(khora_engine_frame(engine, &error), &error);
    }
    const khora_image* picture = khora_engine_picture(engine, &error);
    bench_require(picture != nullptr, error.message);
    return picture;
}

static void save_picture(const bench_run* run, const khora_image* picture, int scene, const char* strategy) {
    const char* folder = bench_option(run, "--pictures", nullptr);
    if (folder != nullptr) {
        char path[2048];
        snprintf(path, sizeof path, "%s/%d-%s.png", folder, scene, strategy);
        khora_error error;
        require_success(khora_image_save(picture, path, &error), &error);
    }
}

static const char* level_name(const char* strategy) {
    const char* at = strchr(strategy, '@');
    return at != nullptr ? at + 1 : strategy;
}

// Lanes that share a level draw the same picture with it.
static int first_with_level(const scores* result, int strategy) {
    const char* name = level_name(result->strategies[strategy].option.name);
    int first = 0;
    while (strcmp(level_name(result->strategies[first].option.name), name) != 0) {
        first++;
    }
    return first;
}

static void list_strategies(khora_runtime* runtime, const visual_agent* agent, scores* result) {
    result->count = khora_read_strategies(runtime, khora_find_agent(runtime, agent->name), result->strategies,
                                          KHORA_MAX_STRATEGIES);
    if (agent->source == nullptr) {
        int levers = lever_lane().level_count;
        memmove(result->strategies, result->strategies + result->count - levers, levers * sizeof *result->strategies);
        result->count = levers;
    }
}

static void score_scene(const bench_run* run, const visual_agent* agent, int scene, scores* result) {
    khora_engine_desc desc = {
        .width = WIDTH,
        .height = HEIGHT,
        .headless = true,
        .render.fixed_strategy = true, // Each is made ready when it is first used, which is quicker here.
        .runtime.gorna.quality = KHORA_QUALITY_MAX,
    };
    const khora_lane levers = lever_lane();
    desc.render.lanes = &levers;
    desc.render.lane_count = agent->source == nullptr;
    khora_error error;
    khora_engine* engine = khora_engine_create(&desc, &error);
    bench_require(engine != nullptr, error.message);
    bench_require(build_scene(engine, scene), "quality numbers need all of their scenes");
    list_strategies(khora_engine_runtime(engine), agent, result);
    uint8_t* best = khora_allocate(nullptr, PICTURE_BYTES, 1);
    bench_require(best != nullptr, "out of memory");
    // The lowest strategy asks for simpler meshes, which are then ready for all the others.
    take_picture(engine, agent, agent->source ? result->strategies[result->count - 1].option.name : "SimpleUnlit");
    memcpy(best, take_picture(engine, agent, nullptr)->pixels, PICTURE_BYTES);
    for (int i = 0; i < result->count; i++) {
        int twin = first_with_level(result, i);
        if (twin < i) {
            result->errors[i] = result->errors[twin];
            continue;
        }
        const khora_image* picture = take_picture(engine, agent, result->strategies[i].option.name);
        result->errors[i] += 2 * sqrt(dissimilarity(best, picture->pixels)) / SCENE_COUNT;
        save_picture(run, picture, scene, result->strategies[i].option.name);
    }
    khora_release(nullptr, best);
    khora_engine_destroy(engine);
}

// Replaces the number in `.name = "LEVEL", .quality = 0.123f`, whose length never changes.
static void replace_quality(char* source, const char* strategy, double quality) {
    char key[KHORA_NAME_SIZE + 32];
    snprintf(key, sizeof key, ".name = \"%s\",", level_name(strategy));
    char* level = strstr(source, key);
    char* number = level != nullptr ? strstr(level, ".quality = ") : nullptr;
    bench_require(number != nullptr && strspn(number + 11, "0123456789.") == 5, "write levels with .quality = 0.000f");
    char digits[8];
    snprintf(digits, sizeof digits, "%.3f", fmax(quality, 0.001));
    memcpy(number + 11, digits, 5);
}

static void write_source(const visual_agent* agent, const scores* result) {
    char path[2048];
    snprintf(path, sizeof path, "%s/%s", BENCH_SOURCE_DIRECTORY, agent->source);
    FILE* file = fopen(path, "r+b");
    char* source = khora_allocate(nullptr, SOURCE_BYTES, 1);
    bench_require(file != nullptr && source != nullptr, path);
    size_t size = fread(source, 1, SOURCE_BYTES - 1, file);
    for (int i = 0; i < result->count; i++) {
        replace_quality(source, result->strategies[i].option.name, 1 - result->errors[i]);
    }
    bench_require(fseek(file, 0, SEEK_SET) == 0 && fwrite(source, 1, size, file) == size && fclose(file) == 0, path);
    khora_release(nullptr, source);
}

int main(int count, char** arguments) {
    bench_run run = {"quality", count, arguments};
    for (const visual_agent* agent = agents; agent < agents + KHORA_COUNT(agents); agent++) {
        if (!bench_wants(&run, agent->title)) {
            continue;
        }
        scores result = {};
        for (int scene = 0; scene < SCENE_COUNT; scene++) {
            score_scene(&run, agent, scene, &result);
        }
        for (int i = 0; i < result.count; i++) {
            const khora_strategy_option* option = &result.strategies[i].option;
            if (agent->source != nullptr) {
                bench_report(&run, option->name, "quality", 1 - result.errors[i], option->quality, "as declared");
            } else {
                bench_report(&run, option->name, "quality", 1 - result.errors[i], 1, "full quality");
            }
        }
        if (bench_flag(&run, "--write") && agent->source != nullptr) {
            write_source(agent, &result);
        }
    }
    return 0;
}
