// Floats to integers. WGSL's own conversions saturate, which a software GPU does one pixel at a time; here the integer
// is read from the low bits of a float that has no room for a fraction.

const NO_FRACTION = 8388608.0;

// The whole part of a number from 0 to 4 million.
fn whole(x: f32) -> u32 {
    return bitcast<u32>(floor(x) + NO_FRACTION) & 0x7FFFFFu;
}

fn whole_pixel(pixel: vec2f) -> vec2i {
    return vec2i(vec2u(whole(pixel.x), whole(pixel.y)));
}
