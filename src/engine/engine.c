// Putting an engine together, and taking it apart.
#include "engine/engine_state.h"

// Each step fills `error` if it fails, and `khora_engine_destroy` undoes however many have run.
typedef bool engine_step(khora_engine* engine, const khora_engine_desc* desc, khora_error* error);

static void filter_sky(void* state, khora_pool* pool) {
    khora_engine* engine = state;
    khora_environment_desc making = {pool, engine->allocator};
    engine->first_sky.made = khora_environment_from_sky(nullptr, &making, &engine->first_sky.error);
}

// Opening the window and the GPU keeps one core busy, and the runtime's pool comes only after them.
static bool start_sky(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    if (desc->no_sky || desc->render.settings.environment != nullptr) {
        return true;
    }
    khora_sky_work* sky = &engine->first_sky;
    bool alone = desc->runtime.no_threads || desc->runtime.threads == 1;
    sky->pool =
        khora_pool_create(&(khora_pool_desc){alone ? 1 : 2, desc->runtime.task_system, engine->allocator}, error);
    if (sky->pool == nullptr) {
        return false;
    }
    sky->job = khora_job_create(sky->pool, filter_sky, engine);
    if (sky->job == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the sky");
        return false;
    }
    khora_job_start(sky->job);
    return true;
}

// The caller owns the result, which is null if there is none.
static khora_environment* take_sky(khora_sky_work* sky) {
    khora_job_destroy(sky->job);
    khora_pool_destroy(sky->pool);
    khora_environment* made = sky->made;
    *sky = (khora_sky_work){.error = sky->error};
    return made;
}

static bool open_window(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    engine->window_state = (khora_window_state){.width = desc->width, .height = desc->height, .visible = true};
    if (desc->headless) {
        return true;
    }
    const char* title = desc->title != nullptr ? desc->title : "Khora";
    engine->window = khora_window_create(title, desc->width, desc->height, &engine->allocator, error);
    if (engine->window == nullptr) {
        return false;
    }
    engine->window_state = khora_window_read(engine->window);
    return true;
}

// Whether each frame can be shown for the same whole number of refreshes.
static bool display_can_show(double target_fps, double refresh_hz) {
    double refreshes = refresh_hz / target_fps;
    return refreshes > 0.5 && fabs(refreshes / round(refreshes) - 1) < 0.02;
}

static bool open_gpu(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    double target_fps = desc->runtime.target_fps;
    engine->follows_display = engine->window != nullptr && !desc->no_vsync &&
                              (target_fps == 0 || display_can_show(target_fps, engine->window_state.refresh_hz));
    khora_gpu_desc gpu = {
        .window = engine->window != nullptr && !desc->copy_to_window ? khora_window_native(engine->window)
                                                                     : (khora_native_window){},
        .width = engine->window_state.width,
        .height = engine->window_state.height,
        .no_vsync = !engine->follows_display,
        .window_is_optional = true,
        .shader_directory = desc->shader_directory,
        .allocator = engine->allocator,
        .logger = engine->logger,
    };
    engine->gpu = khora_gpu_create(&gpu, error);
    if (engine->gpu == nullptr) {
        return false;
    }
    engine->copies_to_window = engine->window != nullptr && !khora_gpu_get_info(engine->gpu)->draws_to_window;
    engine->follows_display &= !engine->copies_to_window;
    return true;
}

static bool make_world(khora_engine* engine, const khora_engine_desc*, khora_error* error) {
    engine->world = khora_world_create(&(khora_world_desc){.allocator = engine->allocator}, error);
    return engine->world != nullptr;
}

static bool make_assets(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    khora_assets_desc assets = desc->assets;
    assets.allocator = engine->allocator;
    assets.logger = engine->logger;
    engine->assets = khora_assets_create(&assets, error);
    return engine->assets != nullptr;
}

static bool make_input(khora_engine* engine, const khora_engine_desc*, khora_error* error) {
    static const khora_input none = {};
    engine->input = &none;
    engine->queue = khora_input_queue_create(&engine->allocator, error);
    return engine->queue != nullptr;
}

static bool make_runtime(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    khora_runtime_desc runtime = desc->runtime;
    runtime.world = engine->world;
    runtime.gorna.gpu = khora_gpu_get_info(engine->gpu)->kind;
    // Up to this size a real GPU nearly always affords it, and the climb from the lowest would be seen.
    bool is_modest = (int64_t)engine->window_state.width * engine->window_state.height <= (int64_t)2560 * 1440;
    if (runtime.gorna.first_quality == 0 && runtime.gorna.gpu == KHORA_GPU_HARDWARE && is_modest) {
        runtime.gorna.first_quality = 0.9f;
    }
    if (runtime.target_fps == 0 && runtime.gorna.gpu == KHORA_GPU_SOFTWARE) {
        runtime.target_fps = 20; // At 60, a few cores afford only the lowest strategies.
    }
    if (engine->copies_to_window) {
        runtime.gorna.gpu = KHORA_GPU_SOFTWARE; // The frame waits for the GPU, so their times add up.
    }
    runtime.gorna.vsync_hz = engine->follows_display ? engine->window_state.refresh_hz : 0;
    engine->runtime = khora_runtime_create(&runtime, error);
    return engine->runtime != nullptr && khora_engine_add_hooks(engine, error) == KHORA_OK;
}

static bool call_host(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    if (desc->before_agents == nullptr) {
        return true;
    }
    khora_error cause = {.message = "before_agents failed"};
    khora_result result = desc->before_agents(desc->state, engine->runtime, &cause);
    return result == KHORA_OK || khora_fail(error, result, "%s", cause.message) == KHORA_OK;
}

static bool make_drawing(khora_engine* engine, const khora_engine_desc*, khora_error* error) {
    if (khora_gpu_attach(engine->gpu, engine->runtime, error) == KHORA_OK) {
        engine->drawing = khora_drawing_create(engine->runtime, engine->assets, error);
    }
    return engine->drawing != nullptr;
}

static bool add_window_copy(khora_engine* engine, const khora_engine_desc*, khora_error* error) {
    khora_hook hook = {.point = KHORA_HOOK_DRAIN, .run = khora_engine_copy_to_window, .state = engine, .last = true};
    return !engine->copies_to_window || khora_add_hook(engine->runtime, &hook, error) == KHORA_OK;
}

static bool add_assets_agent(khora_engine* engine, const khora_engine_desc*, khora_error* error) {
    return khora_add_assets_agent(engine->runtime, &(khora_assets_agent_desc){.assets = engine->assets}, error)
               .generation != 0;
}

static bool add_animation_agent(khora_engine* engine, const khora_engine_desc*, khora_error* error) {
    return khora_add_animation_agent(engine->runtime, engine->assets, error) != nullptr;
}

static int64_t system_time(void*) {
    return khora_now(nullptr);
}

static bool add_audio_agent(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    khora_audio_desc audio = desc->audio;
    audio.assets = engine->assets;
    audio.pool = khora_engine_pool(engine);
    audio.output = desc->headless && audio.output == KHORA_AUDIO_DEVICE ? KHORA_AUDIO_SILENT : audio.output;
    audio.clock = desc->runtime.clock;
    if (desc->runtime.no_threads && audio.clock.now == nullptr) {
        audio.clock.now = system_time;
    }
    audio.allocator = engine->allocator;
    audio.logger = engine->logger;
    engine->audio = khora_audio_create(&audio, error);
    return engine->audio != nullptr && khora_add_audio_agent(engine->runtime, engine->audio, error).generation != 0;
}

static bool add_physics_agent(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    return khora_add_physics_agent(engine->runtime, &desc->physics, error) != nullptr;
}

static bool add_shadow_agent(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    return khora_add_shadow_agent(engine->runtime, &desc->shadow, error).generation != 0;
}

static bool add_render_agent(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    return khora_add_render_agent(engine->runtime, &desc->render, error).generation != 0;
}

static bool add_ui_agent(khora_engine* engine, const khora_engine_desc*, khora_error* error) {
    if (khora_add_ui_agent(engine->runtime, error).generation != 0) {
        engine->ui = khora_ui_create(engine->runtime, error);
    }
    return engine->ui != nullptr;
}

static bool make_inspector(khora_engine* engine, const khora_engine_desc* desc, khora_error* error) {
    engine->inspector = desc->no_inspector ? nullptr : khora_inspector_create(engine->runtime, error);
    return desc->no_inspector || engine->inspector != nullptr;
}

static bool finish_sky(khora_engine* engine, const khora_engine_desc*, khora_error* error) {
    if (engine->first_sky.job == nullptr) {
        return true;
    }
    khora_environment* sky = take_sky(&engine->first_sky);
    if (sky == nullptr) {
        khora_fail(error, engine->first_sky.error.code, "%s", engine->first_sky.error.message);
        return false;
    }
    khora_engine_set_environment(engine, sky);
    return true;
}

// A new subsystem is one more step.
static engine_step* const steps[] = {
    start_sky,        open_window,         open_gpu,          make_world,       make_assets,
    make_input,       make_runtime,        call_host,         make_drawing,     add_window_copy,
    add_assets_agent, add_animation_agent, add_physics_agent, add_shadow_agent, add_render_agent,
    add_audio_agent,  add_ui_agent,        make_inspector,    finish_sky,
};

bool khora_has_display() {
    return khora_display_exists();
}

khora_engine* khora_engine_create(const khora_engine_desc* desc, khora_error* error) {
    khora_engine_desc filled = desc != nullptr ? *desc : (khora_engine_desc){};
    if (filled.width < 0 || filled.height < 0) {
        khora_fail(error, KHORA_ERROR_MISUSE, "an engine's size cannot be %d by %d", filled.width, filled.height);
        return nullptr;
    }
    filled.width = filled.width > 0 ? filled.width : 1280;
    filled.height = filled.height > 0 ? filled.height : 720;

    khora_engine* engine = khora_allocate(&filled.runtime.allocator, 1, sizeof *engine);
    if (engine == nullptr) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for an engine");
        return nullptr;
    }
    engine->allocator = filled.runtime.allocator;
    engine->logger = filled.runtime.logger;
    for (int i = 0; i < KHORA_COUNT(steps); i++) {
        if (!steps[i](engine, &filled, error)) {
            khora_engine_destroy(engine);
            return nullptr;
        }
    }
    return engine;
}

void khora_engine_destroy(khora_engine* engine) {
    if (engine == nullptr) {
        return;
    }
    if (engine->frame_is_open) {
        khora_runtime_end_frame(engine->runtime);
    }
    khora_error error;
    if (engine->audio != nullptr && khora_audio_finish(engine->audio, &error) != KHORA_OK) {
        khora_log(&engine->logger, KHORA_LOG_ERROR, "%s", error.message);
    }
    khora_environment_destroy(take_sky(&engine->first_sky));
    khora_gpu_detach(engine->gpu);
    khora_inspector_destroy(engine->inspector);
    khora_ui_destroy(engine->ui);
    khora_drawing_destroy(engine->drawing);
    khora_runtime_destroy(engine->runtime);
    khora_audio_destroy(engine->audio);
    khora_environment_destroy(engine->environment);
    khora_input_queue_destroy(engine->queue);
    khora_assets_destroy(engine->assets);
    khora_world_destroy(engine->world);
    khora_gpu_destroy(engine->gpu);
    khora_window_destroy(engine->window);

    khora_allocator allocator = engine->allocator;
    khora_release(&allocator, engine->pixels);
    khora_release(&allocator, engine);
}

khora_runtime* khora_engine_runtime(const khora_engine* engine) {
    return engine->runtime;
}

khora_pool* khora_engine_pool(const khora_engine* engine) {
    return khora_runtime_context(engine->runtime)->pool;
}

khora_world* khora_engine_world(const khora_engine* engine) {
    return engine->world;
}

khora_audio* khora_engine_audio(const khora_engine* engine) {
    return engine->audio;
}

khora_assets* khora_engine_assets(const khora_engine* engine) {
    return engine->assets;
}

khora_animation* khora_engine_animation(const khora_engine* engine) {
    return KHORA_AGENT_STATE(engine->runtime, khora_find_agent(engine->runtime, "animation"), khora_animation);
}

khora_physics* khora_engine_physics(const khora_engine* engine) {
    return khora_find_physics(engine->runtime);
}

khora_ui* khora_engine_ui(const khora_engine* engine) {
    return engine->ui;
}

khora_inspector* khora_engine_inspector(const khora_engine* engine) {
    return engine->inspector;
}

khora_gpu* khora_engine_gpu(const khora_engine* engine) {
    return engine->gpu;
}

khora_input_queue* khora_engine_input_queue(const khora_engine* engine) {
    return engine->queue;
}

const khora_input* khora_engine_input(const khora_engine* engine) {
    return engine->input;
}

const khora_time* khora_engine_time(const khora_engine* engine) {
    return khora_runtime_context(engine->runtime)->time;
}

khora_vec2 khora_engine_size(const khora_engine* engine) {
    const khora_gpu_info* info = khora_gpu_get_info(engine->gpu);
    return (khora_vec2){(float)info->width, (float)info->height};
}

const char* khora_engine_adapter(const khora_engine* engine) {
    return khora_gpu_get_info(engine->gpu)->adapter;
}

void khora_engine_set_environment(khora_engine* engine, khora_environment* environment) {
    khora_render_settings* settings = khora_edit_render_settings(engine->runtime);
    if (settings != nullptr) {
        settings->environment = environment;
    }
    if (engine->environment != environment) {
        khora_environment_destroy(engine->environment);
    }
    engine->environment = environment;
}

khora_result khora_engine_set_sky(khora_engine* engine, const khora_sky* sky, khora_error* error) {
    khora_error cause;
    khora_environment_desc making = {khora_engine_pool(engine), engine->allocator};
    khora_environment* environment = khora_environment_from_sky(sky, &making, &cause);
    if (environment == nullptr) {
        return khora_fail(error, cause.code, "%s", cause.message);
    }
    khora_engine_set_environment(engine, environment);
    return KHORA_OK;
}

void khora_engine_resize(khora_engine* engine, int width, int height) {
    if (engine->window != nullptr) {
        khora_window_resize(engine->window, width, height);
    } else {
        khora_gpu_resize(engine->gpu, width, height);
        engine->picture_is_in_memory = false;
    }
}

void khora_engine_set_fullscreen(khora_engine* engine, bool fullscreen) {
    if (engine->window != nullptr) {
        khora_window_set_fullscreen(engine->window, fullscreen);
    }
}

void khora_engine_capture_pointer(khora_engine* engine, bool captured) {
    engine->wants_pointer = captured;
}
