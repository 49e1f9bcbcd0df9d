// The demo's colours and materials.
#include "festival.h"

khora_vec3 khora_demo_hue(int hue) {
    static const khora_vec3 hues[HUE_COUNT] = {
        {1, 0.42f, 0.08f}, {1, 0.12f, 0.04f}, {1, 0.12f, 0.38f}, {0.55f, 0.12f, 1},
        {0.1f, 0.28f, 1},  {0.04f, 0.75f, 1}, {0.08f, 1, 0.45f}, {1, 0.72f, 0.14f},
    };
    return hues[hue % HUE_COUNT];
}

void khora_demo_mix_palette(khora_demo* demo) {
    static const khora_material finishes[FINISH_COUNT] = {
        // The paving is wet, so that every light leaves a streak on it.
        [FINISH_SLATE] = {.color = {0.17f, 0.18f, 0.2f}, .roughness = 0.3f},
        [FINISH_GRANITE] = {.color = {0.24f, 0.23f, 0.23f}, .roughness = 0.4f},
        [FINISH_BASALT] = {.color = {0.12f, 0.125f, 0.14f}, .roughness = 0.24f},
        [FINISH_STONE] = {.color = {0.38f, 0.37f, 0.36f}, .roughness = 0.8f},
        [FINISH_EARTH] = {.color = {0.04f, 0.07f, 0.05f}, .roughness = 1},
        [FINISH_MOUNTAIN] = {.color = {0.06f, 0.08f, 0.12f}, .roughness = 1, .emissive = {0.006f, 0.009f, 0.026f}},
        [FINISH_WATER] = {.color = {0.03f, 0.05f, 0.08f, 0.55f}, .roughness = 0.22f, .alpha_mode = KHORA_ALPHA_BLEND},
        [FINISH_LACQUER] = {.color = {0.62f, 0.09f, 0.05f}, .roughness = 0.38f},
        [FINISH_TIMBER] = {.color = {0.11f, 0.065f, 0.045f}, .roughness = 0.7f},
        [FINISH_PLASTER] = {.color = {0.7f, 0.66f, 0.6f}, .roughness = 0.9f},
        [FINISH_TILE] = {.color = {0.13f, 0.19f, 0.24f}, .roughness = 0.42f},
        [FINISH_GOLD] = {.color = {1, 0.72f, 0.28f},
                         .metallic = 1,
                         .roughness = 0.4f,
                         .emissive = {0.3f, 0.15f, 0.03f}},
        [FINISH_WINDOW] = {.color = {0.1f, 0.08f, 0.05f}, .emissive = {1, 0.43f, 0.1f}, .emissive_strength = 1.35f},
        [FINISH_BLOSSOM] = {.color = {0.85f, 0.5f, 0.62f}, .roughness = 1, .emissive = {0.05f, 0.012f, 0.035f}},
        [FINISH_NEEDLES] = {.color = {0.05f, 0.16f, 0.13f}, .roughness = 1},
    };
    for (int i = 0; i < FINISH_COUNT; i++) {
        demo->finishes[i] = khora_material_create(demo->assets, &finishes[i], &demo->error);
    }
    for (int i = 0; i < HUE_COUNT; i++) {
        khora_material glowing = {.color = khora_vec4_from(khora_vec3_scale(khora_demo_hue(i), 7), 1), .unlit = true};
        demo->hues[i] = khora_material_create(demo->assets, &glowing, &demo->error);
    }
}
