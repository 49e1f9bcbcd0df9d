// The island, and the towers on it. A glTF file may take the place of its trees.
#include "game.h"

#include <string.h>

constexpr float reach = 19; // Towers stand within this many metres of the middle, each way.
static const khora_collider cube = {.size = {1, 1, 1}};

// One speckled tile with a dark rim, which each material tints.
static void make_materials(game* g, khora_assets* assets, khora_random* random) {
    uint8_t pixels[16 * 16][4];
    for (int i = 0; i < 16 * 16; i++) {
        bool rim = (i + 1) % 16 < 2 || (i / 16 + 1) % 16 < 2;
        memset(pixels[i], (rim ? 185 : 220) + khora_random_below(random, 30), 4);
    }
    khora_asset image = khora_image_create(assets, &(khora_image){"tile", 16, 16, (uint8_t*)pixels}, &g->error);
    khora_texture tile = {image, .sampler.magnify = KHORA_FILTER_NEAREST};
    const khora_material materials[MATERIALS] = {
        [LAWN] = {.color = {0.2f, 0.55f, 0.4f}, .textures = {{image, tile.sampler, .scale = {24, 24}}}},
        [STONE] = {.color = {0.5f, 0.48f, 0.55f}, .textures = {tile}},
        [WOOD] = {.color = {0.85f, 0.48f, 0.2f}, .textures = {tile}},
        [LEAVES] = {.color = {0.95f, 0.35f, 0.5f}, .textures = {tile}},
        [FUR] = {.color = {0.8f, 0.85f, 0.9f}},
        [EYES] = {.color = {0.02f, 0.02f, 0.05f}},
        [GLOW] = {.color = {4.5f, 3, 0.2f}, .unlit = true},
    };
    for (int i = 0; i < MATERIALS; i++) {
        g->materials[i] = khora_material_create(assets, &materials[i], &g->error);
    }
}

static void add_block(game* g, int material, khora_vec3 position, float width, float height) {
    khora_object block = {position, .scale = {width, height, width}, .renderable = {g->box, g->materials[material]},
                          .collider = &cube};
    khora_add_object(g->engine, &block, &g->error);
}

static void plant_trees(game* g, khora_random* random) {
    for (int i = 0; i < 28; i++) {
        int side = i / 7;
        khora_vec3 foot = turned(KHORA_PI / 2 * (float)side, (khora_vec3){6.4f * (float)(i % 7) - 22.4f, 0, 22.4f});
        float height = khora_random_between(random, 3, 6);
        add_block(g, STONE, above(foot, height / 2), 0.6f, height);
        add_block(g, LEAVES, above(foot, height), 3.2f, 1.4f);
        add_block(g, LEAVES, above(foot, height + 1.2f), 1.9f, 1);
    }
}

// Whatever its size, the model is scaled to fill the island.
static void add_model(game* g, khora_assets* assets, const char* path) {
    khora_asset model = khora_model_load(assets, path, khora_engine_pool(g->engine), &g->error);
    khora_box bounds = khora_model_bounds(assets, model, 0);
    if (!khora_box_is_empty(bounds)) {
        khora_vec3 half = khora_box_extent(bounds);
        float scale = reach / khora_max(khora_max(half.x, half.z), khora_max(half.y, 1e-6f));
        khora_vec3 shift = khora_vec3_scale(above(khora_box_center(bounds), -half.y), -scale);
        khora_spawn_desc spawn = {model, {above(shift, 0.02f), .scale = {scale, scale, scale}}};
        khora_add_mesh_colliders(g->physics, khora_spawn_model(g->world, assets, &spawn, &g->error), &g->error);
    }
}

// A spot is flat ground under `ceiling`, with room above it. It is reachable: in sight of an earlier one, and as high.
static bool find_spot(game* g, int index, float ceiling, float spacing, khora_random* random) {
    khora_vec3 top = {khora_random_between(random, -reach, reach), ceiling};
    top.z = khora_random_between(random, -reach, reach);
    khora_hit ground = khora_cast_ray(g->physics, top, above(top, -ceiling - 1), nullptr);
    bool fits = ground.normal.y > 0.99f &&
                khora_overlap(g->physics, &(khora_collider){.size = {4, 6, 2}}, khora_quat_identity(),
                              above(ground.point, 3.3f), nullptr, nullptr, 0) == 0;
    bool seen = index == 0;
    for (int i = 0; i < index && fits; i++) {
        fits = khora_vec3_distance(g->spots[i], ground.point) > spacing;
        seen |= fabsf(g->spots[i].y - ground.point.y) < 1.5f &&
                !khora_cast_ray(g->physics, above(g->spots[i], 1), above(ground.point, 1), nullptr).found;
    }
    g->spots[index] = ground.point;
    return fits && seen;
}

void build_level(game* g, const char* model_path) {
    khora_assets* assets = khora_engine_assets(g->engine);
    khora_random random = {7};
    g->box = khora_mesh_from_shape(assets, &(khora_shape){KHORA_SHAPE_BOX}, &g->error);
    g->ball = khora_mesh_from_shape(assets, &(khora_shape){KHORA_SHAPE_SPHERE}, &g->error);
    make_materials(g, assets, &random);
    add_block(g, LAWN, (khora_vec3){0, -1, 0}, 48, 2);
    if (model_path != nullptr) {
        add_model(g, assets, model_path);
    } else {
        plant_trees(g, &random);
    }
    khora_physics_sync(g->physics, &g->error);
    for (int found = 0, tries = 0; found <= LANTERNS && g->error.code == KHORA_OK; tries++) {
        found = tries % 4000 == 0 ? 0 : found; // Start afresh: on the floor and on top of the model, in turn.
        float ceiling = tries % 8000 < 4000 ? 1.5f : 2 * reach + 1;
        found += find_spot(g, found, ceiling, khora_max(9 - (float)(tries % 4000) / 500, 4.5f), &random);
        if (tries == 32000) {
            khora_fail(&g->error, KHORA_ERROR_LIMIT, "%s: there is no room for %d towers", model_path, LANTERNS);
        }
    }
}

// `plan` gives the crates in each row, from the ground up. Returns the lantern.
static khora_entity build_tower(game* g, khora_vec3 foot, const char* plan, int material) {
    khora_body body = {.damping = 0.5f, .layers = LOOSE_LAYER, .starts_asleep = true, .reports_contacts = true};
    khora_object part = {.parent = g->round.root, .collider = &cube, .body = &body};
    part.renderable = (khora_renderable){g->box, g->materials[material]};
    for (; *plan != '\0'; plan++, foot.y++) {
        for (int i = 0, width = *plan - '0'; i < width; i++) {
            part.position = (khora_vec3){foot.x + 0.55f * (float)(2 * i + 1 - width), foot.y + 0.5f, foot.z};
            khora_add_object(g->engine, &part, &g->error);
        }
    }
    part.position = above(foot, 0.5f);
    part.renderable = (khora_renderable){g->ball, g->materials[GLOW], .casts_no_shadow = true};
    part.collider = &(khora_collider){KHORA_COLLIDER_SPHERE, .radius = 0.5f, .restitution = 0.4f};
    part.light = &(khora_light){.color = {1, 0.75f, 0.3f}, .intensity = 45, .range = 10};
    part.sound = &(khora_audio_source){g->hum, -22, foot.y / 4, .loop = true, .near_distance = 4};
    return khora_add_object(g->engine, &part, &g->error);
}

void start_round(game* g) {
    static const char* const plans[] = {"1111", "3221", "22221", "333221"};
    khora_vec3 start = g->spots[LANTERNS];
    khora_entity_destroy(g->world, g->round.root);
    g->round = (game_round){khora_add_object(g->engine, &(khora_object){.name = "Round"}, &g->error),
                            .heading = atan2f(start.x, start.z)};
    for (int i = 0; i < LANTERNS; i++) {
        g->round.lanterns[i] = build_tower(g, g->spots[i], plans[i % 4], i % 3 == 0 ? STONE : WOOD);
    }
    khora_character walker = {.radius = 0.5f, .height = 1.3f, .layers = LOOSE_LAYER};
    g->round.player =
        khora_add_object(g->engine, &(khora_object){start, .parent = g->round.root, .character = &walker}, &g->error);
}
