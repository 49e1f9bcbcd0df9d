// Checks that the two engines drew the same thing. They never agree exactly: Filament squares the fade at the end of a
// light's range, adds multiple scattering, and has its own shadow filter. So blocks of pixels are compared.
#include "render.h"

#include <stdlib.h>

constexpr int BLOCK = 16;
constexpr int MEAN_LIMIT = 10; // In steps of 8-bit sRGB.
constexpr int OUTLIER = 25;
constexpr double OUTLIER_SHARE_LIMIT = 0.01;

static void save(const khora_image* image, const char* stem, const char* who) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s-%s.png", stem, who);
    khora_error error;
    bench_require(khora_image_save(image, path, &error) == KHORA_OK, error.message);
}

// The largest difference between the mean colours of one block.
static double block_difference(const uint8_t* a, const uint8_t* b, int left, int top) {
    int sums[3] = {};
    for (int i = 0; i < BLOCK * BLOCK; i++) {
        size_t pixel = 4 * (size_t)((top + i / BLOCK) * WIDTH + left + i % BLOCK);
        for (size_t channel = 0; channel < 3; channel++) {
            sums[channel] += a[pixel + channel] - b[pixel + channel];
        }
    }
    return fmax(abs(sums[0]), fmax(abs(sums[1]), abs(sums[2]))) / (BLOCK * BLOCK);
}

void compare_pictures(const khora_image* ours, const char* stem) {
    const size_t size = (size_t)4 * WIDTH * HEIGHT;
    uint8_t* theirs = khora_allocate(nullptr, size, 1);
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s.rgba", stem);
    FILE* file = fopen(path, "rb");
    bench_require(theirs != nullptr && file != nullptr && fread(theirs, 1, size, file) == size,
                  "Filament saved no picture");
    fclose(file);
    remove(path);
    for (size_t alpha = 3; alpha < size; alpha += 4) {
        theirs[alpha] = 255;
    }
    save(ours, stem, "khora");
    save(&(khora_image){.width = WIDTH, .height = HEIGHT, .pixels = theirs}, stem, "filament");

    const double block_share = (double)(BLOCK * BLOCK) / (WIDTH * HEIGHT);
    double mean = 0;
    double outliers = 0;
    for (int top = 0; top < HEIGHT; top += BLOCK) {
        for (int left = 0; left < WIDTH; left += BLOCK) {
            double difference = block_difference(ours->pixels, theirs, left, top);
            mean += difference * block_share;
            outliers += difference > OUTLIER ? block_share : 0;
        }
    }
    khora_release(nullptr, theirs);
    fprintf(stderr, "%s-*.png differ by %.1f of 255 on average, and by over %d in %.1f%% of their area\n", stem, mean,
            OUTLIER, 100 * outliers);
    bench_require(mean <= MEAN_LIMIT && outliers <= OUTLIER_SHARE_LIMIT, "the two pictures do not show the same work");
}
