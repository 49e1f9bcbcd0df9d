// Extraction: bringing the GPU's copy up to date, and describing the camera and the lights.
#include "draw/drawing.h"

enum { LIGHTS_WORTH_A_THREAD = 1000 };

static void extract_camera(khora_drawing* drawing) {
    const khora_gpu_info* gpu = khora_gpu_get_info(drawing->gpu);
    khora_entity entity = khora_active_camera(drawing->world);
    const khora_camera* camera = khora_camera_get(drawing->world, entity);
    const khora_world_transform* transform = khora_world_transform_get(drawing->world, entity);
    khora_mat4 pose = transform ? transform->matrix : khora_mat4_identity();
    khora_scene* scene = &drawing->scene;
    scene->camera = khora_camera_resolve(camera ? *camera : (khora_camera){});
    scene->view.eye = khora_mat4_position(pose);
    pose.columns[3] = khora_vec4_make(0, 0, 0, 1);
    scene->view.rotation = khora_camera_view(pose);
    float aspect = gpu->height > 0 ? (float)gpu->width / (float)gpu->height : 1;
    scene->view.projection = khora_camera_projection(scene->camera, aspect);
    scene->view.height = gpu->height;
}

static void add_light(khora_drawing* drawing, khora_entity entity, khora_light light, const khora_mat4* pose) {
    khora_scene* scene = &drawing->scene;
    khora_scene_light* added = &drawing->lights[scene->light_count];
    added->light = khora_light_resolve(light);
    added->entity = entity;
    added->position = khora_mat4_position(*pose);
    added->direction = light.kind == KHORA_LIGHT_POINT ? khora_vec3_make(0, 0, -1) : khora_mat4_forward(*pose);
    if (light.intensity > 0 && isfinite(added->position.x + added->position.y + added->position.z)) {
        added->shadow_index = added->light.shadows == KHORA_SHADOWS_ON ? scene->shadow_count++ : -1;
        scene->light_count++;
    }
}

static bool extract_lights(khora_drawing* drawing) {
    const khora_mat4 origin = khora_mat4_identity();
    khora_scene* scene = &drawing->scene;
    scene->light_count = 0;
    scene->shadow_count = 0;
    for (khora_chunk chunk = khora_light_each(drawing->world); khora_chunk_next(&chunk);) {
        if (!KHORA_RESERVE(&drawing->allocator, drawing->lights, drawing->light_capacity,
                           (size_t)scene->light_count + chunk.count)) {
            return false;
        }
        const khora_light* lights = khora_light_column(&chunk);
        const khora_world_transform* poses = khora_world_transform_column(&chunk);
        for (size_t i = 0; i < chunk.count; i++) {
            add_light(drawing, chunk.entities[i], lights[i], poses ? &poses[i].matrix : &origin);
        }
    }
    scene->lights = drawing->lights;
    return true;
}

static khora_result update_objects(khora_drawing* drawing, const khora_engine_context* context) {
    khora_result result = khora_update_mirror(&drawing->mirror, context->error);
    if (result == KHORA_OK) {
        result = khora_follow_world(drawing, context->error);
    }
    if (result == KHORA_OK) {
        result = khora_place_objects(drawing, context);
    }
    if (result == KHORA_OK) {
        result = khora_resolve_kinds(drawing, context->error);
    }
    khora_tend_detail(&drawing->mirror, context->pool, !drawing->streaming);
    return result;
}

typedef struct extraction {
    khora_drawing* drawing;
    const khora_engine_context* context;
    khora_result objects;
    bool lights;
} extraction;

static void extract_part(void* state, size_t begin, size_t end) {
    extraction* work = state;
    if (begin == 0) {
        work->objects = update_objects(work->drawing, work->context);
    }
    if (end == 2) {
        work->lights = extract_lights(work->drawing);
    }
}

const khora_scene* khora_extract_scene(khora_engine_context* context) {
    const khora_scene* extracted = khora_scene_get(context->bus);
    if (extracted) {
        return extracted;
    }
    const khora_drawing_service* service = khora_drawing_service_get(context->services);
    if (!service) {
        khora_fail(context->error, KHORA_ERROR_MISSING_SERVICE, "there is no drawing: call khora_drawing_create");
        return nullptr;
    }
    khora_drawing* drawing = service->drawing;
    extraction work = {.drawing = drawing, .context = context};
    khora_parallel_for(context->pool, 2, drawing->scene.light_count < LIGHTS_WORTH_A_THREAD ? 2 : 1, extract_part,
                       &work);
    if (work.objects != KHORA_OK) {
        return nullptr;
    }
    khora_scene* scene = &drawing->scene;
    extract_camera(drawing);
    scene->object_count = drawing->objects.live_count;
    scene->changes = drawing->changes;
    scene->change_count = drawing->change_count;
    scene->serial++;
    extracted = work.lights ? khora_scene_put(context->bus, scene) : nullptr;
    if (!extracted) {
        drawing_out_of_memory(context->error);
        return nullptr;
    }
    drawing->change_count = 0;
    return extracted;
}
