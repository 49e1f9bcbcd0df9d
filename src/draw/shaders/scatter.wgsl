// Moves changed records to their slots.
#include "draw/object.wgsl"

@group(0) @binding(0) var<storage, read> updates: array<Object>; // The first holds only the number of the rest.
@group(0) @binding(1) var<storage, read_write> objects: array<Object>;

@compute @workgroup_size(64)
fn scatter(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * 64u + id.x;
    if (index < updates[0].slot) {
        let update = updates[index + 1u];
        objects[update.slot] = update;
    }
}
