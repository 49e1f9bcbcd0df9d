// The shadow agent, which draws depth maps for the lights that cast shadows.
//
// It hands them to the render lanes as the `khora_shadow_maps` on the blackboard. A map is drawn again only when its
// light, or something that it sees, has changed.
#pragma once

#include <khora/runtime.h>

KHORA_BEGIN_DECLARATIONS

/// Lights past this many still shine, but without shadows, and a warning says so.
#define KHORA_MAX_SHADOW_LIGHTS 1024

typedef struct khora_shadow_desc {
    /// Texels along a sun's cascade at full quality, and twice those of a spot or point light's map: a power of two
    /// from 256 to 4,096. Maps are smaller when that many would not fit the atlas. Default 2,048.
    int size;

    /// A sun's shadows fade out this far from the camera, which makes the nearer ones sharper. Default: they do not.
    float distance;
} khora_shadow_desc;

/// Adds the agent "shadow", with its lane ShadowPass, to a runtime that has a `khora_drawing_service`. The runtime owns
/// it. `desc` may be null. On the frame thread, between frames; zero on failure, which without that service is
/// KHORA_ERROR_MISSING_SERVICE.
KHORA_API khora_agent_id khora_add_shadow_agent(khora_runtime* runtime, const khora_shadow_desc* desc,
                                                khora_error* error);

/// On the deck after each frame with shadows.
typedef struct khora_shadow_report {
    int maps;         ///< Those that the camera can see.
    int maps_drawn;   ///< The others were reused.
    int maps_coarse;  ///< Those that are still being sharpened to the level's size.
    size_t triangles; ///< In the maps drawn, at full detail.
} khora_shadow_report;
KHORA_SLOT(khora_shadow_report)

KHORA_END_DECLARATIONS
