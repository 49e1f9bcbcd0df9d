// Projects an equirectangular picture onto a cube.
#include "environment/environment.h"

#include <float.h>
#include <inttypes.h>

constexpr int MIN_CUBE_SIZE = 64;

typedef struct projection {
    const khora_panorama_source* source;
    int samples;        // Along each side of a texel: enough that no pixel, which may be the sun, falls between them.
    float factors[256]; // For each of Radiance's exponents.
} projection;

static float finite_or_zero(float value) {
    return value > 0 && value <= FLT_MAX ? value : 0;
}

static khora_vec3 pixel_at(const projection* job, int x, int y) {
    const khora_panorama_source* source = job->source;
    size_t index = (size_t)y * source->width + (size_t)x;
    if (source->pixels != nullptr) {
        khora_vec3 pixel = source->pixels[index];
        return khora_vec3_make(finite_or_zero(pixel.x), finite_or_zero(pixel.y), finite_or_zero(pixel.z));
    }
    const uint8_t* rgbe = source->rgbe + 4 * index;
    return khora_vec3_scale(khora_vec3_make(rgbe[0], rgbe[1], rgbe[2]), job->factors[rgbe[3]]);
}

static khora_vec3 sample_panorama(const projection* job, khora_vec3 direction) {
    int width = (int)job->source->width;
    int height = (int)job->source->height;
    // One whole turn is added so that the coordinate is positive, and truncation rounds it down.
    float x = (atan2f(direction.z, direction.x) / (2 * KHORA_PI) + 1.5f) * (float)width - 0.5f;
    float y = acosf(khora_clamp(direction.y, -1, 1)) / KHORA_PI * (float)height - 0.5f;
    y = khora_clamp(y, 0, (float)height - 1);
    int left = (int)x % width;
    int right = left + 1 < width ? left + 1 : 0;
    int top = (int)y;
    int bottom = top + 1 < height ? top + 1 : top;
    float across = x - (float)(int)x;
    return khora_vec3_lerp(khora_vec3_lerp(pixel_at(job, left, top), pixel_at(job, right, top), across),
                           khora_vec3_lerp(pixel_at(job, left, bottom), pixel_at(job, right, bottom), across),
                           y - (float)top);
}

static khora_vec3 project_texel(const void* state, int size, int face, int x, int y) {
    const projection* job = state;
    float step = 1 / (float)job->samples;
    khora_vec3 sum = {0, 0, 0};
    for (int down = 0; down < job->samples; down++) {
        for (int across = 0; across < job->samples; across++) {
            khora_vec3 direction = khora_cube_direction(size, face, (float)x + ((float)across + 0.5f) * step,
                                                        (float)y + ((float)down + 0.5f) * step);
            sum = khora_vec3_add_scaled(sum, sample_panorama(job, direction), step * step);
        }
    }
    return sum;
}

khora_result khora_check_panorama_size(const char* name, uint64_t width, uint64_t height, khora_error* error) {
    if (width == 0 || height == 0) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "%s: the picture has no pixels", name);
    }
    if (width > KHORA_MAX_PANORAMA_WIDTH || height > KHORA_MAX_PANORAMA_HEIGHT) {
        return khora_fail(error, KHORA_ERROR_LIMIT,
                          "%s: %" PRIu64 "x%" PRIu64 " pixels is past the limit of %dx%d for a panorama", name, width,
                          height, KHORA_MAX_PANORAMA_WIDTH, KHORA_MAX_PANORAMA_HEIGHT);
    }
    return KHORA_OK;
}

khora_environment* khora_environment_from_source(const khora_panorama_source* source,
                                                 const khora_environment_desc* desc, khora_error* error) {
    // Pixels to a right angle. A picture that is far from 2:1 is only as sharp as its shorter side.
    int detail = (int)(source->width / 4 < source->height / 2 ? source->width / 4 : source->height / 2);
    int size = MIN_CUBE_SIZE;
    while (size < detail && size < KHORA_MAX_CUBE_SIZE) {
        size *= 2;
    }
    projection job = {.source = source, .samples = detail / size + 1};
    for (int exponent = 1; exponent < KHORA_COUNT(job.factors); exponent++) {
        job.factors[exponent] = ldexpf(1, exponent - 136);
    }
    return khora_environment_build(project_texel, &job, size, desc, error);
}

khora_environment* khora_environment_from_panorama(const khora_panorama* panorama, const khora_environment_desc* desc,
                                                   khora_error* error) {
    if (panorama == nullptr || panorama->pixels == nullptr) {
        khora_fail(error, KHORA_ERROR_MISUSE, "a panorama needs pixels");
        return nullptr;
    }
    if (khora_check_panorama_size("panorama", panorama->width, panorama->height, error) != KHORA_OK) {
        return nullptr;
    }
    khora_panorama_source source = {panorama->width, panorama->height, panorama->pixels, nullptr};
    return khora_environment_from_source(&source, desc, error);
}
