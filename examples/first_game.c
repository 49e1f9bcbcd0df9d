// A first game: steer a ball with the keyboard or a gamepad.
#include <khora/khora.h>

int main(void) {
    khora_error error = {0};
    khora_engine* engine = khora_engine_create(&(khora_engine_desc){.title = "First game"}, &error);
    if (engine != NULL) {
        khora_add_camera(engine, (khora_vec3){0, 5, 8}, (khora_vec3){0, 0, 0});
        khora_add_light(engine, &(khora_light){KHORA_LIGHT_DIRECTIONAL, .intensity = 3}, (khora_vec3){4, 6, 1});
        khora_add_shape(engine, &(khora_shape){KHORA_SHAPE_PLANE, .size = {12, 1, 12}}, NULL, (khora_vec3){0, 0, 0});
        khora_entity ball = khora_add_shape(engine, &(khora_shape){.kind = KHORA_SHAPE_SPHERE},
                                            &(khora_material){.color = {0.8f, 0.1f, 0.1f}}, (khora_vec3){0, 0.5f, 0});
        while (khora_engine_next_frame(engine, &error) == KHORA_PENDING) {
            khora_vec2 move = khora_movement(khora_engine_input(engine));
            float distance = 5 * (float)khora_engine_time(engine)->delta;
            khora_vec3* position = &khora_transform_edit(khora_engine_world(engine), ball)->position;
            *position = khora_vec3_add_scaled(*position, (khora_vec3){move.x, 0, -move.y}, distance);
        }
        khora_engine_destroy(engine);
    }
    if (error.code != KHORA_OK) {
        khora_log(NULL, KHORA_LOG_ERROR, "%s", error.message);
    }
    return error.code != KHORA_OK;
}
