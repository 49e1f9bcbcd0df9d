// Jolt's start-up, its memory, and one simulation.
#include "physics/jolt_jobs.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/GroupFilter.h>
#include <Jolt/RegisterTypes.h>

#include <cstring>

using namespace JPH;
using namespace khora;

namespace {

// Jolt's allocation hooks are global and take no context, so the account comes with the thread, and each block
// remembers its own.
thread_local khora_jolt_account* charged_account;

struct block_header {
    khora_jolt_account* account;
    void* start;
    size_t size;
};

block_header* header_of(void* block) {
    return static_cast<block_header*>(block) - 1;
}

// On a cache line, a body's hot fields share it.
constexpr size_t line_size = 64;

void* allocate_aligned(size_t size, size_t alignment) {
    khora_jolt_account* account = charged_account;
    alignment = std::max(alignment, account != nullptr ? line_size : alignof(std::max_align_t));
    const size_t total = size + sizeof(block_header) + alignment;
    void* start = account != nullptr ? khora_allocate_uninitialized(&account->allocator, total, 1) : nullptr;
    if (start != nullptr) {
        std::atomic_ref(account->bytes) += total;
    } else {
        // Jolt cannot survive a refusal.
        account = nullptr;
        start = std::malloc(total);
    }
    if (start == nullptr) {
        khora_log(nullptr, KHORA_LOG_ERROR, "out of memory for physics");
        std::abort();
    }
    void* block = static_cast<block_header*>(start) + 1;
    size_t room = size + alignment;
    std::align(alignment, size, block, room);
    *header_of(block) = {account, start, total};
    return block;
}

void release(void* block) {
    if (block == nullptr) {
        return;
    }
    const block_header header = *header_of(block);
    if (header.account != nullptr) {
        std::atomic_ref(header.account->bytes) -= header.size;
        khora_release(&header.account->allocator, header.start);
    } else {
        std::free(header.start);
    }
}

void* reallocate(void* block, size_t old_size, size_t size) {
    void* moved = allocate_aligned(size, 1);
    if (block != nullptr) {
        std::memcpy(moved, block, std::min(old_size, size));
        release(block);
    }
    return moved;
}

// A host that uses Jolt itself keeps what it has set up.
bool start_jolt() {
    if (!VerifyJoltVersionID()) {
        return false;
    }
    if (Allocate == nullptr) {
        Allocate = [](size_t size) { return allocate_aligned(size, 1); };
        AlignedAllocate = allocate_aligned;
        Reallocate = reallocate;
        Free = release;
        AlignedFree = release;
    }
    if (Factory::sInstance == nullptr) {
        khora_jolt_account* account = std::exchange(charged_account, nullptr);
        Factory::sInstance = new Factory;
        RegisterTypes();
        charged_account = account;
    }
    return true;
}

class layer_trees final : public BroadPhaseLayerInterface {
public:
    [[nodiscard]] uint GetNumBroadPhaseLayers() const override {
        return layer_count;
    }
    [[nodiscard]] BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override {
        return BroadPhaseLayer(static_cast<BroadPhaseLayer::Type>(layer));
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    [[nodiscard]] const char* GetBroadPhaseLayerName(BroadPhaseLayer /*tree*/) const override {
        return "khora";
    }
#endif
};

class layer_rules final : public ObjectVsBroadPhaseLayerFilter {
public:
    [[nodiscard]] bool ShouldCollide(ObjectLayer layer, BroadPhaseLayer tree) const override {
        const unsigned pair = 1U << layer | 1U << tree.GetValue();
        return (pair & 1U << dynamic_layer) != 0 || pair == (1U << kinematic_layer | 1U << trigger_layer);
    }
};

// A body's group is its slot.
class pair_filter final : public GroupFilter {
public:
    explicit pair_filter(const khora_jolt_space_desc& given) : desc(given) {
        SetEmbedded();
    }
    [[nodiscard]] bool CanCollide(const CollisionGroup& a, const CollisionGroup& b) const override {
        return desc.may_collide(desc.context, a.GetGroupID(), b.GetGroupID());
    }

private:
    khora_jolt_space_desc desc;
};

// A body's user data says whether it reports its contacts.
class touch_listener final : public ContactListener {
public:
    void OnContactAdded(const Body& a, const Body& b, const ContactManifold& manifold,
                        ContactSettings& /*settings*/) override {
        note(a, b, manifold);
    }
    void OnContactPersisted(const Body& a, const Body& b, const ContactManifold& manifold,
                            ContactSettings& /*settings*/) override {
        note(a, b, manifold);
    }

    khora_jolt_touch* touches = nullptr;
    size_t capacity = 0;
    bool wants_all = false;
    std::atomic<size_t> count = 0;

private:
    void note(const Body& a, const Body& b, const ContactManifold& manifold) {
        if (!wants_all && a.GetUserData() == 0 && b.GetUserData() == 0) {
            return;
        }
        Vec3 sum = Vec3::sZero();
        for (const Vec3 point : manifold.mRelativeContactPointsOn1) {
            sum += point;
        }
        const Vec3 point = manifold.mBaseOffset + sum / static_cast<float>(manifold.mRelativeContactPointsOn1.size());
        const Vec3 normal = manifold.mWorldSpaceNormal;
        const float speed = (a.GetPointVelocity(point) - b.GetPointVelocity(point)).Dot(normal);
        const uint32_t first = a.GetID().GetIndex();
        const uint32_t second = b.GetID().GetIndex();
        const size_t index = count.fetch_add(1, std::memory_order_relaxed);
        if (index < capacity) {
            touches[index] = {{std::min(first, second), std::max(first, second)},
                              convert(point),
                              convert(first < second ? normal : -normal),
                              speed};
        }
    }
};

surface surface_at(const Body& body, const SubShapeID& part) {
    if (body.GetFriction() >= 0) {
        return {body.GetFriction(), body.GetRestitution()};
    }
    return std::bit_cast<surface>(body.GetShape()->GetSubShapeUserData(part));
}

// What a step needs when its tables are full. Pages that are never reached cost nothing.
uint scratch_size(const khora_jolt_space_desc& desc) {
    const uint64_t contact = ~0U / PhysicsSystem::cMaxContactConstraintsLimit + 32;
    const uint64_t size = contact * desc.max_contacts + uint64_t{192} * desc.max_bodies + (1U << 20);
    return static_cast<uint>(std::min<uint64_t>(size, ~0U));
}

} // namespace

struct khora_jolt_space {
    JPH_OVERRIDE_NEW_DELETE

    explicit khora_jolt_space(const khora_jolt_space_desc& desc) : filter(desc), scratch(scratch_size(desc)) {
        listener.capacity = desc.max_contacts;
    }

    layer_trees trees;
    layer_rules rules;
    ObjectLayerPairFilter every_pair; // Each layer has a tree of its own, so `rules` has decided.
    pair_filter filter;
    touch_listener listener;
    TempAllocatorImplWithMallocFallback scratch;
    pool_jobs jobs;
    PhysicsSystem system;
};

PhysicsSystem& khora::system_of(khora_jolt_space* space) {
    return space->system;
}

const PhysicsSystem& khora::system_of(const khora_jolt_space* space) {
    return space->system;
}

TempAllocator& khora::scratch_of(khora_jolt_space* space) {
    return space->scratch;
}

const GroupFilter& khora::filter_of(const khora_jolt_space* space) {
    return space->filter;
}

khora_result khora_jolt_start(khora_error* error) {
    static const bool started = start_jolt();
    return started ? KHORA_OK
                   : khora_fail(error, KHORA_ERROR_UNSUPPORTED,
                                "the Jolt library has another version or other options than Khora was built for");
}

khora_jolt_account* khora_jolt_charge(khora_jolt_account* account) {
    return std::exchange(charged_account, account);
}

khora_jolt_space* khora_jolt_space_create(const khora_jolt_space_desc* desc) {
    auto* space = new khora_jolt_space(*desc);
    // Bodies whose bounds overlap are a pair even if they do not touch.
    const uint pairs = 3 * desc->max_contacts;
    space->system.Init(desc->max_bodies, 0, pairs, desc->max_contacts, space->trees, space->rules, space->every_pair);
    space->system.SetCombineFriction([](const Body& a, const SubShapeID& in_a, const Body& b, const SubShapeID& in_b) {
        return std::sqrt(surface_at(a, in_a).friction * surface_at(b, in_b).friction);
    });
    space->system.SetCombineRestitution(
        [](const Body& a, const SubShapeID& in_a, const Body& b, const SubShapeID& in_b) {
            return std::max(surface_at(a, in_a).restitution, surface_at(b, in_b).restitution);
        });
    return space;
}

void khora_jolt_space_destroy(khora_jolt_space* space) {
    delete space;
}

khora_jolt_step_result khora_jolt_step(khora_jolt_space* space, const khora_jolt_step_desc* desc) {
    PhysicsSettings settings;
    settings.mPenetrationSlop = KHORA_PENETRATION_SLOP;
    settings.mNumVelocitySteps = desc->velocity_iterations;
    settings.mNumPositionSteps = desc->position_iterations;
    space->system.SetPhysicsSettings(settings);
    space->system.SetGravity(convert(desc->gravity));

    touch_listener& listener = space->listener;
    listener.touches = desc->touches;
    listener.wants_all = desc->listening == KHORA_LISTEN_TO_ALL;
    listener.count = 0;
    space->system.SetContactListener(desc->listening != KHORA_LISTEN_TO_NONE ? &listener : nullptr);

    EPhysicsUpdateError error = EPhysicsUpdateError::None;
    space->jobs.run(desc->pool,
                    [&] { error = space->system.Update(desc->duration, 1, &space->scratch, &space->jobs); });
    const size_t count = listener.count;
    return {std::min(count, listener.capacity), error != EPhysicsUpdateError::None || count > listener.capacity};
}

void khora_jolt_optimize(khora_jolt_space* space) {
    space->system.OptimizeBroadPhase();
}

const uint32_t* khora_jolt_awake(const khora_jolt_space* space, size_t* count) {
    static_assert(sizeof(BodyID) == sizeof(uint32_t) && BodyID::cMaxBodyIndex == 0x7FFFFFU);
    *count = space->system.GetNumActiveBodies(EBodyType::RigidBody);
    return reinterpret_cast<const uint32_t*>(space->system.GetActiveBodiesUnsafe(EBodyType::RigidBody));
}
