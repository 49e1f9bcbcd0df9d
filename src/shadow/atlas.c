// Squares whose sides are powers of two pack without gaps along a Z-order curve, if the largest come first.
#include "shadow/atlas.h"

constexpr int64_t USUAL_AREA = (int64_t)8192 * 4096; // 128 MiB.
constexpr int SMALLEST_TILE = 64;

static int64_t area_of(int count, int size) {
    return (int64_t)count * size * size;
}

khora_atlas_layout khora_lay_out_atlas(int sun_tiles, int local_tiles, int size) {
    khora_atlas_layout layout = {.sun_tiles = sun_tiles, .sun_size = size, .local_size = size / 2};
    int64_t limit = area_of(4, size) > USUAL_AREA ? area_of(4, size) : USUAL_AREA;
    int64_t sun_area = area_of(sun_tiles, layout.sun_size);
    int64_t local_area = area_of(local_tiles, layout.local_size);
    while (sun_area + local_area > limit) {
        bool suns_give_way = sun_area > local_area || layout.local_size == SMALLEST_TILE;
        if (suns_give_way && layout.sun_size > layout.local_size) {
            layout.sun_size /= 2;
        } else {
            layout.local_size /= 2;
        }
        sun_area = area_of(sun_tiles, layout.sun_size);
        local_area = area_of(local_tiles, layout.local_size);
    }
    layout.width = SMALLEST_TILE;
    layout.height = SMALLEST_TILE;
    while ((int64_t)layout.width * layout.height < sun_area + local_area) {
        *(layout.width == layout.height ? &layout.width : &layout.height) *= 2;
    }
    return layout;
}

khora_tile khora_atlas_tile(const khora_atlas_layout* layout, int index) {
    bool sun = index < layout->sun_tiles;
    int64_t start =
        sun ? area_of(index, layout->sun_size)
            : area_of(layout->sun_tiles, layout->sun_size) + area_of(index - layout->sun_tiles, layout->local_size);
    khora_tile tile = {.size = sun ? layout->sun_size : layout->local_size};
    for (int bit = 0; start != 0; bit++, start >>= 2) {
        tile.x |= (int)(start & 1) << bit;
        tile.y |= (int)(start >> 1 & 1) << bit;
    }
    return tile;
}
