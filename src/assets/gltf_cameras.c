// Cameras, and the lights of KHR_lights_punctual.
#include "assets/gltf_reader.h"

static khora_camera read_camera(khora_gltf* gltf, khora_json json) {
    static const char* const types[] = {"perspective", "orthographic", nullptr};
    khora_camera camera = {.projection = (khora_projection)khora_gltf_choice(gltf, json, "type", types, -1)};
    khora_json lens = khora_gltf_object(gltf, json, types[camera.projection]);
    camera.vertical_fov = khora_gltf_number(gltf, lens, "yfov", 0);
    camera.half_height = fabsf(khora_gltf_number(gltf, lens, "ymag", 0));
    camera.near_plane = khora_gltf_number(gltf, lens, "znear", 0);
    camera.far_plane = khora_gltf_number(gltf, lens, "zfar", 0);

    // A camera that cannot be looked through is no reason to refuse the scene.
    khora_camera resolved = khora_camera_resolve(camera);
    if (resolved.vertical_fov < 0 || resolved.vertical_fov >= KHORA_PI || resolved.far_plane <= resolved.near_plane ||
        (camera.projection == KHORA_PERSPECTIVE && resolved.near_plane < 0)) {
        khora_gltf_warn(gltf, "its field of view or depth range is impossible, so the defaults are used");
        return (khora_camera){.projection = camera.projection, .half_height = camera.half_height};
    }
    return camera;
}

static khora_light read_light(khora_gltf* gltf, khora_json json) {
    static const char* const types[] = {"point", "spot", "directional", nullptr};
    khora_light light = {.kind = (khora_light_kind)khora_gltf_choice(gltf, json, "type", types, -1)};
    khora_vec3 color = {1, 1, 1};
    khora_gltf_numbers(gltf, json, "color", &color, 3);
    light.color = khora_vec3_max(color, (khora_vec3){});
    light.range = khora_max(khora_gltf_number(gltf, json, "range", 0), 0);

    // A light's colour of zero would be taken for the default, white.
    bool black = light.color.x == 0 && light.color.y == 0 && light.color.z == 0;
    light.intensity = black ? 0 : khora_max(khora_gltf_number(gltf, json, "intensity", 1), 0);

    if (light.kind == KHORA_LIGHT_SPOT) {
        khora_json spot = khora_gltf_object(gltf, json, "spot");
        float outer = khora_gltf_number(gltf, spot, "outerConeAngle", KHORA_PI / 4);
        light.outer_cone = khora_clamp(outer, 1e-4f, KHORA_PI / 2);
        light.inner_cone = khora_clamp(khora_gltf_number(gltf, spot, "innerConeAngle", 0), 0, light.outer_cone);
    }
    return light;
}

void khora_gltf_read_cameras_and_lights(khora_gltf* gltf) {
    khora_gltf_list list = khora_gltf_objects(gltf, gltf->root, "cameras");
    khora_camera* cameras = khora_gltf_kept(gltf, list.count, sizeof *cameras);
    for (int i = 0; khora_gltf_at(gltf, "cameras", i, list.count); i++) {
        cameras[i] = read_camera(gltf, list.items[i]);
    }
    gltf->model->cameras = cameras;
    gltf->model->camera_count = list.count;

    list = khora_gltf_objects(gltf, khora_gltf_extension(gltf, gltf->root, "KHR_lights_punctual"), "lights");
    khora_light* lights = khora_gltf_kept(gltf, list.count, sizeof *lights);
    for (int i = 0; khora_gltf_at(gltf, "lights", i, list.count); i++) {
        lights[i] = read_light(gltf, list.items[i]);
    }
    gltf->model->lights = lights;
    gltf->model->light_count = list.count;
}
