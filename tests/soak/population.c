// Actions that fill and empty the world and the asset store. Nothing is tidied in order: an asset may go while it is
// drawn or heard, and a parent before its children.
#include "files.h"

static khora_assets* assets_of(const soak* run) {
    return khora_engine_assets(run->engine);
}

static khora_asset any_asset(soak* run, khora_asset_kind kind) {
    khora_asset asset = SOAK_ANY(run, run->assets[kind]);
    return khora_asset_is_valid(assets_of(run), asset) ? asset : (khora_asset){};
}

static void keep_asset(soak* run, khora_asset_kind kind, khora_asset asset) {
    khora_asset* place = &SOAK_ANY(run, run->assets[kind]);
    khora_asset_release(assets_of(run), *place);
    *place = asset;
}

static void keep_entity(soak* run, khora_entity entity) {
    khora_entity* place = &SOAK_ANY(run, run->entities);
    khora_entity_destroy(khora_engine_world(run->engine), *place);
    *place = entity;
}

static khora_vec3 anywhere(soak* run) {
    return (khora_vec3){soak_between(run, -4, 4), soak_between(run, 0.5f, 4), soak_between(run, -4, 4)};
}

static void make_image(soak* run) {
    enum { LARGEST = 48 };
    uint8_t pixels[LARGEST * LARGEST * 4];
    for (size_t i = 0; i < sizeof pixels; i++) {
        pixels[i] = (uint8_t)(i * 37);
    }
    khora_image image = {nullptr, 1 + soak_below(run, LARGEST), 1 + soak_below(run, LARGEST), pixels};
    khora_image_update(assets_of(run), any_asset(run, KHORA_ASSET_IMAGE), &image, nullptr);
    keep_asset(run, KHORA_ASSET_IMAGE, khora_image_create(assets_of(run), &image, nullptr));
}

static void make_material(soak* run) {
    khora_material material = {
        .color = {soak_between(run, 0, 1), soak_between(run, 0, 1), 0.5f, 0.8f},
        .metallic = soak_between(run, 0, 1),
        .alpha_mode = (khora_alpha_mode)(soak_one_in(run, 2) ? soak_below(run, 3) : 0),
        .transmission = soak_one_in(run, 6) ? 1 : 0,
        .textures[KHORA_TEXTURE_COLOR].image = any_asset(run, KHORA_ASSET_IMAGE),
    };
    khora_material_update(assets_of(run), any_asset(run, KHORA_ASSET_MATERIAL), &material, nullptr);
    keep_asset(run, KHORA_ASSET_MATERIAL, khora_material_create(assets_of(run), &material, nullptr));
}

static void make_mesh(soak* run) {
    khora_shape shape = {(khora_shape_kind)soak_below(run, KHORA_SHAPE_TORUS + 1), .segments = 4 + soak_below(run, 20),
                         .material = any_asset(run, KHORA_ASSET_MATERIAL)};
    keep_asset(run, KHORA_ASSET_MESH, khora_mesh_from_shape(assets_of(run), &shape, nullptr));
}

static void load_sound(soak* run) {
    khora_sound_loading loading = soak_one_in(run, 2) ? KHORA_SOUND_STREAMED : KHORA_SOUND_DECODED;
    khora_error error;
    khora_asset sound = khora_sound_load(assets_of(run), soak_path_of(run, "saw.wav").text, loading, &error);
    soak_require(sound.generation != 0, "%s", error.message);
    keep_asset(run, KHORA_ASSET_SOUND, sound);
}

static void spawn(soak* run, khora_asset model) {
    khora_spawn_desc desc = {model, {anywhere(run)}};
    khora_entity root = khora_spawn_model(khora_engine_world(run->engine), assets_of(run), &desc, nullptr);
    khora_play_all_clips(khora_engine_animation(run->engine), root, nullptr);
    keep_entity(run, root);
}

static void load_model(soak* run) {
    soak_path generated = soak_path_of(run, "model-%d.gltf", soak_below(run, SOAK_GENERATED_MODELS));
    const char* path = generated.text;
    if (run->samples.gl_pathc > 0 && soak_one_in(run, 2)) {
        path = run->samples.gl_pathv[soak_below(run, (int)run->samples.gl_pathc)];
    }
    khora_error error;
    khora_asset model = soak_one_in(run, 3)
                            ? khora_model_load(assets_of(run), path, khora_engine_pool(run->engine), &error)
                            : khora_model_request(assets_of(run), path, &error);
    soak_require(model.generation != 0, "%s", error.message);
    spawn(run, model);
    keep_asset(run, KHORA_ASSET_MODEL, model);
}

static void load_broken_model(soak* run) {
    khora_asset model = khora_model_request(assets_of(run), soak_path_of(run, "injected.gltf").text, nullptr);
    spawn(run, model);
    keep_asset(run, KHORA_ASSET_MODEL, model);
}

static void rewrite_model(soak* run) {
    int number = soak_below(run, SOAK_GENERATED_MODELS);
    soak_write_model(run, number, soak_below(run, 8));
}

static void spawn_model(soak* run) {
    spawn(run, any_asset(run, KHORA_ASSET_MODEL));
}

static void cancel_load(soak* run) {
    khora_model_cancel(assets_of(run), any_asset(run, KHORA_ASSET_MODEL));
}

static void release_asset(soak* run) {
    keep_asset(run, (khora_asset_kind)soak_below(run, KHORA_ASSET_KIND_COUNT), (khora_asset){});
}

static void add_body(soak* run) {
    khora_collider collider = {(khora_collider_kind)soak_below(run, KHORA_COLLIDER_CYLINDER + 1), .size = {1, 1, 1},
                               .radius = 0.5f, .height = 1};
    khora_body body = {(khora_body_kind)soak_below(run, KHORA_BODY_COSMETIC + 1), .reports_contacts = true};
    khora_object object = {anywhere(run), .renderable.mesh = any_asset(run, KHORA_ASSET_MESH)};
    if (soak_one_in(run, 8)) {
        object.character = &(khora_character){};
        keep_entity(run, khora_add_object(run->engine, &object, nullptr));
        return;
    }
    object.collider = &collider;
    object.body = &body;
    keep_entity(run, khora_add_object(run->engine, &object, nullptr));
}

// A light, a sound or a shape, which rides on another entity if that is still there.
static void add_rider(soak* run) {
    khora_light light = {(khora_light_kind)soak_below(run, 3), .intensity = 3, .range = 8,
                         .shadows = (khora_light_shadows)soak_below(run, 3)};
    khora_audio_source source = {any_asset(run, KHORA_ASSET_SOUND), .loop = true};
    khora_entity parent = SOAK_ANY(run, run->entities);
    int kind = soak_below(run, 3);
    khora_object object = {
        anywhere(run),
        .parent = khora_entity_is_alive(khora_engine_world(run->engine), parent) ? parent : (khora_entity){},
        .name = "rider",
        .light = kind == 0 ? &light : nullptr,
        .sound = kind == 1 && source.sound.generation != 0 ? &source : nullptr,
        .renderable.mesh = any_asset(run, KHORA_ASSET_MESH),
    };
    keep_entity(run, khora_add_object(run->engine, &object, nullptr));
}

static void destroy_entity(soak* run) {
    keep_entity(run, (khora_entity){});
}

static void explode(soak* run) {
    khora_explode(khora_engine_physics(run->engine), anywhere(run), 4, 5, nullptr);
}

static void start_voice(soak* run) {
    khora_audio* audio = khora_engine_audio(run->engine);
    khora_audio_source source = {any_asset(run, KHORA_ASSET_SOUND), .pitch = soak_between(run, 0.5f, 2),
                                 .loop = soak_one_in(run, 2)};
    khora_voice* voice = &SOAK_ANY(run, run->voices);
    khora_voice_stop(audio, *voice, 0);
    *voice = khora_voice_start(audio, &source, &(khora_audio_pose){anywhere(run)}, nullptr);
}

const soak_action soak_population_actions[] = {
    {"make an image", 20, make_image},
    {"make a material", 20, make_material},
    {"make a mesh", 40, make_mesh},
    {"load a sound", 20, load_sound},
    {"load a model", 20, load_model},
    {"load a broken model", 3, load_broken_model},
    {"rewrite a model", 5, rewrite_model},
    {"spawn a model", 20, spawn_model},
    {"cancel a load", 5, cancel_load},
    {"release an asset", 30, release_asset},
    {"add a body", 80, add_body},
    {"add a rider", 50, add_rider},
    {"destroy an entity", 40, destroy_entity},
    {"explode", 10, explode},
    {"start a voice", 40, start_voice},
    {},
};

void soak_clear_population(soak* run) {
    for (int i = 0; i < SOAK_ENTITIES; i++) {
        khora_entity_destroy(khora_engine_world(run->engine), run->entities[i]);
    }
    for (int i = 0; i < SOAK_VOICES; i++) {
        khora_voice_stop(khora_engine_audio(run->engine), run->voices[i], 0);
    }
    for (int kind = 0; kind < KHORA_ASSET_KIND_COUNT; kind++) {
        for (int i = 0; i < SOAK_ASSETS; i++) {
            khora_asset_release(assets_of(run), run->assets[kind][i]);
            run->assets[kind][i] = (khora_asset){};
        }
    }
}
