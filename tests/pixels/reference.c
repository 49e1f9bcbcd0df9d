#include "reference.h"

constexpr double PI = 3.14159265358979323846;

typedef struct hit {
    float distance;
    khora_vec3 normal;
    const test_object* object;
    int face;
} hit;

static double square(double x) {
    return x * x;
}

double reference_srgb(double linear) {
    linear = fmin(fmax(linear, 0), 1);
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

double reference_brdf(double color, double metallic, double roughness, double n_dot_l, double n_dot_v, double n_dot_h,
                      double v_dot_h) {
    double alpha2 = square(square(roughness));
    double distribution = alpha2 / (PI * square(n_dot_h * n_dot_h * (alpha2 - 1) + 1));
    double masking = 2 * n_dot_l * n_dot_v /
                     (n_dot_v * sqrt(alpha2 + (1 - alpha2) * n_dot_l * n_dot_l) +
                      n_dot_l * sqrt(alpha2 + (1 - alpha2) * n_dot_v * n_dot_v));
    double specular = distribution * masking / (4 * n_dot_l * n_dot_v);
    double grazing = square(square(1 - fabs(v_dot_h))) * (1 - fabs(v_dot_h));
    double fresnel = 0.04 + (1 - 0.04) * grazing;
    double dielectric = (1 - fresnel) * color / PI + fresnel * specular;
    double metal = specular * (color + (1 - color) * grazing);
    return (1 - metallic) * dielectric + metallic * metal;
}

// Each of these three takes a ray in the shape's own space, and gives the nearest hit ahead of it.

static hit hit_plane(const test_object* object, khora_vec3 from, khora_vec3 along) {
    float distance = -from.y / along.y;
    khora_vec3 point = khora_vec3_add_scaled(from, along, distance);
    bool inside = distance > 0 && fabsf(point.x) < 0.5f && fabsf(point.z) < 0.5f;
    return (hit){inside && !(object->half_masked && point.x > 0) ? distance : INFINITY, {0, 1, 0}, object, 0};
}

static hit hit_box(const test_object* object, khora_vec3 from, khora_vec3 along) {
    static const khora_vec3 normals[6] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    hit nearest = {.distance = INFINITY};
    for (int face = 0; face < 6; face++) {
        float distance = (0.5f - khora_vec3_dot(from, normals[face])) / khora_vec3_dot(along, normals[face]);
        khora_vec3 point = khora_vec3_add_scaled(from, along, distance);
        khora_vec3 across = khora_vec3_abs(khora_vec3_add_scaled(point, normals[face], -0.5f));
        if (distance > 0 && distance < nearest.distance && across.x <= 0.5f && across.y <= 0.5f && across.z <= 0.5f) {
            nearest = (hit){distance, normals[face], object, face};
        }
    }
    return nearest;
}

static hit hit_sphere(const test_object* object, khora_vec3 from, khora_vec3 along) {
    float stride = khora_vec3_dot(along, along);
    float middle = -khora_vec3_dot(from, along) / stride;
    khora_vec3 closest = khora_vec3_add_scaled(from, along, middle);
    float distance = middle - sqrtf((0.25f - khora_vec3_dot(closest, closest)) / stride);
    return (hit){distance > 0 ? distance : INFINITY, khora_vec3_add_scaled(from, along, distance), object, 0};
}

static hit hit_object(const test_object* object, khora_vec3 from, khora_vec3 along) {
    khora_vec3 scale = object->transform.scale.x != 0 ? object->transform.scale : khora_vec3_make(1, 1, 1);
    khora_vec3 shrink = {1 / scale.x, 1 / scale.y, 1 / scale.z};
    khora_quat rotation = khora_quat_normalize(object->transform.rotation);
    from = khora_vec3_subtract(from, object->transform.position);
    from = khora_vec3_multiply(khora_quat_rotate(khora_quat_inverse(rotation), from), shrink);
    along = khora_vec3_multiply(khora_quat_rotate(khora_quat_inverse(rotation), along), shrink);
    static hit (*const shapes[])(const test_object*, khora_vec3, khora_vec3) = {
        [KHORA_SHAPE_BOX] = hit_box, [KHORA_SHAPE_PLANE] = hit_plane, [KHORA_SHAPE_SPHERE] = hit_sphere};
    hit found = shapes[object->shape](object, from, along);
    found.normal = khora_vec3_normalize(khora_quat_rotate(rotation, khora_vec3_multiply(found.normal, shrink)));
    return found;
}

static hit first_visible(const test_scene* scene, khora_vec3 from, khora_vec3 along) {
    hit nearest = {.distance = INFINITY};
    for (int i = 0; i < scene->object_count; i++) {
        hit found = hit_object(&scene->objects[i], from, along);
        bool behind = khora_vec3_dot(found.normal, along) > 0;
        if (found.distance < nearest.distance && (!behind || scene->objects[i].double_sided)) {
            nearest = found;
            nearest.normal = khora_vec3_scale(found.normal, behind ? -1 : 1);
        }
    }
    return nearest;
}

// Every shape is convex, so none shadows a side of itself that faces the light.
static bool is_blocked(const test_scene* scene, const hit* surface, khora_vec3 from, khora_vec3 along, double reach) {
    for (const test_object* object = scene->objects; object < scene->objects + scene->object_count; object++) {
        if (object != surface->object && !object->casts_no_shadow && hit_object(object, from, along).distance < reach) {
            return true;
        }
    }
    return false;
}

static double attenuation(const test_light* source, khora_vec3 to_light, double distance) {
    const khora_light* light = &source->light;
    if (light->kind == KHORA_LIGHT_DIRECTIONAL) {
        return 1;
    }
    double factor =
        (light->range > 0 ? fmax(1 - square(square(distance / light->range)), 0) : 1) / (distance * distance);
    if (light->kind == KHORA_LIGHT_SPOT) {
        double cosine = -khora_vec3_dot(khora_vec3_normalize(source->direction), to_light);
        double across =
            (cosine - cosf(light->outer_cone)) / fmax(cosf(light->inner_cone) - cosf(light->outer_cone), 0.001);
        factor *= pow(fmin(fmax(across, 0), 1), 2);
    }
    return factor;
}

static khora_vec3 reflectance(const hit* surface, khora_vec3 to_light, khora_vec3 to_eye) {
    const test_object* object = surface->object;
    khora_vec3 half = khora_vec3_normalize(khora_vec3_add(to_light, to_eye));
    double n_dot_l = khora_vec3_dot(surface->normal, to_light);
    float channels[3] = {object->color.x, object->color.y, object->color.z};
    for (int i = 0; i < 3; i++) {
        channels[i] =
            (float)(n_dot_l * reference_brdf(channels[i], object->metallic, object->roughness, n_dot_l,
                                             khora_vec3_dot(surface->normal, to_eye),
                                             khora_vec3_dot(surface->normal, half), khora_vec3_dot(to_eye, half)));
    }
    return khora_vec3_make(channels[0], channels[1], channels[2]);
}

khora_vec3 reference_ray(const test_scene* scene, int x, int y, khora_vec3* origin) {
    khora_vec3 forward = khora_vec3_normalize(khora_vec3_subtract(scene->target, scene->eye));
    khora_vec3 right = khora_vec3_normalize(khora_vec3_cross(forward, khora_vec3_make(0, 1, 0)));
    khora_vec3 offset = khora_vec3_add(
        khora_vec3_scale(right, (float)(2 * x + 1 - PICTURE_WIDTH) / PICTURE_HEIGHT),
        khora_vec3_scale(khora_vec3_cross(right, forward), (float)(PICTURE_HEIGHT - 2 * y - 1) / PICTURE_HEIGHT));
    if (scene->camera.projection == KHORA_ORTHOGRAPHIC) {
        *origin = khora_vec3_add_scaled(scene->eye, offset, scene->camera.half_height);
        return forward;
    }
    *origin = scene->eye;
    return khora_vec3_normalize(khora_vec3_add_scaled(forward, offset, tanf(scene->camera.vertical_fov / 2)));
}

reference_pixel reference_trace(const test_scene* scene, int x, int y) {
    khora_vec3 origin;
    khora_vec3 ray = reference_ray(scene, x, y, &origin);
    hit surface = first_visible(scene, origin, ray);
    if (surface.object == nullptr) {
        return (reference_pixel){};
    }
    khora_vec3 point = khora_vec3_add_scaled(origin, ray, surface.distance);
    reference_pixel pixel = {.region = (uint64_t)(1 + 6 * (surface.object - scene->objects) + surface.face)};
    for (int i = 0; i < scene->light_count; i++) {
        const test_light* source = &scene->lights[i];
        bool sun = source->light.kind == KHORA_LIGHT_DIRECTIONAL;
        khora_vec3 apart = sun ? khora_vec3_scale(source->direction, -1) : khora_vec3_subtract(source->position, point);
        float range = source->light.range;
        if ((range > 0 && khora_vec3_dot(apart, apart) > range * range) || khora_vec3_dot(surface.normal, apart) <= 0) {
            continue;
        }
        khora_vec3 to_light = khora_vec3_normalize(apart);
        double distance = sun ? INFINITY : khora_vec3_length(apart);
        bool casts = source->light.shadows == KHORA_SHADOWS_DEFAULT ? sun : source->light.shadows == KHORA_SHADOWS_ON;
        if (casts && is_blocked(scene, &surface, point, to_light, distance)) {
            pixel.region = khora_hash(pixel.region, &i, sizeof i);
            pixel.shadowed = true;
            continue;
        }
        khora_vec3 reflected = reflectance(&surface, to_light, khora_vec3_scale(ray, -1));
        pixel.radiance =
            khora_vec3_add_scaled(pixel.radiance, khora_vec3_multiply(reflected, source->light.color),
                                  source->light.intensity * (float)attenuation(source, to_light, distance));
    }
    return pixel;
}
