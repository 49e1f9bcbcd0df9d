// A line or a point is drawn a little nearer than it is, so that one that lies on a surface is not lost in it.
fn bring_forward(clip: vec4f) -> vec4f {
    let parallel = clip.w == 1.0;
    return vec4f(clip.xy, clip.z * select(1.003, 1.00001, parallel), clip.w);
}
