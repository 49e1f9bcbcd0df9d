// Mirrors: the stand-ins through which gameplay bodies push debris, and are never pushed back.
#include "physics/simulation.h"

void khora_add_mirror(khora_physics* physics, khora_rigid* rigid) {
    if (physics->debris.jolt == nullptr || rigid->kind == KHORA_BODY_COSMETIC) {
        return;
    }
    khora_remove_mirror(physics, rigid);
    if (rigid->kind == KHORA_BODY_TRIGGER) {
        return;
    }
    khora_body settings = {.kind = rigid->kind == KHORA_BODY_STATIC ? KHORA_BODY_STATIC : KHORA_BODY_KINEMATIC,
                           .layers = rigid->layers,
                           .ignores = rigid->ignores};
    khora_jolt_body_desc desc = {&settings, khora_jolt_body_shape(rigid->body), rigid->pose,
                                 .friction = rigid->friction, .restitution = rigid->restitution};
    khora_error cause;
    const khora_rigid* mirror = khora_space_add(physics, &physics->debris, desc, nullptr, &cause);
    if (mirror != nullptr) {
        rigid->mirror = khora_jolt_slot(mirror->id) + 1;
    } else {
        khora_physics_report(physics, rigid->entity, &cause);
    }
}

void khora_remove_mirror(khora_physics* physics, khora_rigid* rigid) {
    if (rigid->mirror != 0) {
        khora_space_remove(&physics->debris, &physics->debris.rigids[rigid->mirror - 1]);
        rigid->mirror = 0;
    }
}

typedef struct mirror_pass {
    khora_space* debris;
    float duration;
} mirror_pass;

static bool move_mirror(void* state, khora_rigid* rigid) {
    const mirror_pass* pass = state;
    khora_rigid* mirror = rigid->mirror != 0 ? &pass->debris->rigids[rigid->mirror - 1] : nullptr;
    if (mirror != nullptr && !khora_pose_is_same(mirror->pose, rigid->pose)) {
        khora_space_move(pass->debris, mirror, rigid->pose, pass->duration);
    }
    return false;
}

void khora_move_mirrors(khora_physics* physics, float duration) {
    khora_sweep(&physics->gameplay, KHORA_LIST_AHEAD, move_mirror, &(mirror_pass){&physics->debris, duration});
}
