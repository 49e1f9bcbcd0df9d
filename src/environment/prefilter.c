// Convolves a cube with the GGX lobe of each level.
//
// Random sampling turns a small, bright sun into speckles. So the whole sphere is summed instead, as in a Barnes-Hut
// simulation: texels near the lobe's centre count one by one, and far ones in ever larger patches, each acting from
// its centre of brightness. One cut through that tree serves a whole block of output texels.
#include "environment/environment.h"

constexpr int FINEST_SIZE = 128; // Larger levels have lobes so narrow that plain averaging stands in for them.
constexpr int TREE_DEPTH = 8;    // From whole faces to texels of the finest size.
constexpr int IRRADIANCE_SIZE = 32;
constexpr int BLOCK = 4;
constexpr int BLOCK_TEXELS = BLOCK * BLOCK;

typedef struct patch {
    khora_vec3 direction; // Its centre of brightness.
    float solid_angle;
    khora_vec3 energy;
    float width; // In radians.
} patch;

typedef struct patch_tree {
    patch* levels[TREE_DEPTH]; // A level is a cube of 1 << depth patches a side.
    int depth;                 // Of the finest.
} patch_tree;

// Running sums for a block of output texels, laid out so that the compiler vectorises across the block.
typedef struct block {
    float x[BLOCK_TEXELS], y[BLOCK_TEXELS], z[BLOCK_TEXELS];
    float red[BLOCK_TEXELS], green[BLOCK_TEXELS], blue[BLOCK_TEXELS], weight[BLOCK_TEXELS];
    khora_vec3 center;
    float radius;
    float alpha;
} block;

typedef struct filtering {
    const patch_tree* tree;
    int size;
    float scale;
    uint32_t* out;
} filtering;

static patch merge_patches(const patch* top, const patch* bottom) {
    const patch* parts[4] = {top, top + 1, bottom, bottom + 1};
    patch merged = {};
    for (int i = 0; i < 4; i++) {
        float pull = khora_luminance(parts[i]->energy) + 1e-9f * parts[i]->solid_angle;
        merged.direction = khora_vec3_add_scaled(merged.direction, parts[i]->direction, pull);
        merged.solid_angle += parts[i]->solid_angle;
        merged.energy = khora_vec3_add(merged.energy, parts[i]->energy);
    }
    merged.direction = khora_vec3_normalize(merged.direction);
    merged.width = sqrtf(merged.solid_angle);
    return merged;
}

// The caller releases `levels[depth]`, which is null when out of memory.
static patch_tree build_tree(const khora_cube* cube, const khora_allocator* allocator) {
    patch_tree tree = {.depth = ilogbf((float)cube->size)};
    size_t count = khora_cube_texel_count(cube->size);
    patch* next = khora_allocate_uninitialized(allocator, count + count / 3, sizeof(patch));
    tree.levels[tree.depth] = next;
    if (next == nullptr) {
        return tree;
    }
    for (size_t i = 0; i < count; i++) {
        khora_vec3 direction = khora_cube_texel_direction(cube->size, i);
        float solid_angle = khora_cube_solid_angle(cube->size, direction);
        *next++ = (patch){direction, solid_angle, khora_vec3_scale(cube->texels[i], solid_angle), sqrtf(solid_angle)};
    }
    for (int depth = tree.depth; depth > 0; depth--) {
        size_t size = (size_t)1 << depth;
        tree.levels[depth - 1] = next;
        for (size_t row = 0; row < 6 * size; row += 2) {
            for (size_t x = 0; x < size; x += 2) {
                const patch* top = tree.levels[depth] + row * size + x;
                *next++ = merge_patches(top, top + size);
            }
        }
    }
    return tree;
}

// The weight is D(h) (n.l) with the view along the normal, where (n.h)^2 = (1 + n.l) / 2.
static void add_patch(block* sums, patch source) {
    float slope = (sums->alpha * sums->alpha - 1) / 2;
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        float cosine =
            sums->x[i] * source.direction.x + sums->y[i] * source.direction.y + sums->z[i] * source.direction.z;
        float root = (1 + cosine) * slope + 1;
        float weight = (cosine + fabsf(cosine)) / (root * root);
        sums->red[i] += weight * source.energy.x;
        sums->green[i] += weight * source.energy.y;
        sums->blue[i] += weight * source.energy.z;
        sums->weight[i] += weight * source.solid_angle;
    }
}

static void add_tree(block* sums, const patch_tree* tree) {
    struct node {
        int depth;
        int row; // Through all six faces.
        int x;
    } stack[6 + 3 * TREE_DEPTH];
    int count = 0;
    for (int face = 0; face < 6; face++) {
        stack[count++] = (struct node){0, face, 0};
    }
    while (count > 0) {
        struct node node = stack[--count];
        const patch* source = &tree->levels[node.depth][(node.row << node.depth) + node.x];
        float cosine = khora_vec3_dot(source->direction, sums->center);
        if (cosine < -sums->radius - 2 * source->width) {
            continue; // Below every texel's horizon.
        }
        float distance = sqrtf(khora_max(2 - 2 * cosine, 0)) - sums->radius;
        float allowed = khora_min(khora_max(0.6f * sums->alpha, 0.4f * distance), 0.3f);
        if (source->width < allowed || node.depth == tree->depth) {
            add_patch(sums, *source);
            continue;
        }
        for (int i = 0; i < 4; i++) {
            stack[count++] = (struct node){node.depth + 1, 2 * node.row + i / 2, 2 * node.x + i % 2};
        }
    }
}

static void filter_block(const filtering* job, int face, int left, int top) {
    block sums = {
        .center = khora_cube_direction(job->size, face, (float)left + BLOCK / 2.0f, (float)top + BLOCK / 2.0f),
        .alpha = (float)KHORA_LOBE_TEXELS / (float)job->size,
    };
    size_t indices[BLOCK_TEXELS];
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        indices[i] = khora_cube_index(job->size, face, left + i % BLOCK, top + i / BLOCK);
        khora_vec3 direction = khora_cube_texel_direction(job->size, indices[i]);
        sums.x[i] = direction.x;
        sums.y[i] = direction.y;
        sums.z[i] = direction.z;
        sums.radius = khora_max(sums.radius, khora_vec3_distance(direction, sums.center));
    }
    add_tree(&sums, job->tree);
    for (int i = 0; i < BLOCK_TEXELS; i++) {
        khora_vec3 color = {sums.red[i], sums.green[i], sums.blue[i]};
        job->out[indices[i]] = khora_pack_rgb9e5(khora_vec3_scale(color, 1 / (sums.weight[i] * job->scale)));
    }
}

static void filter_block_rows(void* state, size_t begin, size_t end) {
    const filtering* job = state;
    for (int row = (int)begin * BLOCK; row < (int)end * BLOCK; row += BLOCK) {
        for (int left = 0; left < job->size; left += BLOCK) {
            filter_block(job, row / job->size, left, row % job->size);
        }
    }
}

static void store_unfiltered(const khora_cube* cube, float scale, uint32_t* out) {
    for (size_t i = 0; i < khora_cube_texel_count(cube->size); i++) {
        out[i] = khora_pack_rgb9e5(khora_vec3_scale(cube->texels[i], 1 / scale));
    }
}

bool khora_prefilter(khora_environment* environment, khora_cube* cube, khora_pool* pool) {
    int level = 0;
    do {
        store_unfiltered(cube, environment->scale, environment->levels[level++]);
        khora_cube_halve(cube);
    } while (cube->size > FINEST_SIZE);

    patch_tree tree = build_tree(cube, &environment->allocator);
    if (tree.levels[tree.depth] == nullptr) {
        return false;
    }
    for (; level < environment->level_count; level++) {
        filtering job = {&tree, environment->size >> level, environment->scale, environment->levels[level]};
        khora_parallel_for(pool, 6 * (size_t)job.size / BLOCK, 1, filter_block_rows, &job);
    }
    khora_release(&environment->allocator, tree.levels[tree.depth]);

    while (cube->size > IRRADIANCE_SIZE) {
        khora_cube_halve(cube);
    }
    environment->irradiance = khora_irradiance_of(cube);
    return true;
}
