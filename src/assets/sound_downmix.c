// From any number of interleaved channels to one or two separate ones, with the weights of ITU-R BS.775.
#include "assets/sound_data.h"

#include <math.h>

constexpr float HALF_POWER = 0.70710678f;
constexpr float LOUDEST = 1000.0f;   // Keeps the sum of any number of voices finite.
constexpr float FAINTEST = 1.0e-12f; // Below this, products would be denormal, and slow.

void khora_downmix_place(khora_downmix* downmix, int channel, char speaker) {
    float* shares = downmix->shares[channel];
    float share = speaker == 'L' || speaker == 'R' ? 1 : HALF_POWER;
    shares[0] = speaker == 'L' || speaker == 'l' || speaker == 'C' ? share : 0;
    shares[1] = speaker == 'R' || speaker == 'r' || speaker == 'C' ? share : 0;
}

void khora_downmix_init(khora_downmix* downmix, int channels, bool vorbis_order) {
    static const char* const layouts[2][8] = {
        {"L", "LR", "LRC", "LRlr", "LRClr", "LRC-lr", "LRC-Clr", "LRC-lrlr"},
        {"L", "LR", "LCR", "LRlr", "LCRlr", "LCRlr-", "LCRlrC-", "LCRlrlr-"},
    };
    downmix->channels = channels;
    for (int i = 0; i < channels; i++) {
        if (channels <= KHORA_COUNT(layouts[0])) {
            khora_downmix_place(downmix, i, layouts[vorbis_order][channels - 1][i]);
        } else {
            // No layout is usual, so they are taken as pairs.
            downmix->shares[i][i % 2] = sqrtf(2.0f / (float)channels);
            downmix->shares[i][1 - i % 2] = 0;
        }
    }
}

static float tamed(float sample) {
    float size = fabsf(sample);
    float bounded = size < LOUDEST ? sample : copysignf(LOUDEST, sample);
    return size > FAINTEST ? bounded : 0;
}

void khora_downmix_apply(const khora_downmix* downmix, const float* samples, size_t frames, float* const* channels,
                         size_t offset) {
    size_t count = (size_t)downmix->channels;
    for (size_t side = 0; side < 2 && side < count; side++) {
        float* output = channels[side] + offset;
        for (size_t frame = 0; frame < frames && count <= 2; frame++) {
            output[frame] = tamed(samples[frame * count + side]);
        }
        for (size_t frame = 0; frame < frames && count > 2; frame++) {
            float sum = 0;
            for (size_t i = 0; i < count; i++) {
                sum += tamed(samples[frame * count + i]) * downmix->shares[i][side];
            }
            output[frame] = sum;
        }
    }
}
