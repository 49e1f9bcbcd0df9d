#include "stage.h"

#include <string.h>

static void print_progress(void*, const char*, float progress) {
    fprintf(stderr, "khora: loading, %.0f%%\n", 100 * progress);
}

khora_assets_desc khora_cli_assets_desc() {
    return (khora_assets_desc){.progress.report = print_progress};
}

khora_engine_desc khora_cli_engine_desc(const khora_cli_options* options) {
    bool has_own_sky = options->environment != nullptr && strcmp(options->environment, "sky") != 0;
    return (khora_engine_desc){
        .width = options->size.width,
        .height = options->size.height,
        .headless = options->headless,
        .no_sky = has_own_sky,
        .shader_directory = options->shaders,
        .assets = khora_cli_assets_desc(),
        .audio.record_path = options->audio_out,
        .runtime = {.target_fps = options->target_fps,
                    .threads = options->threads,
                    .gorna.quality = (khora_quality_mode)options->quality},
        .render = {.settings.tone_mapping = (khora_tone_mapping)options->tone_mapping,
                   .fixed_strategy = options->quality != KHORA_QUALITY_AUTO},
    };
}

khora_result khora_cli_apply_pins(khora_engine* engine, const khora_cli_options* options, khora_error* error) {
    const khora_cli_pins* pins = &options->pins;
    khora_result result = KHORA_OK;
    for (int i = 0; i < pins->count && result == KHORA_OK; i++) {
        result = khora_pin(khora_engine_runtime(engine), pins->list[i].agent, pins->list[i].strategy, error);
    }
    return result;
}

static khora_result load_environment(khora_engine* engine, const char* path, khora_pool* pool, khora_error* error) {
    if (path == nullptr || strcmp(path, "sky") == 0 || strcmp(path, "none") == 0) {
        return KHORA_OK;
    }
    khora_environment* environment = khora_environment_load(path, &(khora_environment_desc){.pool = pool}, error);
    khora_engine_set_environment(engine, environment);
    return environment != nullptr ? KHORA_OK : error->code;
}

// The entity that carries the file's camera `wanted`; with -1, the first of them that the scene uses.
static khora_entity find_camera(const khora_world* world, const khora_model* model, int wanted) {
    khora_entity found = {};
    int lowest = model->camera_count;
    for (khora_chunk chunk = khora_camera_each(world); khora_chunk_next(&chunk);) {
        const khora_model_node* nodes = khora_model_node_column(&chunk);
        for (size_t i = 0; nodes != nullptr && i < chunk.count; i++) {
            int index = model->nodes[nodes[i].node].camera;
            if (index < lowest && (wanted < 0 || index == wanted)) {
                found = chunk.entities[i];
                lowest = index;
            }
        }
    }
    return found;
}

// How far behind the centre of the box a camera must stand to see all of its corners.
static float fitting_distance(khora_box bounds, khora_quat rotation, float half_width, float half_height) {
    khora_vec3 extent = khora_box_extent(bounds);
    float distance = 0;
    for (int corner = 0; corner < 8; corner++) {
        khora_vec3 signs = {corner & 1 ? 1.0f : -1.0f, corner & 2 ? 1.0f : -1.0f, corner & 4 ? 1.0f : -1.0f};
        khora_vec3 seen = khora_quat_rotate(khora_quat_inverse(rotation), khora_vec3_multiply(extent, signs));
        distance = khora_max(distance, seen.z + khora_max(fabsf(seen.x) / half_width, fabsf(seen.y) / half_height));
    }
    return distance;
}

// From the front, where glTF's models face, and a little to the side and above, so that depth shows.
static khora_entity frame_bounds(khora_engine* engine, khora_box bounds, khora_error* error) {
    khora_vec2 output = khora_engine_size(engine);
    khora_camera camera = {.vertical_fov = khora_radians(40)};
    float half_height = tanf(camera.vertical_fov / 2) * 0.92f;
    float half_width = half_height * khora_max(output.x, 1) / khora_max(output.y, 1);
    khora_vec3 back = khora_vec3_normalize((khora_vec3){0.35f, 0.3f, 1});
    khora_transform transform = khora_transform_look_at(back, (khora_vec3){});
    float distance = fitting_distance(bounds, transform.rotation, half_width, half_height);
    transform.position = khora_vec3_add_scaled(khora_box_center(bounds), back, distance);
    camera.near_plane = distance / 500;
    const khora_component_value values[] = {khora_transform_value(&transform), khora_camera_value(&camera)};
    return khora_entity_create(khora_engine_world(engine), values, KHORA_COUNT(values), error);
}

// Something to look at even when the scene is empty or a single point.
static khora_box usable_bounds(khora_box bounds) {
    float size = khora_box_is_empty(bounds) ? 0 : khora_vec3_length(khora_box_extent(bounds));
    if (size > 0 && isfinite(size)) {
        return bounds;
    }
    khora_vec3 center = size == 0 && !khora_box_is_empty(bounds) ? bounds.min : (khora_vec3){};
    return (khora_box){khora_vec3_subtract(center, (khora_vec3){1, 1, 1}),
                       khora_vec3_add(center, (khora_vec3){1, 1, 1})};
}

static khora_result choose_view(khora_engine* engine, khora_asset asset, khora_entity root,
                                const khora_cli_options* options, khora_cli_view* view, khora_error* error) {
    khora_world* world = khora_engine_world(engine);
    const khora_model* model = khora_model_get(khora_engine_assets(engine), asset);
    khora_box bounds = usable_bounds(khora_playing_bounds(khora_engine_animation(engine), root));
    view->camera = find_camera(world, model, options->camera - 1);
    if (view->camera.generation == 0 && options->camera > 0) {
        return khora_fail(error, KHORA_ERROR_FAILED, "%s: its scene has no camera %d (the file has %d, counted from 0)",
                          options->file, options->camera - 1, model->camera_count);
    }
    if (view->camera.generation == 0) {
        view->camera = frame_bounds(engine, bounds, error);
    }
    if (view->camera.generation == 0) {
        return error->code;
    }
    khora_set_active_camera(world, view->camera);
    khora_mat4 placed = khora_compute_world_matrix(world, view->camera);
    khora_vec3 to_center = khora_vec3_subtract(khora_box_center(bounds), khora_mat4_position(placed));
    view->size = khora_vec3_length(khora_box_extent(bounds));
    view->distance = khora_max(khora_vec3_dot(to_center, khora_mat4_forward(placed)), view->size / 4);
    return KHORA_OK;
}

khora_result khora_cli_load_scene(khora_engine* engine, const khora_cli_options* options, khora_cli_view* view,
                                  khora_error* error) {
    khora_pool* pool = khora_runtime_context(khora_engine_runtime(engine))->pool;
    khora_assets* assets = khora_engine_assets(engine);
    khora_spawn_desc spawn = {.model = khora_model_load(assets, options->file, pool, error)};
    if (spawn.model.generation == 0) {
        return error->code;
    }
    khora_entity root = khora_spawn_model(khora_engine_world(engine), assets, &spawn, error);
    if (root.generation == 0 || khora_play_all_clips(khora_engine_animation(engine), root, error) != KHORA_OK) {
        return error->code;
    }
    // At full strength the default sky would drown a file's own lights and their shadows.
    if (options->environment == nullptr && khora_model_get(assets, spawn.model)->light_count > 0) {
        khora_render_settings* settings = khora_edit_render_settings(khora_engine_runtime(engine));
        settings->environment_intensity = 0.15f;
        settings->backdrop_intensity = 1;
    }
    // A fault in the file's physics is logged, and costs only that body.
    khora_physics_sync(khora_engine_physics(engine), nullptr);
    khora_show_physics(khora_engine_physics(engine), options->show_physics);
    khora_result result = choose_view(engine, spawn.model, root, options, view, error);
    return result == KHORA_OK ? load_environment(engine, options->environment, pool, error) : result;
}
