// Decides where each map should look, and whether what it holds is still good.
#include "shadow/shadows.h"

static khora_result out_of_memory(khora_error* error) {
    return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for shadow maps");
}

static int tiles_for(const khora_shadows* shadows, khora_shadow_kind kind) {
    if (kind == KHORA_SHADOW_CASCADES) {
        return shadows->cascade_room;
    }
    return kind == KHORA_SHADOW_CUBE ? 6 : 1;
}

static bool has_maps(const khora_scene_light* light) {
    return light->shadow_index >= 0 && light->shadow_index < KHORA_MAX_SHADOW_LIGHTS;
}

static void forget_maps(khora_shadows* shadows, int first, int count) {
    for (int i = first; i < first + count; i++) {
        shadows->maps[i] = (khora_map){.tile = shadows->maps[i].tile};
    }
}

// The atlas only grows, so lights that come and go cost no allocation.
static khora_result reserve_atlas(khora_shadows* shadows, const khora_atlas_layout* layout, khora_error* error) {
    if (layout->width <= shadows->atlas.width && layout->height <= shadows->atlas.height) {
        return KHORA_OK;
    }
    forget_maps(shadows, 0, shadows->map_count);
    khora_gpu_texture_desc desc = {.format = KHORA_DEPTH_FORMAT, .width = layout->width, .height = layout->height};
    return khora_gpu_create_texture(shadows->gpu, &desc, &shadows->atlas, error);
}

// A map that keeps its tile and its light keeps its contents.
static void hand_out_tiles(khora_shadows* shadows, const khora_scene* scene, const khora_atlas_layout* layout) {
    for (int i = 0; i < shadows->map_count; i++) {
        khora_tile tile = khora_atlas_tile(layout, i);
        khora_tile old = shadows->maps[i].tile;
        if (tile.x != old.x || tile.y != old.y || tile.size != old.size) {
            shadows->maps[i] = (khora_map){.tile = tile};
        }
    }
    int next[2] = {0, layout->sun_tiles};
    for (const khora_scene_light* light = scene->lights; light < scene->lights + scene->light_count; light++) {
        if (has_maps(light)) {
            khora_shadow_kind kind = khora_shadow_kind_of(&light->light);
            khora_light_maps owner = {light->entity, kind, next[kind != KHORA_SHADOW_CASCADES], 0};
            khora_light_maps* old = &shadows->lights[light->shadow_index];
            if (light->shadow_index >= shadows->light_count || !khora_entity_equals(old->entity, owner.entity) ||
                old->kind != kind || old->first != owner.first) {
                forget_maps(shadows, owner.first, tiles_for(shadows, kind));
            }
            *old = owner;
            next[kind != KHORA_SHADOW_CASCADES] += tiles_for(shadows, kind);
        }
    }
}

static khora_result lay_out(khora_shadows* shadows, const khora_scene* scene, khora_error* error) {
    int tiles[2] = {0, 0};
    int light_count = 0;
    for (const khora_scene_light* light = scene->lights; light < scene->lights + scene->light_count; light++) {
        if (has_maps(light)) {
            khora_shadow_kind kind = khora_shadow_kind_of(&light->light);
            tiles[kind != KHORA_SHADOW_CASCADES] += tiles_for(shadows, kind);
            light_count++;
        }
    }
    if (!KHORA_RESERVE(shadows->allocator, shadows->lights, shadows->light_capacity, light_count) ||
        !KHORA_RESERVE(shadows->allocator, shadows->maps, shadows->map_capacity, tiles[0] + tiles[1]) ||
        !KHORA_RESERVE(shadows->allocator, shadows->queue, shadows->queue_capacity, 2 * shadows->map_capacity)) {
        return out_of_memory(error);
    }
    khora_atlas_layout layout = khora_lay_out_atlas(tiles[0], tiles[1], shadows->desc.size);
    khora_result result = reserve_atlas(shadows, &layout, error);
    if (result != KHORA_OK) {
        return result;
    }
    if (tiles[0] + tiles[1] > shadows->map_count) {
        forget_maps(shadows, shadows->map_count, tiles[0] + tiles[1] - shadows->map_count);
    }
    shadows->map_count = tiles[0] + tiles[1];
    hand_out_tiles(shadows, scene, &layout);
    shadows->light_count = light_count;
    return khora_gpu_reserve_buffer(shadows->gpu, &shadows->light_buffer, WGPUBufferUsage_Storage,
                                    (uint64_t)light_count * sizeof(khora_shadow_light), error);
}

static khora_frustum frustum_of(const khora_view* view) {
    return khora_frustum_from_matrix(khora_mat4_multiply(view->projection, view->rotation));
}

// `frustum` is relative to `eye`.
static bool sees_box(const khora_frustum* frustum, khora_vec3 eye, khora_box box) {
    return khora_frustum_touches_box(frustum,
                                     (khora_box){khora_vec3_subtract(box.min, eye), khora_vec3_subtract(box.max, eye)});
}

static bool casters_changed(const khora_view* view, const khora_scene* scene) {
    if (scene->change_count == 0) {
        return false;
    }
    khora_frustum frustum = frustum_of(view);
    for (int i = 0; i < scene->change_count; i++) {
        if (sees_box(&frustum, view->eye, scene->changes[i])) {
            return true;
        }
    }
    return false;
}

static bool same_view(const khora_view* a, const khora_view* b) {
    return khora_vec3_distance(a->eye, b->eye) == 0 &&
           khora_hash(0, &a->rotation, sizeof a->rotation) == khora_hash(0, &b->rotation, sizeof b->rotation) &&
           khora_hash(0, &a->projection, sizeof a->projection) == khora_hash(0, &b->projection, sizeof b->projection);
}

static void aim_cascades(khora_shadows* shadows, const khora_scene* scene, const khora_scene_light* light,
                         const khora_slice* slices, int slice_count) {
    khora_light_maps* owner = &shadows->lights[light->shadow_index];
    owner->count = slice_count;
    for (int i = 0; i < slice_count; i++) {
        khora_map* map = &shadows->maps[owner->first + i];
        map->cascade = khora_fit_cascade(&map->cascade, light->direction, &slices[i], scene->bounds, map->tile.size);
        map->view = khora_cascade_view(&map->cascade, map->tile.size);
        map->visible = true;
        if (!khora_cascade_covers(&map->drawn_cascade, &slices[i], scene->bounds)) {
            map->state = KHORA_MAP_UNUSABLE;
        }
    }
}

// A map from elsewhere shades the wrong things, so only one whose light has barely moved can wait.
static bool light_jumped(const khora_view* drawn, const khora_view* view, khora_box lit) {
    khora_vec3 axis = khora_vec4_xyz(khora_mat4_transpose(view->rotation).columns[2]);
    return khora_vec3_distance(drawn->eye, view->eye) > 0.02f * khora_vec3_length(khora_box_extent(lit)) ||
           khora_mat4_transform_direction(drawn->rotation, axis).z < 0.9995f;
}

static void aim_local_maps(khora_shadows* shadows, const khora_scene* scene, const khora_scene_light* light,
                           const khora_frustum* camera) {
    khora_light_maps* owner = &shadows->lights[light->shadow_index];
    owner->count = tiles_for(shadows, owner->kind);
    for (int face = 0; face < owner->count; face++) {
        khora_map* map = &shadows->maps[owner->first + face];
        map->view = khora_local_view(light, face, scene->bounds, map->tile.size);
        khora_box lit = khora_local_view_bounds(&map->view, light, scene->bounds);
        map->visible = sees_box(camera, scene->view.eye, lit);
        if (map->visible && light_jumped(&map->drawn_view, &map->view, lit)) {
            map->state = KHORA_MAP_UNUSABLE;
        }
    }
}

static void judge_map(khora_map* map, const khora_scene* scene, bool thinning) {
    if (map->state == KHORA_MAP_FRESH && ((map->thinned && !thinning) || !same_view(&map->view, &map->drawn_view) ||
                                          casters_changed(&map->drawn_view, scene))) {
        map->state = KHORA_MAP_STALE;
    }
    // Out of sight it may fall any distance behind.
    if (map->state == KHORA_MAP_STALE && !map->visible) {
        map->state = KHORA_MAP_UNUSABLE;
    }
}

static void aim_maps(khora_shadows* shadows, const khora_scene* scene, const khora_slice* slices, int slice_count) {
    for (int i = 0; i < shadows->map_count; i++) {
        shadows->maps[i].visible = false;
        shadows->maps[i].culled_view = -1;
    }
    khora_frustum camera = frustum_of(&scene->view);
    for (const khora_scene_light* light = scene->lights; light < scene->lights + scene->light_count; light++) {
        if (has_maps(light) && light->light.kind == KHORA_LIGHT_DIRECTIONAL) {
            aim_cascades(shadows, scene, light, slices, slice_count);
        } else if (has_maps(light)) {
            aim_local_maps(shadows, scene, light, &camera);
        }
    }
}

khora_result khora_plan_shadows(khora_shadows* shadows, const khora_scene* scene, const khora_engine_context* context) {
    if (scene->serial != shadows->serial + 1) {
        forget_maps(shadows, 0, shadows->map_count);
    }
    khora_slice slices[KHORA_MAX_CASCADES];
    int slice_count = khora_slice_view(scene, shadows->desc.distance, slices);
    shadows->cascade_room = slice_count > shadows->cascade_room ? slice_count : shadows->cascade_room;
    khora_result result = lay_out(shadows, scene, context->error);
    if (result != KHORA_OK) {
        return result;
    }
    aim_maps(shadows, scene, slices, slice_count);
    khora_draw_list_clear(shadows->list);
    for (khora_map* map = shadows->maps; map < shadows->maps + shadows->map_count; map++) {
        judge_map(map, scene, shadows->thinning);
        if (map->visible && map->state != KHORA_MAP_FRESH) {
            map->culled_view = khora_cull(shadows->list, &map->view, context->pool, &map->counts);
            if (map->culled_view < 0) {
                return out_of_memory(context->error);
            }
        }
    }
    if (!khora_plan_sharpening(shadows, scene->serial, context->pool)) {
        return out_of_memory(context->error);
    }
    shadows->serial = scene->serial;
    shadows->eye = scene->view.eye;
    khora_queue_maps(shadows);
    return KHORA_OK;
}
