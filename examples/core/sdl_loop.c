// A plain SDL3 program with its own loop, which gains adaptive quality from the core alone. It draws a moving Julia set
// on the CPU, at the finest resolution that holds 60 frames a second: resize the window and watch the title.
// An argument limits the number of frames.
#include <khora/core.h>

#include <SDL3/SDL.h>

enum { LARGEST = 2048, ITERATIONS = 64 };

typedef struct fractal {
    SDL_Window* window;
    SDL_Renderer* renderer;
    SDL_Texture* texture;
    Uint32* pixels;
    SDL_Point window_size;
    SDL_Rect drawn;
    SDL_FPoint seed;
    const char* level;
} fractal;

static Uint32 shade(SDL_FPoint z, SDL_FPoint seed) {
    Uint32 steps = 0;
    for (; steps < ITERATIONS && z.x * z.x + z.y * z.y < 4; steps++) {
        z = (SDL_FPoint){z.x * z.x - z.y * z.y + seed.x, 2 * z.x * z.y + seed.y};
    }
    return steps == ITERATIONS ? 0 : steps * 4 << 16 | steps * steps / 16 << 8 | (60 + steps * 2);
}

static void draw_rows(void* state, size_t begin, size_t end) {
    const fractal* picture = state;
    float step = 2.4f / (float)picture->drawn.h;
    for (size_t y = begin; y < end; y++) {
        for (int x = 0; x < picture->drawn.w; x++) {
            SDL_FPoint z = {((float)x - (float)picture->drawn.w / 2) * step, (float)y * step - 1.2f};
            picture->pixels[y * LARGEST + x] = shade(z, picture->seed);
        }
    }
}

// The program's old drawing function, now a lane. The level is the share of the window's pixels to draw.
static khora_result draw(void* state, khora_lane_context* context) {
    fractal* picture = state;
    float scale = SDL_sqrtf(context->level->value);
    float angle = (float)context->engine->time->elapsed / 4 + 2;
    picture->level = context->level->name;
    picture->seed = (SDL_FPoint){0.7885f * SDL_cosf(angle), 0.7885f * SDL_sinf(angle)};
    picture->drawn.w = (int)SDL_ceilf(scale * (float)SDL_min(picture->window_size.x, LARGEST));
    picture->drawn.h = (int)SDL_ceilf(scale * (float)SDL_min(picture->window_size.y, LARGEST));
    khora_parallel_for(context->engine->pool, (size_t)picture->drawn.h, 4, draw_rows, picture);
    return KHORA_OK;
}

static khora_result count_pixels(void* state, khora_engine_context*, float* counters) {
    const fractal* picture = state;
    counters[0] = (float)SDL_min(picture->window_size.x, LARGEST) * (float)SDL_min(picture->window_size.y, LARGEST);
    return KHORA_OK;
}

static bool add_agent(khora_runtime* runtime, fractal* picture, khora_error* error) {
    static const khora_level levels[] = {{"18%", .value = 0.03125f}, {"25%", .value = 0.0625f},
                                         {"35%", .value = 0.125f},   {"50%", .value = 0.25f},
                                         {"71%", .value = 0.5f},     {"100%", .value = 1}};
    khora_lane lane = {.name = "Julia", .execute = draw, .levels = levels, .level_count = KHORA_COUNT(levels)};
    khora_stock_agent agent = {
        .info = {.name = "fractal",
                 .state = picture,
                 .counters = (const char*[]){"pixels"},
                 .counter_count = 1,
                 .extract = count_pixels},
        .lanes = &lane,
        .lane_count = 1,
    };
    return khora_add_stock_agent(runtime, &agent, error).generation != 0;
}

static void present(const fractal* picture) {
    SDL_FRect source;
    SDL_RectToFRect(&picture->drawn, &source);
    SDL_UpdateTexture(picture->texture, &picture->drawn, picture->pixels, LARGEST * sizeof *picture->pixels);
    SDL_RenderTexture(picture->renderer, picture->texture, &source, nullptr);
    SDL_RenderPresent(picture->renderer);
}

static bool wants_to_quit() {
    bool quits = false;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        quits |= event.type == SDL_EVENT_QUIT;
    }
    return quits;
}

static bool loop(khora_runtime* runtime, fractal* picture, int frames, khora_error* error) {
    khora_result result = KHORA_OK;
    const char* shown = nullptr;
    for (int frame = 0; frame < frames && result == KHORA_OK && !wants_to_quit(); frame++) {
        khora_runtime_begin_frame(runtime);
        SDL_GetWindowSizeInPixels(picture->window, &picture->window_size.x, &picture->window_size.y);
        result = khora_runtime_run(runtime, error);
        present(picture);
        khora_runtime_end_frame(runtime);
        if (picture->level != shown) {
            shown = picture->level;
            SDL_SetWindowTitle(picture->window, shown);
            SDL_Log("frame %d: %dx%d at %s", frame, picture->window_size.x, picture->window_size.y, shown);
        }
        khora_runtime_pace(runtime);
    }
    return result == KHORA_OK;
}

static bool open_window(fractal* picture, khora_error* error) {
    if (SDL_Init(SDL_INIT_VIDEO) &&
        SDL_CreateWindowAndRenderer("Julia", 640, 360, SDL_WINDOW_RESIZABLE, &picture->window, &picture->renderer)) {
        picture->texture = SDL_CreateTexture(picture->renderer, SDL_PIXELFORMAT_XRGB8888, SDL_TEXTUREACCESS_STREAMING,
                                             LARGEST, LARGEST);
        picture->pixels = SDL_calloc((size_t)LARGEST * LARGEST, sizeof *picture->pixels);
    }
    if (picture->texture == nullptr || picture->pixels == nullptr) {
        khora_fail(error, KHORA_ERROR_DEVICE, "%s", SDL_GetError());
        return false;
    }
    return true;
}

int main(int argument_count, char** arguments) {
    int frames = argument_count > 1 ? SDL_atoi(arguments[1]) : SDL_MAX_SINT32;
    fractal picture = {};
    khora_error error;
    khora_runtime* runtime = khora_runtime_create(&(khora_runtime_desc){.target_fps = 60}, &error);
    bool succeeded = runtime != nullptr && open_window(&picture, &error) && add_agent(runtime, &picture, &error) &&
                     loop(runtime, &picture, frames, &error);
    if (!succeeded) {
        SDL_Log("%s", error.message);
    }
    khora_runtime_destroy(runtime);
    SDL_free(picture.pixels);
    SDL_Quit();
    return !succeeded;
}
