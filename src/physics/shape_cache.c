// The shapes that bodies share, by a hash of what they are made from.
#include "physics/simulation.h"

enum { FEWEST_CHECKS = 64, CHECKS_FOR_A_SUSPECT = 4 };

khora_jolt_shape* khora_find_shape(const khora_shape_cache* cache, uint64_t key) {
    uint32_t known = khora_map_get(&cache->indices, key);
    return known != 0 ? cache->shapes[known - 1].shape : nullptr;
}

bool khora_keep_shape(khora_shape_cache* cache, const khora_allocator* allocator, uint64_t key, const khora_part* part,
                      khora_jolt_shape* shape) {
    if (!KHORA_RESERVE(allocator, cache->shapes, cache->capacity, cache->count + 1) ||
        !khora_map_reserve(&cache->indices, allocator) || !khora_map_reserve(&cache->meshes, allocator)) {
        khora_jolt_shape_release(shape);
        return false;
    }
    cache->shapes[cache->count++] = (khora_cached_shape){key, shape};
    khora_map_put(&cache->indices, key, (uint32_t)cache->count);
    if (part->mesh_version != 0) {
        khora_map_put(&cache->meshes, part->collider.mesh.index, 1);
    }
    cache->unchecked += cache->unchecked > 0; // The round that is under way has grown.
    return true;
}

void khora_suspect_shapes(khora_shape_cache* cache) {
    cache->unchecked = cache->count;
    cache->suspects++;
}

static void drop_shape(khora_shape_cache* cache, size_t place) {
    khora_cached_shape unused = cache->shapes[place];
    cache->shapes[place] = cache->shapes[--cache->count];
    khora_map_put(&cache->indices, cache->shapes[place].key, (uint32_t)place + 1);
    khora_map_put(&cache->indices, unused.key, 0);
    khora_jolt_shape_release(unused.shape);
}

// A shape that fills a gap may not have been checked, so the gap is looked at again.
void khora_trim_shapes(khora_shape_cache* cache) {
    size_t checks = FEWEST_CHECKS + CHECKS_FOR_A_SUSPECT * cache->suspects;
    cache->suspects = 0;
    for (; checks > 0 && cache->unchecked > 0 && cache->count > 0; checks--) {
        cache->cursor = cache->cursor > 0 && cache->cursor <= cache->count ? cache->cursor : cache->count;
        if (khora_jolt_shape_is_shared(cache->shapes[cache->cursor - 1].shape)) {
            cache->cursor--;
            cache->unchecked--;
        } else {
            drop_shape(cache, cache->cursor - 1);
        }
    }
}

void khora_close_shape_cache(khora_shape_cache* cache, const khora_allocator* allocator) {
    for (size_t i = 0; i < cache->count; i++) {
        khora_jolt_shape_release(cache->shapes[i].shape);
    }
    khora_release(allocator, cache->shapes);
    khora_release(allocator, cache->indices.entries);
    khora_release(allocator, cache->meshes.entries);
}
