// How the shadow atlas is divided. The layout follows from the scene's lights alone, so that neither the camera nor the
// strategy ever moves a map.
#pragma once

#include <khora/base.h>

typedef struct khora_atlas_layout {
    int sun_tiles;
    int sun_size; // In texels.
    int local_size;
    int width;
    int height;
} khora_atlas_layout;

typedef struct khora_tile {
    int x;
    int y;
    int size;
} khora_tile;

// Fits the tiles, halving them as often as it takes. `size` is the most for a sun's.
khora_atlas_layout khora_lay_out_atlas(int sun_tiles, int local_tiles, int size);

// The sun tiles come first.
khora_tile khora_atlas_tile(const khora_atlas_layout* layout, int index);
