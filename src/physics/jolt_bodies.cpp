// Jolt's bodies and characters.
#include "physics/jolt_binding.hpp"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>

using namespace JPH;
using namespace khora;

namespace {

BodyInterface& bodies_of(khora_jolt_space* space) {
    return system_of(space).GetBodyInterfaceNoLock();
}

layer layer_for(khora_body_kind kind) {
    switch (kind) {
    case KHORA_BODY_STATIC:
        return static_layer;
    case KHORA_BODY_KINEMATIC:
        return kinematic_layer;
    case KHORA_BODY_TRIGGER:
        return trigger_layer;
    default:
        return dynamic_layer;
    }
}

MassProperties mass_of(const khora_body& body, const Shape* shape) {
    MassProperties mass = shape->GetMassProperties();
    // What is flat has no volume to weigh.
    const Vec3 size = shape->GetLocalBounds().GetSize();
    if (shape->GetVolume() <= 1e-4f * Cubed(size.ReduceMax())) {
        mass.SetMassAndInertiaOfSolidBox(Vec3::sMax(size, Vec3::sReplicate(0.01f * size.ReduceMax() + 1e-4f)), 1);
    }
    mass.ScaleToMass(body.mass);
    if (body.inertia.x > 0) {
        mass.mInertia = Mat44::sScale(convert(body.inertia));
        mass.Rotate(Mat44::sRotation(convert(body.inertia_rotation)));
    }
    return mass;
}

BodyCreationSettings settings_for(const khora_jolt_body_desc& desc) {
    const khora_body& body = *desc.settings;
    const layer layer = layer_for(body.kind);
    const EMotionType moving = layer == dynamic_layer ? EMotionType::Dynamic : EMotionType::Kinematic;
    BodyCreationSettings settings(convert(desc.shape), convert(desc.pose.position), convert(desc.pose.rotation),
                                  layer == static_layer ? EMotionType::Static : moving, layer);
    settings.mIsSensor = layer == trigger_layer;
    settings.mUserData = settings.mIsSensor || body.reports_contacts ? 1 : 0;
    settings.mFriction = desc.friction;
    settings.mRestitution = desc.restitution;
    settings.mUseManifoldReduction = desc.friction >= 0;
    settings.mLinearDamping = body.damping;
    settings.mAngularDamping = body.angular_damping;
    settings.mGravityFactor = body.gravity_scale;
    settings.mMaxLinearVelocity = KHORA_MAX_SPEED;
    settings.mMaxAngularVelocity = KHORA_MAX_SPIN;
    settings.mAllowSleeping = !body.never_sleeps;
    settings.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
    settings.mMassPropertiesOverride.SetMassAndInertiaOfSolidBox(Vec3::sOne(), 1);
    if (layer == dynamic_layer) {
        settings.mMassPropertiesOverride = mass_of(body, convert(desc.shape));
        const bool sweeps = !body.discrete && convert(desc.shape)->GetInnerRadius() > 0;
        settings.mMotionQuality = sweeps ? EMotionQuality::LinearCast : EMotionQuality::Discrete;
        if (body.fixed_rotation) {
            settings.mAllowedDOFs =
                EAllowedDOFs::TranslationX | EAllowedDOFs::TranslationY | EAllowedDOFs::TranslationZ;
        }
    }
    return settings;
}

CharacterVirtual& character_of(khora_jolt_character* character) {
    return *reinterpret_cast<CharacterVirtual*>(character);
}

class character_filter final : public BodyFilter {
public:
    character_filter(const GroupFilter& filter, uint32_t slot) : pairs(&filter), own(nullptr, slot, 0) {
    }
    [[nodiscard]] bool ShouldCollide(const BodyID& id) const override {
        return id.GetIndex() != own.GetGroupID() && pairs->CanCollide(own, {nullptr, id.GetIndex(), 0});
    }

private:
    const GroupFilter* pairs;
    CollisionGroup own;
};

} // namespace

khora_jolt_body* khora_jolt_body_create(khora_jolt_space* space, const khora_jolt_body_desc* desc, uint32_t* id) {
    const BodyCreationSettings settings = settings_for(*desc);
    Body* body = desc->id != nullptr ? bodies_of(space).CreateBodyWithID(BodyID(*desc->id), settings)
                                     : bodies_of(space).CreateBody(settings);
    if (body == nullptr) {
        return nullptr;
    }
    if (desc->id != nullptr) {
        bodies_of(space).InvalidateContactCache(body->GetID());
    }
    body->SetCollisionGroup({desc->filtered ? &filter_of(space) : nullptr, body->GetID().GetIndex(), 0});
    *id = body->GetID().GetIndexAndSequenceNumber();
    return reinterpret_cast<khora_jolt_body*>(body);
}

void khora_jolt_insert(khora_jolt_space* space, uint32_t* ids, size_t count) {
    auto* list = reinterpret_cast<BodyID*>(ids);
    const int number = static_cast<int>(count);
    BodyInterface& bodies = bodies_of(space);
    bodies.AddBodiesFinalize(list, number, bodies.AddBodiesPrepare(list, number), EActivation::DontActivate);
}

void khora_jolt_body_destroy(khora_jolt_space* space, khora_jolt_body* body) {
    const BodyID id = convert(body).GetID();
    if (convert(body).IsInBroadPhase()) {
        bodies_of(space).RemoveBody(id);
    }
    bodies_of(space).DestroyBody(id);
}

const khora_jolt_shape* khora_jolt_body_shape(const khora_jolt_body* body) {
    return reinterpret_cast<const khora_jolt_shape*>(convert(body).GetShape());
}

bool khora_jolt_read_pose(const khora_jolt_body* body, khora_pose* pose) {
    *pose = {convert(convert(body).GetPosition()), convert(convert(body).GetRotation())};
    return convert(body).IsActive();
}

khora_vec3 khora_jolt_center(const khora_jolt_body* body) {
    return convert(convert(body).GetCenterOfMassPosition());
}

khora_motion khora_jolt_motion(const khora_jolt_body* body) {
    const Body& source = convert(body);
    return {convert(source.GetLinearVelocity()), convert(source.GetAngularVelocity()), source.IsActive()};
}

void khora_jolt_set_pose(khora_jolt_space* space, khora_jolt_body* body, khora_pose pose) {
    bodies_of(space).SetPositionAndRotation(convert(body).GetID(), convert(pose.position), convert(pose.rotation),
                                            EActivation::DontActivate);
}

void khora_jolt_set_velocity(khora_jolt_body* body, khora_vec3 velocity, khora_vec3 angular_velocity) {
    convert(body).SetLinearVelocityClamped(convert(velocity));
    convert(body).SetAngularVelocityClamped(convert(angular_velocity));
}

void khora_jolt_steer(khora_jolt_body* body, khora_pose target, float duration) {
    convert(body).MoveKinematic(convert(target.position), convert(target.rotation), duration);
}

void khora_jolt_add_force(khora_jolt_body* body, khora_vec3 force, khora_vec3 torque) {
    convert(body).AddForce(convert(force));
    convert(body).AddTorque(convert(torque));
}

void khora_jolt_add_impulse(khora_jolt_body* body, khora_vec3 impulse, khora_vec3 angular_impulse) {
    convert(body).AddImpulse(convert(impulse));
    convert(body).AddAngularImpulse(convert(angular_impulse));
}

void khora_jolt_set_awake(khora_jolt_space* space, khora_jolt_body* body, bool awake) {
    if (awake) {
        bodies_of(space).ActivateBody(convert(body).GetID());
    } else {
        bodies_of(space).DeactivateBody(convert(body).GetID());
    }
}

void khora_jolt_allow_sleep(khora_jolt_body* body, bool allowed) {
    convert(body).SetAllowSleeping(allowed);
}

void khora_jolt_wake_neighbors(khora_jolt_space* space, const khora_jolt_body* body) {
    AABox reach = convert(body).GetWorldSpaceBounds();
    reach.ExpandBy(Vec3::sReplicate(0.05f));
    // The trees' bounds lag behind their bodies', by however long ago they were rebuilt.
    struct waker final : CollideShapeBodyCollector {
        void AddHit(const BodyID& id) override {
            if (system->GetBodyLockInterfaceNoLock().TryGetBody(id)->GetWorldSpaceBounds().Overlaps(reach)) {
                system->GetBodyInterfaceNoLock().ActivateBody(id);
            }
        }
        PhysicsSystem* system = nullptr;
        AABox reach;
    } collector;
    collector.system = &system_of(space);
    collector.reach = reach;
    system_of(space).GetBroadPhaseQuery().CollideAABox(reach, collector, layer_set(1U << dynamic_layer));
}

size_t khora_jolt_find_near(const khora_jolt_space* space, khora_vec3 center, float radius, uint32_t* slots) {
    struct lister final : CollideShapeBodyCollector {
        void AddHit(const BodyID& id) override {
            *next++ = id.GetIndex();
        }
        uint32_t* next = nullptr;
    } collector;
    collector.next = slots;
    system_of(space).GetBroadPhaseQuery().CollideSphere(convert(center), radius, collector,
                                                        layer_set(1U << dynamic_layer));
    return static_cast<size_t>(collector.next - slots);
}

void khora_jolt_filter_body(khora_jolt_space* space, khora_jolt_body* body) {
    convert(body).GetCollisionGroup().SetGroupFilter(&filter_of(space));
}

void khora_jolt_hold(khora_jolt_space* space, khora_jolt_body* body, bool held) {
    bodies_of(space).SetMotionType(convert(body).GetID(), held ? EMotionType::Static : EMotionType::Dynamic,
                                   EActivation::DontActivate);
}

khora_jolt_character* khora_jolt_character_create(khora_jolt_space* space, const khora_character* settings,
                                                  const khora_jolt_shape* shape) {
    CharacterVirtualSettings wanted;
    wanted.mShape = convert(shape);
    wanted.mMaxSlopeAngle = settings->max_slope;
    wanted.mMass = settings->mass;
    wanted.mMaxStrength = settings->strength;
    wanted.mSupportingVolume = Plane(Vec3::sAxisY(), -settings->radius);
    wanted.mEnhancedInternalEdgeRemoval = true;
    auto* character = new CharacterVirtual(&wanted, Vec3::sZero(), Quat::sIdentity(), &system_of(space));
    return reinterpret_cast<khora_jolt_character*>(character);
}

void khora_jolt_character_destroy(khora_jolt_character* character) {
    delete reinterpret_cast<CharacterVirtual*>(character);
}

khora_vec3 khora_jolt_character_move(khora_jolt_space* space, khora_jolt_character* character,
                                     const khora_jolt_stride* stride) {
    CharacterVirtual& walker = character_of(character);
    const layer_set layers(solid_layers);
    const character_filter filter(filter_of(space), stride->slot);
    walker.SetPosition(convert(stride->position));
    walker.SetLinearVelocity(convert(stride->velocity));
    if (stride->duration > 0) {
        CharacterVirtual::ExtendedUpdateSettings settings;
        settings.mWalkStairsStepUp = {0, stride->step_height, 0};
        settings.mStickToFloorStepDown = {0, -stride->step_height, 0};
        walker.ExtendedUpdate(stride->duration, convert(stride->gravity), settings, layers, {}, filter, {},
                              scratch_of(space));
    } else {
        walker.RefreshContacts(layers, {}, filter, {}, scratch_of(space));
    }
    return convert(walker.GetPosition());
}

khora_jolt_ground khora_jolt_character_ground(khora_jolt_character* character) {
    CharacterVirtual& walker = character_of(character);
    walker.UpdateGroundVelocity();
    const khora_jolt_hit hit = {walker.GetGroundBodyID().GetIndex(), 0, convert(walker.GetGroundPosition()),
                                convert(walker.GetGroundNormal())};
    return {walker.GetGroundState() == CharacterBase::EGroundState::OnGround, hit, convert(walker.GetGroundVelocity())};
}

void khora_jolt_character_touches(const khora_jolt_character* character,
                                  void (*take)(void* context, const khora_jolt_hit* hit, khora_vec3 velocity),
                                  void* context) {
    for (const auto& contact : reinterpret_cast<const CharacterVirtual*>(character)->GetActiveContacts()) {
        if (contact.mHadCollision) {
            const khora_jolt_hit hit = {contact.mBodyB.GetIndex(), 0, convert(contact.mPosition),
                                        convert(contact.mContactNormal)};
            take(context, &hit, convert(contact.mLinearVelocity));
        }
    }
}
