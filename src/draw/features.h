// What a shader is specialised for. Each feature but the last is a name that shaders can test with #if.
#pragma once

#include <khora/material.h>

typedef uint64_t feature_set;

// The lowest bits are the material's textures, by role.
enum {
    FEATURE_UV0 = KHORA_TEXTURE_ROLE_COUNT,
    FEATURE_UV1,
    FEATURE_NORMALS,
    FEATURE_TANGENTS,
    FEATURE_COLORS,
    FEATURE_SKINNED,
    FEATURE_MORPHED,
    FEATURE_UV_TRANSFORM,
    FEATURE_MASK,
    FEATURE_BLEND,
    FEATURE_DOUBLE_SIDED,
    FEATURE_UNLIT,
    FEATURE_CLEARCOAT,
    FEATURE_SHEEN,
    FEATURE_TRANSMISSION,
    FEATURE_VOLUME,
    FEATURE_LINES,
    FEATURE_POINTS,
    FEATURE_FACELESS, // Lines or points that are unlit only for want of normals.
    FEATURE_MIRRORED,
};

enum { FEATURE_NAMED_COUNT = FEATURE_MIRRORED };

#define FEATURE(name) ((feature_set)1 << FEATURE_##name)
#define TEXTURE(role) ((feature_set)1 << KHORA_TEXTURE_##role)
constexpr feature_set ALL_TEXTURES = ((feature_set)1 << KHORA_TEXTURE_ROLE_COUNT) - 1;

// Each is also a @location.
typedef enum vertex_stream {
    STREAM_POSITION,
    STREAM_NORMAL,
    STREAM_TANGENT,
    STREAM_UV0,
    STREAM_UV1,
    STREAM_COLOR,
    STREAM_JOINTS,
    STREAM_WEIGHTS,
    STREAM_COUNT,
} vertex_stream;

// A bit for each stream that a shader with these features reads.
static inline unsigned streams_read(feature_set features) {
    const feature_set needs[STREAM_COUNT] = {0,
                                             FEATURE(NORMALS),
                                             FEATURE(TANGENTS),
                                             FEATURE(UV0),
                                             FEATURE(UV1),
                                             FEATURE(COLORS),
                                             FEATURE(SKINNED),
                                             FEATURE(SKINNED)};
    unsigned streams = 0;
    for (int i = 0; i < STREAM_COUNT; i++) {
        streams |= (features & needs[i]) == needs[i] ? 1U << i : 0;
    }
    return streams;
}
