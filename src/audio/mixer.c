// The mixer's blocks, and the handing over of scores.
#include "audio/mixer.h"

#include <string.h>

enum { SCORE_MASK = 3, SCORE_IS_NEW = 4 };

static khora_kernels choose_kernels([[maybe_unused]] bool baseline) {
#ifdef KHORA_HAS_AVX2_KERNELS
    if (!baseline && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return khora_avx2_kernels();
    }
#endif
    return khora_baseline_kernels();
}

khora_mixer* khora_mixer_create(const khora_audio_desc* desc) {
    khora_mixer* mixer = khora_allocate(&desc->allocator, 1, sizeof *mixer);
    if (mixer == nullptr) {
        return nullptr;
    }
    size_t voices = (size_t)desc->max_voices;
    mixer->players = khora_allocate(&desc->allocator, voices, sizeof *mixer->players);
    mixer->progress = khora_allocate(&desc->allocator, voices, sizeof *mixer->progress);
    mixer->scores[0].parts = khora_allocate_uninitialized(&desc->allocator, 3 * voices, sizeof(khora_part));
    if (mixer->players == nullptr || mixer->progress == nullptr || mixer->scores[0].parts == nullptr) {
        khora_mixer_destroy(mixer, &desc->allocator);
        return nullptr;
    }
    mixer->scores[1].parts = mixer->scores[0].parts + voices;
    mixer->scores[2].parts = mixer->scores[1].parts + voices;
    mixer->playing = 1;
    atomic_init(&mixer->spare, 2);
    mixer->sample_rate = desc->sample_rate;
    mixer->kernels = choose_kernels(desc->baseline_mixer);
    khora_limiter_init(&mixer->limiter, desc->sample_rate);
    return mixer;
}

void khora_mixer_destroy(khora_mixer* mixer, const khora_allocator* allocator) {
    if (mixer != nullptr) {
        khora_release(allocator, mixer->players);
        khora_release(allocator, mixer->progress);
        khora_release(allocator, mixer->scores[0].parts);
        khora_release(allocator, mixer);
    }
}

khora_score* khora_mixer_draft(khora_mixer* mixer) {
    return &mixer->scores[mixer->drafting];
}

void khora_mixer_publish(khora_mixer* mixer) {
    mixer->drafting = atomic_exchange(&mixer->spare, mixer->drafting | SCORE_IS_NEW) & SCORE_MASK;
}

// One block that was pre-empted says little about the cost of the next, so the estimate rises only so fast.
static void note_load(khora_mixer* mixer, int64_t nanoseconds) {
    float load = atomic_load_explicit(&mixer->load, memory_order_relaxed);
    float measured = (float)nanoseconds * 1e-9f * (float)mixer->sample_rate / KHORA_AUDIO_BLOCK;
    load = khora_lerp(load, khora_min(measured, 2 * load + 0.001f), 0.5f);
    atomic_store_explicit(&mixer->load, load, memory_order_relaxed);
}

static void mix_block(khora_mixer* mixer) {
    int64_t began = khora_now(nullptr);
    if ((atomic_load(&mixer->spare) & SCORE_IS_NEW) != 0) {
        mixer->playing = atomic_exchange(&mixer->spare, mixer->playing) & SCORE_MASK;
        mixer->glide_left = mixer->scores[mixer->playing].glide_blocks;
    }
    mixer->glide_left -= mixer->glide_left > 0;
    mixer->glide_gap = (float)mixer->glide_left / (float)(mixer->glide_left + 1);

    const khora_score* score = &mixer->scores[mixer->playing];
    memset(mixer->ears, 0, sizeof mixer->ears);
    khora_mixer_play(mixer, score);
    mixer->resampler = score->resampler;
    khora_limiter_run(&mixer->limiter, mixer->ears[0], mixer->ears[1], mixer->output);
    mixer->output_left = KHORA_AUDIO_BLOCK;
    note_load(mixer, khora_now(nullptr) - began);
}

void khora_mixer_run(khora_mixer* mixer, float* samples, size_t frames) {
    for (size_t done = 0; done < frames;) {
        if (mixer->output_left == 0) {
            mix_block(mixer);
        }
        size_t count = frames - done < mixer->output_left ? frames - done : mixer->output_left;
        const float* next = mixer->output + 2 * (KHORA_AUDIO_BLOCK - mixer->output_left);
        memcpy(samples + 2 * done, next, 2 * count * sizeof(float));
        mixer->output_left -= count;
        done += count;
    }
    atomic_fetch_add(&mixer->frames, frames);
}
