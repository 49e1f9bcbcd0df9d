// Anti-aliasing by finding edges in the finished picture, after Lottes's FXAA: follow an edge to its two ends, and
// blend across it by as much as a straight line through the nearer step would cover. Luma is in alpha.
#include "render/effect.wgsl"

// How far it is along the edge until the luma leaves `level`, and by how much it does.
fn find_end(start: vec2f, along: vec2f, level: f32, tolerance: f32) -> vec2f {
    var distance = 1.0;
    var change = sample_at(start + along).a - level;
    for (var stride = 1.0; stride < 8.0 && abs(change) < tolerance; stride *= 1.6) {
        distance += stride;
        change = sample_at(start + along * distance).a - level;
    }
    return vec2f(distance, change);
}

// `sides` holds the lumas to the left, to the right, above and below.
fn blend_edge(pixel: vec2f, luma: f32, sides: vec4f, contrast: f32) -> vec3f {
    let level_edge = abs(sides.z + sides.w - 2.0 * luma) >= abs(sides.x + sides.y - 2.0 * luma);
    let pair = select(sides.xy, sides.zw, level_edge) - luma;
    let first = abs(pair.x) >= abs(pair.y);
    let rise = select(pair.y, pair.x, first);
    let along = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), level_edge);
    let across = along.yx * select(1.0, -1.0, first);

    let start = pixel + 0.5 * across;
    let back = find_end(start, -along, luma + 0.5 * rise, 0.25 * abs(rise));
    let ahead = find_end(start, along, luma + 0.5 * rise, 0.25 * abs(rise));
    let nearer = select(ahead, back, back.x < ahead.x);
    let covered = select(0.0, 0.5 - nearer.x / (back.x + ahead.x), nearer.y * rise > 0.0);

    // A lone pixel has no edge to follow. It is softened only a little, since it may be a point or fine print.
    let lone = saturate(abs(dot(sides, vec4f(0.25)) - luma) / contrast);
    return sample_at(pixel + across * max(covered, 0.25 * lone * lone)).rgb;
}

fn load_at(pixel: vec2i) -> vec4f {
    return textureLoad(source, clamp(pixel, vec2i(0), vec2i(effect.size) - 1), 0);
}

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let pixel = screen.pixel.xy;
    let at = whole_pixel(pixel);
    let center = load_at(at);

    // Two of the four neighbours are in this pixel's 2 by 2 quad, and derivatives give those for nothing.
    let odd = (at & vec2i(1)) == vec2i(1);
    let outwards = select(vec2i(-1), vec2i(1), odd);
    let inner = center.a - vec2f(dpdxFine(center.a), dpdyFine(center.a)) * vec2f(outwards);
    let outer = vec2f(load_at(at + vec2i(outwards.x, 0)).a, load_at(at + vec2i(0, outwards.y)).a);
    let sides = vec4f(select(outer, inner, odd), select(inner, outer, odd)).xzyw;
    let brightest = max(max(max(sides.x, sides.y), max(sides.z, sides.w)), center.a);
    let contrast = brightest - min(min(min(sides.x, sides.y), min(sides.z, sides.w)), center.a);
    if (contrast < max(0.05, 0.14 * brightest)) {
        return vec4f(center.rgb, 1.0);
    }
    return vec4f(blend_edge(pixel, center.a, sides, contrast), 1.0);
}
