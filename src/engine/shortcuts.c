// Short ways to fill the world.
#include "engine/engine_state.h"

khora_entity khora_add_object(khora_engine* engine, const khora_object* object, khora_error* error) {
    const khora_transform transform = {object->position, object->rotation, object->scale};
    khora_component_value values[] = {
        khora_transform_value(&transform),
        khora_renderable_value(object->renderable.mesh.generation != 0 ? &object->renderable : nullptr),
        khora_collider_value(object->collider),
        khora_body_value(object->body),
        khora_character_value(object->character),
        khora_light_value(object->light),
        khora_audio_source_value(object->sound),
    };
    int count = 0;
    for (int i = 0; i < KHORA_COUNT(values); i++) {
        if (values[i].data != nullptr) {
            values[count++] = values[i];
        }
    }
    khora_world* world = engine->world;
    khora_entity entity = khora_entity_create(world, values, count, error);
    if (entity.generation == 0 ||
        (object->parent.generation != 0 && khora_set_parent(world, entity, object->parent, error) != KHORA_OK) ||
        (object->name != nullptr && khora_set_name(world, entity, object->name, error) != KHORA_OK)) {
        khora_entity_destroy(world, entity);
        return (khora_entity){};
    }
    return entity;
}

static khora_entity reported(const khora_engine* engine, khora_entity entity, const khora_error* error) {
    if (entity.generation == 0) {
        khora_log(&engine->logger, KHORA_LOG_ERROR, "%s", error->message);
    }
    return entity;
}

static khora_entity add(khora_engine* engine, khora_transform transform, khora_component_value component) {
    khora_error error;
    const khora_component_value values[] = {khora_transform_value(&transform), component};
    return reported(engine, khora_entity_create(engine->world, values, KHORA_COUNT(values), &error), &error);
}

khora_entity khora_add_camera(khora_engine* engine, khora_vec3 eye, khora_vec3 target) {
    khora_entity camera = add(engine, khora_transform_look_at(eye, target), khora_camera_value(&(khora_camera){}));
    if (camera.generation != 0) {
        khora_set_active_camera(engine->world, camera);
    }
    return camera;
}

khora_entity khora_add_light(khora_engine* engine, const khora_light* light, khora_vec3 position) {
    return add(engine, khora_transform_look_at(position, (khora_vec3){}), khora_light_value(light));
}

khora_entity khora_add_shape(khora_engine* engine, const khora_shape* shape, const khora_material* material,
                             khora_vec3 position) {
    khora_error error;
    khora_shape dressed = *shape;
    if (material != nullptr) {
        dressed.material = khora_material_create(engine->assets, material, &error);
        if (dressed.material.generation == 0) {
            return reported(engine, (khora_entity){}, &error);
        }
    }
    khora_renderable renderable = {.mesh = khora_mesh_from_shape(engine->assets, &dressed, &error)};
    if (material != nullptr) {
        khora_asset_release(engine->assets, dressed.material);
    }
    if (renderable.mesh.generation == 0) {
        return reported(engine, (khora_entity){}, &error);
    }
    khora_entity entity = add(engine, (khora_transform){.position = position}, khora_renderable_value(&renderable));
    if (entity.generation == 0) {
        khora_asset_release(engine->assets, renderable.mesh);
    }
    return entity;
}

khora_entity khora_add_model(khora_engine* engine, const char* path, khora_vec3 position) {
    khora_error error;
    khora_spawn_desc spawn = {.model = khora_model_load(engine->assets, path, khora_engine_pool(engine), &error),
                              .transform.position = position};
    khora_entity root = {};
    if (spawn.model.generation != 0) {
        root = khora_spawn_model(engine->world, engine->assets, &spawn, &error);
    }
    if (root.generation == 0) {
        khora_asset_release(engine->assets, spawn.model);
    }
    return reported(engine, root, &error);
}
