// From the render scale to the whole target.
#include "render/effect.wgsl"

@fragment
fn stretch(screen: Screen) -> @location(0) vec4f {
    return vec4f(sample_at(screen.uv * effect.size).rgb, 1.0);
}

// Catmull-Rom in five filtered samples: the two middle weights of each axis share one, and the corners, which weigh
// almost nothing, are left out. The result is held within the samples, so edges get no halo.
@fragment
fn sharp(screen: Screen) -> @location(0) vec4f {
    let place = screen.uv * effect.size;
    let base = floor(place - 0.5) + 0.5;
    let t = place - base;
    let before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let after = -0.5 * t * t * (1.0 - t);
    let inner = 1.0 - before - after;
    let middle = base + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;

    let center = sample_at(middle).rgb;
    let left = sample_at(vec2f(base.x - 1.0, middle.y)).rgb;
    let right = sample_at(vec2f(base.x + 2.0, middle.y)).rgb;
    let above = sample_at(vec2f(middle.x, base.y - 1.0)).rgb;
    let below = sample_at(vec2f(middle.x, base.y + 2.0)).rgb;
    let color = center + (left - center) * before.x + (right - center) * after.x + (above - center) * before.y +
                (below - center) * after.y;
    let lowest = min(min(min(left, right), min(above, below)), center);
    let highest = max(max(max(left, right), max(above, below)), center);
    return vec4f(clamp(color, lowest, highest), 1.0);
}
