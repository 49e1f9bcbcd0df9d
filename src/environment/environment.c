#include "environment/environment.h"

// Brighter than any real sun, and low enough that sums of squares stay finite.
constexpr float MAX_RADIANCE = 1e12f;

typedef struct sampling {
    khora_texel_function* texel;
    const void* source;
    khora_cube cube;
} sampling;

static void sample_rows(void* state, size_t begin, size_t end) {
    const sampling* job = state;
    const khora_vec3 darkest = {0, 0, 0};
    const khora_vec3 brightest = {MAX_RADIANCE, MAX_RADIANCE, MAX_RADIANCE};
    int size = job->cube.size;
    for (int row = (int)begin; row < (int)end; row++) {
        khora_vec3* texels = job->cube.texels + (size_t)row * (size_t)size;
        for (int x = 0; x < size; x++) {
            khora_vec3 color = job->texel(job->source, size, row / size, x, row % size);
            texels[x] = khora_vec3_min(khora_vec3_max(color, darkest), brightest);
        }
    }
}

// The power of two that brings the brightest texel near the top of RGB9E5's range.
static float storage_scale(const khora_cube* cube) {
    khora_vec3 peak = {1e-12f, 0, 0};
    for (size_t i = 0; i < khora_cube_texel_count(cube->size); i++) {
        peak = khora_vec3_max(peak, cube->texels[i]);
    }
    return ldexpf(1, ilogbf(khora_max(peak.x, khora_max(peak.y, peak.z))) - 14);
}

static khora_environment* allocate_environment(const khora_allocator* allocator, int size) {
    size_t offsets[KHORA_MAX_CUBE_LEVELS + 1] = {};
    int count = 0;
    for (; size >> count >= KHORA_LOBE_TEXELS; count++) {
        offsets[count + 1] = offsets[count] + khora_cube_texel_count(size >> count);
    }
    khora_environment* environment =
        khora_allocate(allocator, 1, sizeof(khora_environment) + offsets[count] * sizeof(uint32_t));
    if (environment == nullptr) {
        return nullptr;
    }
    *environment = (khora_environment){.allocator = *allocator, .size = size, .level_count = count};
    for (int level = 0; level < count; level++) {
        environment->levels[level] = (uint32_t*)(environment + 1) + offsets[level];
    }
    return environment;
}

khora_environment* khora_environment_build(khora_texel_function* texel, const void* source, int size,
                                           const khora_environment_desc* desc, khora_error* error) {
    khora_environment_desc settings = desc != nullptr ? *desc : (khora_environment_desc){};
    size_t count = khora_cube_texel_count(size);
    sampling job = {
        texel, source, {size, khora_allocate_uninitialized(&settings.allocator, count, sizeof(khora_vec3))}};
    khora_environment* environment = allocate_environment(&settings.allocator, size);
    bool built = environment != nullptr && job.cube.texels != nullptr;
    if (built) {
        khora_parallel_for(settings.pool, 6 * (size_t)size, 8, sample_rows, &job);
        environment->scale = storage_scale(&job.cube);
        built = khora_prefilter(environment, &job.cube, settings.pool);
    }
    khora_release(&settings.allocator, job.cube.texels);
    if (!built) {
        khora_environment_destroy(environment);
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for an environment of %d texels a side", size);
        return nullptr;
    }
    environment->identity = khora_hash(0, environment->levels[0], count * sizeof(uint32_t));
    return environment;
}

void khora_environment_destroy(khora_environment* environment) {
    if (environment != nullptr) {
        khora_allocator allocator = environment->allocator;
        khora_release(&allocator, environment);
    }
}

khora_vec3 khora_environment_radiance(const khora_environment* environment, khora_vec3 direction, float roughness) {
    float exact = log2f(roughness * roughness * (float)environment->size / KHORA_LOBE_TEXELS);
    int level = (int)khora_clamp(exact + 0.5f, 0, (float)environment->level_count - 1);
    uint32_t texel = environment->levels[level][khora_cube_find(environment->size >> level, direction)];
    return khora_vec3_scale(khora_unpack_rgb9e5(texel), environment->scale);
}
