// At a lower rate, maps that are only a little behind take turns, so that no frame draws more than its share.
#include "draw/sort.h"
#include "shadow/shadows.h"

float khora_guess_shadow_time(float casters, float triangles, float texels) {
    return 1e-3f * casters + 1e-4f * triangles + 1e-5f * texels;
}

// Turns are taken at the smaller sizes, where texels count for little.
static float work_of(const khora_map* map) {
    float side = (float)map->tile.size / 4;
    return khora_guess_shadow_time((float)map->counts.objects, (float)map->counts.triangles, side * side);
}

static khora_map* queued_map(const khora_shadows* shadows, int place) {
    return &shadows->maps[(uint32_t)shadows->queue[place]];
}

void khora_queue_maps(khora_shadows* shadows) {
    shadows->queue_count = 0;
    for (int i = 0; i < shadows->map_count; i++) {
        const khora_map* map = &shadows->maps[i];
        if (map->culled_view >= 0) {
            uint32_t age = (uint32_t)(shadows->serial - map->drawn_serial);
            uint32_t rank = map->state == KHORA_MAP_UNUSABLE ? 0 : ~age;
            shadows->queue[shadows->queue_count++] = sort_item(rank, (uint32_t)i);
        }
    }
    khora_sort_items(shadows->queue, shadows->queue + shadows->queue_count, (size_t)shadows->queue_count);
}

// No frame can draw less than the heaviest map when its turn comes, so the others may as well draw that much.
static float allowance(const khora_shadows* shadows, int period) {
    float total = 0;
    float heaviest = 0;
    for (int i = 0; i < shadows->queue_count; i++) {
        float work = work_of(queued_map(shadows, i));
        total += work;
        heaviest = khora_max(work, heaviest);
    }
    const float leeway = 1.05f;
    return leeway * khora_max(total / (float)period, heaviest);
}

// The one that has waited longest goes once it is overdue, so that maps which cannot wait never starve the others.
int khora_take_turns(const khora_shadows* shadows, int period, khora_map** chosen) {
    float left = allowance(shadows, period);
    int count = 0;
    bool oldest = true;
    for (int i = 0; i < shadows->queue_count; i++) {
        khora_map* map = queued_map(shadows, i);
        bool urgent = map->state == KHORA_MAP_UNUSABLE;
        bool overdue = oldest && shadows->serial - map->drawn_serial > (uint64_t)period;
        if (urgent || overdue || work_of(map) <= left) {
            chosen[count++] = map;
            left -= work_of(map);
        }
        oldest &= urgent;
    }
    return count;
}
