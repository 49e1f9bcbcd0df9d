// What the player sees and hears: the sky, the figure, the camera, the HUD and the sounds. The rules read none of it.
#include "game.h"

constexpr khora_rgba gold = 0xFFD84DFF;

// Half a second of two tones, which die away at that rate. With no decay it loops without a click.
static khora_asset synthesise(game* g, float hertz, float overtone, float decay) {
    float samples[12000];
    for (int i = 0; i < KHORA_COUNT(samples); i++) {
        float t = (float)i / 24000;
        samples[i] = expf(-decay * t) * (sinf(2 * KHORA_PI * hertz * t) / 2 + sinf(2 * KHORA_PI * overtone * t) / 4);
    }
    khora_sound sound = {.sample_rate = 24000, .frames = KHORA_COUNT(samples), .samples = samples};
    return khora_sound_create(khora_engine_assets(g->engine), &sound, &g->error);
}

void play(game* g, khora_asset sound, khora_vec3 position, float pitch, float decibels) {
    khora_audio_source source = {sound, decibels, pitch, .near_distance = 8, .no_doppler = true};
    khora_voice_start(khora_engine_audio(g->engine), &source, &(khora_audio_pose){position}, nullptr);
}

static void follow_player(game* g, const game_round* round, float ease, float time) {
    // Unlike `position_of`, this lies between the last two steps, and so moves smoothly at any frame rate.
    khora_vec3 head = above(khora_mat4_position(khora_world_transform_get(g->world, round->player)->matrix), 0.6f);
    g->shake *= 1 - ease;
    float stretch = 1 + 0.02f * fabsf(khora_body_motion(g->physics, round->player).velocity.y) - 0.5f * g->shake;
    khora_vec3 facing = khora_vec3_add(round->velocity, turned(round->heading, (khora_vec3){0, 0, 0.1f}));
    khora_transform* figure = khora_transform_edit(g->world, g->figure);
    figure->position = above(head, 0.04f * khora_vec3_length(facing) * fabsf(sinf(9 * time)) - 0.1f);
    figure->rotation = khora_quat_slerp(figure->rotation, khora_quat_look(facing, (khora_vec3){0, 1, 0}), ease);
    figure->scale = (khora_vec3){1 / stretch, stretch, 1 / stretch};
    khora_transform_edit(g->world, g->glow)->position =
        khora_vec3_add(head, turned(round->heading, (khora_vec3){0, 2, 1}));
    khora_light_edit(g->world, g->glow)->intensity = 8 + 1.5f * (float)round->freed + 90 * g->shake;

    khora_vec3 eye = khora_vec3_add(head, turned(round->heading, (khora_vec3){0, 3.6f, 8}));
    khora_hit wall = khora_cast_ray(g->physics, head, eye, &(khora_cast_filter){.ignores = LOOSE_LAYER});
    eye = khora_vec3_lerp(position_of(g, g->camera), wall.found ? khora_vec3_lerp(head, wall.point, 0.8f) : eye, ease);
    *khora_transform_edit(g->world, g->camera) =
        khora_transform_look_at(eye, above(head, 1.5f + 0.3f * g->shake * sinf(45 * time)));
}

static void draw_disc(khora_ui* ui, float x, float y, float radius, khora_rgba color) {
    khora_ui_fill(ui, (khora_rect){x - radius, y - radius, 2 * radius, 2 * radius}, radius, color);
}

// The lanterns as seen from above, with the view pointing up. Far ones stay on the rim.
static void draw_radar(game* g, khora_ui* ui, float x, float y) {
    draw_disc(ui, x, y, 80, 0x00000070);
    draw_disc(ui, x, y, 4, 0xFFFFFFFF);
    for (int i = 0; i < LANTERNS; i++) {
        if (khora_entity_is_alive(g->world, g->round.lanterns[i])) {
            khora_vec3 way = khora_vec3_subtract(position_of(g, g->round.lanterns[i]), position_of(g, g->round.player));
            way = khora_vec3_scale(turned(-g->round.heading, way), 72 / khora_max(hypotf(way.x, way.z), 24));
            draw_disc(ui, x + way.x, y + way.z, 5, gold);
        }
    }
}

static void draw_hud(game* g, const game_round* round) {
    khora_ui* ui = khora_engine_ui(g->engine);
    khora_ui_set_scale(ui, khora_engine_size(g->engine).y / 720);
    khora_rect screen = khora_ui_screen(ui, 24);
    for (int i = 0; i < LANTERNS; i++) {
        draw_disc(ui, 34 + 28 * (float)i, 40, 10, i < round->freed ? gold : 0x00000070);
    }
    draw_radar(g, ui, 104, 150);
    khora_ui_text(ui, screen, &(khora_text_style){30, .anchor = KHORA_TOP_RIGHT, .shadow = true}, "%.1f",
                  round->seconds);
    khora_text_style hint = {20, .anchor = KHORA_BOTTOM, .shadow = true, .wrap = true};
    if (round->freed == 0) {
        khora_ui_text(ui, screen, &hint,
                      "Topple the towers, and catch the lanterns\n"
                      "Run: W A S D, left mouse button or stick  ·  Jump, and again to slam: Space, right button or A");
    } else if (round->freed == LANTERNS) {
        khora_text_style title = {56, gold, KHORA_TOP, .bold = true, .shadow = true};
        khora_ui_text(ui, khora_ui_screen(ui, 90), &title, "All free in %.1f seconds!", round->seconds);
        khora_ui_text(ui, screen, &hint, "Best: %.1f  ·  Again: R, middle button or Start", g->best_seconds);
    }
}

static khora_result show(void* state, khora_engine_context* context) {
    game* g = state;
    follow_player(g, &g->round, 1 - expf(-9 * (float)context->time->delta), (float)context->time->elapsed);
    draw_hud(g, &g->round);
    khora_contacts hits = khora_frame_contacts(g->physics);
    for (int i = 0; i < hits.count; i++) {
        if (hits.items[i].speed > 2) {
            play(g, g->knock, hits.items[i].point, 0.8f + 0.1f * (float)(i % 5), -8 - 30 / hits.items[i].speed);
        }
    }
    return KHORA_OK;
}

void prepare_show(game* g) {
    khora_sky sky = {.zenith = {0.02f, 0.05f, 0.2f},
                     .horizon = {0.42f, 0.15f, 0.17f},
                     .ground = {0.1f, 0.07f, 0.2f},
                     .sun_direction = {-0.7f, 0.25f, -0.6f},
                     .sun_glow = {1.6f, 0.7f, 0.2f},
                     .sun_disc = {20, 11, 4},
                     .sun_radius = 0.03f,
                     .cloud_cover = 0.4f,
                     .cloud_color = {0.25f, 0.1f, 0.2f},
                     .stars = 1.5f};
    khora_engine_set_sky(g->engine, &sky, &g->error);
    khora_add_light(g->engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, {1, 0.6f, 0.35f}, 1.5f}, sky.sun_direction);
    khora_edit_render_settings(khora_engine_runtime(g->engine))->bloom = 0.14f;
    g->hum = synthesise(g, 240, 482, 0);
    g->chime = synthesise(g, 523, 1569, 11);
    g->knock = synthesise(g, 170, 410, 35);
    g->camera = khora_add_camera(g->engine, (khora_vec3){0, 30, 40}, (khora_vec3){});
    khora_light swarm_light = {.color = {1, 0.85f, 0.5f}, .range = 9};
    g->glow = khora_add_object(g->engine, &(khora_object){.name = "Glow", .light = &swarm_light}, &g->error);
    khora_renderable fur = {g->ball, g->materials[FUR]};
    g->figure = khora_add_object(g->engine, &(khora_object){.name = "Rabbit", .renderable = fur}, &g->error);
    for (int side = -1; side <= 1; side += 2) {
        khora_object part = {
            {0.2f * (float)side, 0.7f, 0}, .scale = {0.24f, 0.8f, 0.14f}, g->figure, .renderable = fur};
        khora_add_object(g->engine, &part, &g->error); // An ear, then an eye.
        part = (khora_object){{part.position.x, 0.15f, -0.41f}, .scale = {0.12f, 0.2f, 0.12f}, g->figure};
        part.renderable = (khora_renderable){g->ball, g->materials[EYES]};
        khora_add_object(g->engine, &part, &g->error);
    }
    khora_add_hook(khora_engine_runtime(g->engine), &(khora_hook){KHORA_HOOK_BEFORE_EXTRACT, 0, show, g}, &g->error);
}
