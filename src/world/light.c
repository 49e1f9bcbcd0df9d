#include <khora/scene.h>

khora_light khora_light_resolve(khora_light light) {
    if (light.color.x == 0 && light.color.y == 0 && light.color.z == 0) {
        light.color = (khora_vec3){1, 1, 1};
    }
    if (light.outer_cone == 0) {
        light.outer_cone = KHORA_PI / 4;
    }
    if (light.shadows == KHORA_SHADOWS_DEFAULT) {
        light.shadows = light.kind == KHORA_LIGHT_DIRECTIONAL ? KHORA_SHADOWS_ON : KHORA_SHADOWS_OFF;
    }
    return light;
}
