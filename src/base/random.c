// Seeded random numbers (SplitMix64) and hashing (FNV-1a).
#include <khora/base.h>

uint64_t khora_random_bits(khora_random* random) {
    random->state += 0x9E3779B97F4A7C15U;
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

int khora_random_below(khora_random* random, int bound) {
    return (int)(((khora_random_bits(random) >> 32) * (uint64_t)bound) >> 32);
}

float khora_random_between(khora_random* random, float low, float high) {
    float fraction = (float)(khora_random_bits(random) >> 40) * 0x1p-24F;
    return low + ((high - low) * fraction);
}

uint64_t khora_hash(uint64_t seed, const void* bytes, size_t size) {
    uint64_t hash = seed ^ 0xCBF29CE484222325U;
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const unsigned char*)bytes)[i]) * 0x100000001B3U;
    }
    return hash;
}
