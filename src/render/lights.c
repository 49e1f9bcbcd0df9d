// Finding the lights in view, and how much of it each can reach.
#include "render/lights.h"

typedef struct sphere {
    khora_vec3 center;
    float radius;
} sphere;

static gpu_light pack_light(const khora_scene_light* source, khora_vec3 eye) {
    const khora_light* light = &source->light;
    gpu_light packed = {
        .position = khora_vec3_subtract(source->position, eye),
        .inverse_range_squared = light->range > 0 ? 1 / (light->range * light->range) : 0,
        .color = khora_vec3_scale(light->color, light->intensity),
        .shadow_index = (uint32_t)source->shadow_index,
        .cone_offset = 1,
    };
    if (light->kind == KHORA_LIGHT_DIRECTIONAL) {
        packed.position = khora_vec3_scale(source->direction, -1);
    } else if (light->kind == KHORA_LIGHT_SPOT) {
        float outer = cosf(light->outer_cone);
        float scale = 1 / khora_max(0.001f, cosf(light->inner_cone) - outer);
        packed.cone_axis = khora_vec3_scale(source->direction, -scale);
        packed.cone_offset = -outer * scale;
    }
    return packed;
}

// The smallest sphere around all that the light reaches, relative to the eye.
static sphere light_sphere(const khora_scene_light* source, khora_vec3 eye) {
    const khora_light* light = &source->light;
    sphere bounds = {khora_vec3_subtract(source->position, eye), light->range};
    if (light->kind == KHORA_LIGHT_SPOT && light->outer_cone < KHORA_PI / 2) {
        float cosine = cosf(light->outer_cone);
        bool narrow = light->outer_cone < KHORA_PI / 4;
        float ahead = narrow ? light->range / (2 * cosine) : light->range * cosine;
        bounds.center = khora_vec3_add_scaled(bounds.center, source->direction, ahead);
        bounds.radius = narrow ? ahead : light->range * sinf(light->outer_cone);
    }
    return bounds;
}

// The slopes of the two lines from the eye that touch a circle. One that points backwards leaves its side open.
static khora_vec2 tangent_slopes(float side, float depth, float radius) {
    float squared = side * side + depth * depth - radius * radius;
    khora_vec2 slopes = {-INFINITY, INFINITY};
    if (squared > 0) {
        float length = sqrtf(squared);
        float low_depth = depth * length + side * radius;
        float high_depth = depth * length - side * radius;
        slopes.x = low_depth > 0 ? (side * length - depth * radius) / low_depth : slopes.x;
        slopes.y = high_depth > 0 ? (side * length + depth * radius) / high_depth : slopes.y;
    }
    return slopes;
}

// False if the sphere is out of view.
static bool find_extent(const khora_scene* scene, sphere bounds, light_extent* extent) {
    const khora_mat4* projection = &scene->view.projection;
    khora_vec3 center = khora_mat4_transform_direction(scene->view.rotation, bounds.center);
    extent->low[2] = khora_max(-center.z - bounds.radius, scene->camera.near_plane);
    extent->high[2] = khora_min(-center.z + bounds.radius, scene->camera.far_plane);
    bool seen = extent->low[2] <= extent->high[2];
    const float sides[] = {center.x, -center.y};
    const float zooms[] = {projection->columns[0].x / 2, projection->columns[1].y / 2};
    for (int axis = 0; axis < 2 && seen; axis++) {
        khora_vec2 span = scene->camera.projection == KHORA_ORTHOGRAPHIC
                              ? (khora_vec2){sides[axis] - bounds.radius, sides[axis] + bounds.radius}
                              : tangent_slopes(sides[axis], -center.z, bounds.radius);
        extent->low[axis] = khora_max(0.5f + span.x * zooms[axis], 0);
        extent->high[axis] = khora_min(0.5f + span.y * zooms[axis], 1);
        seen = extent->low[axis] <= extent->high[axis];
    }
    return seen;
}

static khora_result make_room(light_list* list, const khora_gpu* gpu, size_t count, khora_error* error) {
    const khora_gpu_info* info = khora_gpu_get_info(gpu);
    size_t words = khora_cluster_words(count, info->width, info->height);
    if (!KHORA_RESERVE(list->allocator, list->lights, list->light_capacity, count) ||
        !KHORA_RESERVE(list->allocator, list->extents, list->extent_capacity, count) ||
        !KHORA_RESERVE(list->allocator, list->sorted, list->sorted_capacity, count) ||
        !KHORA_RESERVE(list->allocator, list->order, list->order_capacity, 2 * count) ||
        !KHORA_RESERVE(list->allocator, list->masks, list->mask_capacity, words)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for %zu lights", count - 1);
    }
    khora_result result =
        khora_gpu_reserve_buffer(gpu, &list->light_buffer, WGPUBufferUsage_Storage, count * sizeof(gpu_light), error);
    if (result != KHORA_OK) {
        return result;
    }
    return khora_gpu_reserve_buffer(gpu, &list->mask_buffer, WGPUBufferUsage_Storage, words * sizeof(uint32_t), error);
}

static bool is_unlimited(const khora_light* light) {
    return light->kind == KHORA_LIGHT_DIRECTIONAL || !(light->range > 0 && light->range < 1e18f);
}

typedef struct gathering {
    light_list* list;
    const khora_scene* scene;
} gathering;

// Each light goes to its own place in `sorted`, and its place in `order` says what it is.
enum { OUT_OF_VIEW, DIRECTIONAL, UNLIMITED, LIMITED };

static void gather_range(void* state, size_t begin, size_t end) {
    const gathering* work = state;
    const khora_scene* scene = work->scene;
    light_list* list = work->list;
    for (size_t i = begin; i < end; i++) {
        const khora_scene_light* light = &scene->lights[i];
        if (is_unlimited(&light->light)) {
            list->order[i] = light->light.kind == KHORA_LIGHT_DIRECTIONAL ? DIRECTIONAL : UNLIMITED;
        } else {
            bool seen = find_extent(scene, light_sphere(light, scene->view.eye), &list->extents[i]);
            list->order[i] = seen ? LIMITED : OUT_OF_VIEW;
        }
        list->sorted[i] = pack_light(light, scene->view.eye);
    }
}

static void keep_lights(light_list* list, size_t scene_count, uint64_t kind) {
    for (size_t i = 0; i < scene_count; i++) {
        if (list->order[i] != kind) {
            continue;
        }
        if (kind == LIMITED) {
            light_extent extent = list->extents[i];
            list->extents[list->count - list->unlimited_count] = extent;
            list->coverage += (extent.high[0] - extent.low[0]) * (extent.high[1] - extent.low[1]);
        }
        list->lights[list->count++] = list->sorted[i];
    }
}

khora_result khora_gather_lights(light_list* list, const khora_gpu* gpu, const khora_scene* scene, khora_pool* pool,
                                 khora_error* error) {
    size_t count = (size_t)scene->light_count;
    khora_result result = make_room(list, gpu, count + 1, error);
    if (result != KHORA_OK) {
        return result;
    }
    khora_parallel_for(pool, count, 512, gather_range, &(gathering){list, scene});
    list->count = 0;
    list->layout.scene_light_count = (uint32_t)count;
    keep_lights(list, count, DIRECTIONAL);
    list->layout.directional_count = list->count;
    keep_lights(list, count, UNLIMITED);
    list->unlimited_count = list->count;
    list->coverage = (float)list->count;
    keep_lights(list, count, LIMITED);
    return KHORA_OK;
}

void khora_send_lights(light_list* list, const khora_gpu* gpu) {
    list->layout.looped_count = list->count;
    list->layout.grids[0].word_count = 0;
    list->layout.grids[1].word_count = 0;
    khora_gpu_write(gpu, list->light_buffer, 0, list->lights, list->count * sizeof *list->lights);
}

void khora_release_lights(light_list* list) {
    void* memory[] = {list->lights, list->extents, list->sorted, list->order, list->masks};
    for (int i = 0; i < KHORA_COUNT(memory); i++) {
        khora_release(list->allocator, memory[i]);
    }
    khora_gpu_release_buffer(list->light_buffer);
    khora_gpu_release_buffer(list->mask_buffer);
}
