#include "math/exact.h"
#include "world/storage.h"

void khora_set_active_camera(khora_world* world, khora_entity camera) {
    world->active_camera = camera;
}

khora_entity khora_active_camera(const khora_world* world) {
    if (khora_camera_has(world, world->active_camera)) {
        return world->active_camera;
    }
    khora_entity lowest = {};
    for (khora_chunk chunk = khora_camera_each(world); khora_chunk_next(&chunk);) {
        for (size_t i = 0; i < chunk.count; i++) {
            if (lowest.index == 0 || chunk.entities[i].index < lowest.index) {
                lowest = chunk.entities[i];
            }
        }
    }
    return lowest;
}

khora_camera khora_camera_resolve(khora_camera camera) {
    bool perspective = camera.projection == KHORA_PERSPECTIVE;
    camera.vertical_fov = khora_or_default(camera.vertical_fov, khora_radians(60));
    camera.half_height = khora_or_default(camera.half_height, 1);
    camera.near_plane = khora_or_default(camera.near_plane, perspective ? 0.1f : 0);
    camera.far_plane = khora_or_default(camera.far_plane, perspective ? INFINITY : 1000);
    return camera;
}

khora_mat4 khora_camera_projection(khora_camera camera, float aspect) {
    camera = khora_camera_resolve(camera);
    if (camera.projection == KHORA_PERSPECTIVE) {
        return khora_mat4_perspective(camera.vertical_fov, aspect, camera.far_plane, camera.near_plane);
    }
    float top = camera.half_height;
    return khora_mat4_orthographic(-top * aspect, top * aspect, -top, top, camera.far_plane, camera.near_plane);
}

khora_mat4 khora_camera_view(khora_mat4 world_matrix) {
    khora_vec3 eye = khora_mat4_position(world_matrix);
    khora_quat rotation = khora_quat_look(khora_mat4_forward(world_matrix), khora_vec4_xyz(world_matrix.columns[1]));
    return khora_mat4_inverse(khora_mat4_compose(eye, rotation, (khora_vec3){1, 1, 1}));
}
