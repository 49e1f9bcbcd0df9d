#include "peer.h"

#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/PhysicsSystem.h>

using namespace JPH;

struct bare_jolt {
    BroadPhaseLayerInterfaceTable layers{2, 2};
    ObjectVsBroadPhaseLayerFilter every_tree;
    ObjectLayerPairFilter every_pair;
    TempAllocatorImpl scratch{160 << 20};
    JobSystemThreadPool jobs{cMaxPhysicsJobs, cMaxPhysicsBarriers, BENCH_THREADS - 1};
    PhysicsSystem system;
    BodyIDVector boxes;
};

bare_jolt* bare_create() {
    auto* bare = new bare_jolt;
    bare->layers.MapObjectToBroadPhaseLayer(0, BroadPhaseLayer(0));
    bare->layers.MapObjectToBroadPhaseLayer(1, BroadPhaseLayer(1));
    bare->system.Init(1 << 16, 0, 3 << 17, 1 << 17, bare->layers, bare->every_tree, bare->every_pair);
    PhysicsSettings settings;
    settings.mPenetrationSlop = 0.01f;
    bare->system.SetPhysicsSettings(settings);
    BodyCreationSettings floor(new BoxShape(Vec3(FLOOR_SIZE, 1, FLOOR_SIZE) / 2), Vec3(0, -0.5f, 0), Quat::sIdentity(),
                               EMotionType::Static, 0);
    floor.mFriction = 0.5f;
    bare->system.GetBodyInterfaceNoLock().CreateAndAddBody(floor, EActivation::DontActivate);
    return bare;
}

void bare_destroy(bare_jolt* bare) {
    delete bare;
}

void bare_add_boxes(bare_jolt* bare, const khora_vec3* positions, int count) {
    BodyInterface& bodies = bare->system.GetBodyInterfaceNoLock();
    BodyCreationSettings box(new BoxShape(Vec3::sReplicate(0.5f)), Vec3::sZero(), Quat::sIdentity(),
                             EMotionType::Dynamic, 1);
    box.mFriction = 0.5f;
    box.mLinearDamping = 0;
    box.mAngularDamping = 0;
    box.mAllowSleeping = false;
    for (int i = 0; i < count; i++) {
        box.mPosition = Vec3(positions[i].x, positions[i].y, positions[i].z);
        bare->boxes.push_back(bodies.CreateBody(box)->GetID());
    }
    bodies.AddBodiesFinalize(bare->boxes.data(), count, bodies.AddBodiesPrepare(bare->boxes.data(), count),
                             EActivation::Activate);
}

void bare_step(bare_jolt* bare) {
    bare->system.Update(1.0f / 60, 1, &bare->scratch, &bare->jobs);
}

int bare_awake(const bare_jolt* bare) {
    return static_cast<int>(bare->system.GetNumActiveBodies(EBodyType::RigidBody));
}

double bare_mean_height(const bare_jolt* bare) {
    double sum = 0;
    for (const BodyID id : bare->boxes) {
        sum += bare->system.GetBodyInterfaceNoLock().GetPosition(id).GetY();
    }
    return sum / static_cast<double>(bare->boxes.size());
}

float bare_cast_ray(const bare_jolt* bare, khora_vec3 from, khora_vec3 to, khora_vec3* normal) {
    const RRayCast ray(Vec3(from.x, from.y, from.z), Vec3(to.x - from.x, to.y - from.y, to.z - from.z));
    RayCastResult hit;
    if (!bare->system.GetNarrowPhaseQueryNoLock().CastRay(ray, hit)) {
        return 0;
    }
    const Body* body = bare->system.GetBodyLockInterfaceNoLock().TryGetBody(hit.mBodyID);
    const Vec3 out = body->GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, ray.GetPointOnRay(hit.mFraction));
    *normal = {out.GetX(), out.GetY(), out.GetZ()};
    return hit.mFraction * ray.mDirection.Length();
}
