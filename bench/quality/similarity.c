// SSIM, after Wang, Bovik, Sheikh and Simoncelli (2004), over 8x8 windows of each colour channel.
#include "quality.h"

constexpr int WINDOW = 8;
constexpr int STRIDE = 4;

static double window_similarity(const uint8_t* a, const uint8_t* b) {
    int sum_a = 0;
    int sum_b = 0;
    int squares = 0;
    int products = 0;
    for (int i = 0; i < WINDOW * WINDOW; i++) {
        int at = 4 * (i / WINDOW * WIDTH + i % WINDOW);
        sum_a += a[at];
        sum_b += b[at];
        squares += a[at] * a[at] + b[at] * b[at];
        products += a[at] * b[at];
    }
    const double count = WINDOW * WINDOW;
    const double mean_floor = 2.55 * 2.55;
    const double variance_floor = 7.65 * 7.65;
    double mean_product = sum_a / count * (sum_b / count);
    double mean_squares = sum_a / count * (sum_a / count) + sum_b / count * (sum_b / count);
    return (2 * mean_product + mean_floor) / (mean_squares + mean_floor) *
           (2 * (products / count - mean_product) + variance_floor) / (squares / count - mean_squares + variance_floor);
}

double dissimilarity(const uint8_t* a, const uint8_t* b) {
    double sum = 0;
    int count = 0;
    for (size_t top = 0; top + WINDOW <= HEIGHT; top += STRIDE) {
        for (size_t left = 0; left + WINDOW <= WIDTH; left += STRIDE) {
            for (size_t channel = 0; channel < 3; channel++) {
                size_t at = 4 * (top * WIDTH + left) + channel;
                sum += window_similarity(a + at, b + at);
                count++;
            }
        }
    }
    return fmax(1 - sum / count, 0);
}
