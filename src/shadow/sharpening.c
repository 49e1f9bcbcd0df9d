// Sharpens a map that is up to date, but coarser than the level, in patches that are small enough for any frame.
//
// The coarse map lies in the corner of its tile, and stays in use while the sharp one is drawn around it in bands. That
// corner goes last, in one piece, and costs no more than the coarse map did.
#include "shadow/shadows.h"

constexpr int BAND_TEXELS = 1 << 19; // At the best level. Others draw less, as they would of a whole map.
constexpr int FEWEST_ROWS = 16;

// In frames, between attempts at a corner.
constexpr int FIRST_PAUSE = 30;
constexpr int LONGEST_PAUSE = 3000;

static int least(int a, int b) {
    return a < b ? a : b;
}

static bool is_still(const khora_map* map) {
    return map->visible && map->state == KHORA_MAP_FRESH;
}

// A level that falls meanwhile only slows it down, and one that rises starts it again.
static bool can_go_on(const khora_shadows* shadows) {
    const khora_sharpening* job = &shadows->sharpening;
    const khora_map* map = job->map < shadows->map_count ? &shadows->maps[job->map] : nullptr;
    return map != nullptr && is_still(map) && map->drawn_serial == job->drawn_serial &&
           map->resolution < job->resolution &&
           job->resolution >= khora_shadow_resolution(map->tile.size, shadows->last_scale);
}

static bool start_next(khora_shadows* shadows) {
    for (int i = 0; i < shadows->map_count; i++) {
        const khora_map* map = &shadows->maps[i];
        int wanted = khora_shadow_resolution(map->tile.size, shadows->last_scale);
        if (is_still(map) && map->resolution < wanted) {
            shadows->sharpening = (khora_sharpening){.map = i, .drawn_serial = map->drawn_serial, .resolution = wanted};
            return true;
        }
    }
    return false;
}

static khora_patch next_patch(const khora_sharpening* job, int coarse) {
    if (job->row == job->resolution) {
        return (khora_patch){0, 0, coarse, coarse};
    }
    int left = job->row < coarse ? coarse : 0;
    int bottom = job->row < coarse ? coarse : job->resolution;
    int width = job->resolution - left;
    return (khora_patch){left, job->row, width, least(BAND_TEXELS / width, bottom - job->row)};
}

bool khora_plan_sharpening(khora_shadows* shadows, uint64_t serial, khora_pool* pool) {
    khora_sharpening* job = &shadows->sharpening;
    job->planned = false;
    if (!can_go_on(shadows) && !start_next(shadows)) {
        return true;
    }
    if (serial < job->resume_serial) {
        return true;
    }
    const khora_map* map = &shadows->maps[job->map];
    job->patch = next_patch(job, map->resolution);
    khora_view view = khora_patch_view(&map->drawn_view, job->patch, job->resolution);
    job->culled_view = khora_cull(shadows->list, &view, pool, &job->counts);
    job->planned = job->culled_view >= 0;
    return job->planned;
}

// A corner counts as a whole map, of which the coarse map's level draws just as much.
float khora_sharpening_texels(const khora_shadows* shadows) {
    const khora_sharpening* job = &shadows->sharpening;
    float size = (float)shadows->maps[job->map].tile.size;
    return job->row == job->resolution ? size * size : (float)job->patch.width * (float)job->patch.height;
}

int khora_sharpening_rows(khora_shadows* shadows, float scale) {
    khora_sharpening* job = &shadows->sharpening;
    const khora_map* map = &shadows->maps[job->map];
    if (job->row < job->resolution) {
        return least((int)khora_max((float)job->patch.height * scale * scale, FEWEST_ROWS), job->patch.height);
    }
    if (khora_shadow_resolution(map->tile.size, scale) >= map->resolution) {
        return job->patch.height;
    }
    job->pause = least(2 * job->pause + FIRST_PAUSE, LONGEST_PAUSE);
    job->resume_serial = shadows->serial + (uint64_t)job->pause;
    return 0;
}

void khora_advance_sharpening(khora_shadows* shadows, int rows) {
    khora_sharpening* job = &shadows->sharpening;
    if (job->row == job->resolution) {
        shadows->maps[job->map].resolution = job->resolution;
    } else {
        job->row += rows;
    }
}
