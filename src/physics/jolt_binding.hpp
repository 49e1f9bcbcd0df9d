// What the binding's files share.
#pragma once

#include "physics/jolt.h"

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/Body.h>
#include <Jolt/Physics/PhysicsSystem.h>

#include <bit>

namespace khora {

// Each is both an object layer and a tree of the broad phase.
enum layer : JPH::ObjectLayer { static_layer, kinematic_layer, dynamic_layer, trigger_layer, layer_count };

// Accepts the layers whose bits are set.
class layer_set final : public JPH::BroadPhaseLayerFilter {
public:
    explicit layer_set(unsigned accepted) : bits(accepted) {
    }
    [[nodiscard]] bool ShouldCollide(JPH::BroadPhaseLayer tree) const override {
        return (bits >> tree.GetValue() & 1U) != 0;
    }

private:
    unsigned bits;
};

constexpr unsigned solid_layers = 1U << static_layer | 1U << kinematic_layer | 1U << dynamic_layer;

// A shape's user data.
struct surface {
    float friction;
    float restitution;
};

JPH::PhysicsSystem& system_of(khora_jolt_space* space);
const JPH::PhysicsSystem& system_of(const khora_jolt_space* space);
JPH::TempAllocator& scratch_of(khora_jolt_space* space);
const JPH::GroupFilter& filter_of(const khora_jolt_space* space);

inline JPH::Vec3 convert(khora_vec3 v) {
    return {v.x, v.y, v.z};
}

inline khora_vec3 convert(JPH::Vec3 v) {
    return {v.GetX(), v.GetY(), v.GetZ()};
}

inline JPH::Quat convert(khora_quat q) {
    return {q.x, q.y, q.z, q.w};
}

inline khora_quat convert(JPH::Quat q) {
    return {q.GetX(), q.GetY(), q.GetZ(), q.GetW()};
}

inline const JPH::Shape* convert(const khora_jolt_shape* shape) {
    return reinterpret_cast<const JPH::Shape*>(shape);
}

inline JPH::Body& convert(khora_jolt_body* body) {
    return *reinterpret_cast<JPH::Body*>(body);
}

inline const JPH::Body& convert(const khora_jolt_body* body) {
    return *reinterpret_cast<const JPH::Body*>(body);
}

} // namespace khora
