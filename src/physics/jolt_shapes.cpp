// Jolt's shapes, and casts with them.
#include "physics/jolt_binding.hpp"

#include <Jolt/Core/QuickSort.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/TaperedCylinderShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

using namespace JPH;
using namespace khora;

namespace {

// Jolt rounds corners by this much, to make collisions cheap. Small things keep theirs.
float rounding(float half_thickness) {
    return std::min(cDefaultConvexRadius, 0.1f * half_thickness);
}

Ref<ShapeSettings> hull_settings(const khora_jolt_shape_desc& desc) {
    Array<Vec3> points(desc.point_count);
    AABox bounds;
    for (size_t i = 0; i < desc.point_count; i++) {
        points[i] = convert(desc.points[i]);
        bounds.Encapsulate(points[i]);
    }
    auto* settings = new ConvexHullShapeSettings(points, rounding(bounds.GetExtent().ReduceMin()));
    settings->mHullTolerance = 1e-3f * bounds.GetExtent().ReduceMax();
    return settings;
}

Ref<ShapeSettings> mesh_settings(const khora_jolt_shape_desc& desc) {
    VertexList vertices(desc.point_count);
    for (size_t i = 0; i < desc.point_count; i++) {
        convert(desc.points[i]).StoreFloat3(&vertices[i]);
    }
    IndexedTriangleList triangles(desc.index_count / 3);
    for (size_t i = 0; i < triangles.size(); i++) {
        triangles[i] = {desc.indices[3 * i], desc.indices[3 * i + 1], desc.indices[3 * i + 2], 0};
    }
    return new MeshShapeSettings(std::move(vertices), std::move(triangles));
}

Ref<ShapeSettings> settings_for(const khora_jolt_shape_desc& desc) {
    const Vec3 half = convert(desc.half_size);
    switch (desc.kind) {
    case KHORA_COLLIDER_BOX:
        return new BoxShapeSettings(half, rounding(half.ReduceMin()));
    case KHORA_COLLIDER_SPHERE:
        return new SphereShapeSettings(half.GetX());
    case KHORA_COLLIDER_CAPSULE:
        if (half.GetX() == half.GetZ()) {
            return new CapsuleShapeSettings(half.GetY(), half.GetX());
        }
        return new TaperedCapsuleShapeSettings(half.GetY(), half.GetZ(), half.GetX());
    case KHORA_COLLIDER_CYLINDER:
        if (half.GetX() == half.GetZ()) {
            return new CylinderShapeSettings(half.GetY(), half.GetX(), rounding(half.ReduceMin()));
        }
        return new TaperedCylinderShapeSettings(half.GetY(), half.GetZ(), half.GetX(), rounding(half.ReduceMin()));
    case KHORA_COLLIDER_CONVEX:
        return hull_settings(desc);
    default:
        return mesh_settings(desc);
    }
}

khora_jolt_shape* hand_over(const Shape::ShapeResult& result, khora_error* error) {
    if (result.HasError()) {
        khora_fail(error, KHORA_ERROR_MISUSE, "its shape cannot be built: %s", result.GetError().c_str());
        return nullptr;
    }
    result.Get()->AddRef();
    return reinterpret_cast<khora_jolt_shape*>(result.Get().GetPtr());
}

class slot_filter final : public BodyFilter {
public:
    explicit slot_filter(const khora_jolt_query* given) : query(given) {
    }
    [[nodiscard]] bool ShouldCollide(const BodyID& id) const override {
        return query->accepts == nullptr || query->accepts(query->context, id.GetIndex());
    }

private:
    const khora_jolt_query* query;
};

layer_set layers_of(const khora_jolt_query* query) {
    const unsigned solid = query->static_only ? 1U << static_layer : solid_layers;
    return layer_set(solid | (query->finds_triggers ? 1U << trigger_layer : 0U));
}

Mat44 matrix_of(khora_pose pose) {
    return Mat44::sRotationTranslation(convert(pose.rotation), convert(pose.position));
}

bool cast_ray(const PhysicsSystem& system, const khora_jolt_query* query, khora_jolt_hit* hit) {
    const RRayCast ray(convert(query->start.position), convert(query->travel));
    RayCastResult result;
    if (!system.GetNarrowPhaseQueryNoLock().CastRay(ray, result, layers_of(query), {}, slot_filter(query))) {
        return false;
    }
    const Vec3 point = ray.GetPointOnRay(result.mFraction);
    const Body* body = system.GetBodyLockInterfaceNoLock().TryGetBody(result.mBodyID);
    const Vec3 normal = body->GetWorldSpaceSurfaceNormal(result.mSubShapeID2, point);
    *hit = {result.mBodyID.GetIndex(), result.mFraction, convert(point), convert(normal)};
    return true;
}

bool cast_shape(const PhysicsSystem& system, const khora_jolt_query* query, khora_jolt_hit* hit) {
    const RShapeCast cast = RShapeCast::sFromWorldTransform(convert(query->shape), Vec3::sOne(),
                                                            matrix_of(query->start), convert(query->travel));
    ShapeCastSettings settings;
    settings.SetBackFaceMode(EBackFaceMode::CollideWithBackFaces);
    settings.mReturnDeepestPoint = true;
    const Vec3 origin = convert(query->start.position);
    ClosestHitCollisionCollector<CastShapeCollector> closest;
    system.GetNarrowPhaseQueryNoLock().CastShape(cast, settings, origin, closest, layers_of(query), {},
                                                 slot_filter(query));
    if (closest.HadHit()) {
        const ShapeCastResult& result = closest.mHit;
        *hit = {result.mBodyID2.GetIndex(), result.mFraction, convert(origin + result.mContactPointOn2),
                convert(-result.mPenetrationAxis.NormalizedOr(Vec3::sZero()))};
    }
    return closest.HadHit();
}

} // namespace

khora_jolt_shape* khora_jolt_shape_create(const khora_jolt_shape_desc* desc, khora_error* error) {
    const Ref<ShapeSettings> settings = settings_for(*desc);
    const Shape::ShapeResult result = settings->Create();
    if (result.IsValid()) {
        result.Get()->SetUserData(std::bit_cast<uint64>(surface{desc->friction, desc->restitution}));
    }
    return hand_over(result, error);
}

const khora_jolt_shape* khora_jolt_compound(const khora_jolt_part* parts, size_t count,
                                            const khora_vec3* center_of_mass, khora_error* error) {
    if (count == 1 && center_of_mass == nullptr && convert(parts->scale) == Vec3::sOne() &&
        convert(parts->pose.position) == Vec3::sZero() && convert(parts->pose.rotation) == Quat::sIdentity()) {
        convert(parts->shape)->AddRef();
        return parts->shape;
    }
    // Of one part, Jolt makes a shape that is merely displaced.
    StaticCompoundShapeSettings compound;
    for (size_t i = 0; i < count; i++) {
        const Vec3 scale = convert(parts[i].scale);
        const Shape* shape = convert(parts[i].shape);
        compound.AddShape(convert(parts[i].pose.position), convert(parts[i].pose.rotation),
                          scale == Vec3::sOne() ? shape : new ScaledShape(shape, scale));
    }
    const Shape::ShapeResult result = count > 0 ? compound.Create() : EmptyShapeSettings().Create();
    if (result.HasError() || center_of_mass == nullptr || convert(*center_of_mass) == result.Get()->GetCenterOfMass()) {
        return hand_over(result, error);
    }
    const Vec3 offset = convert(*center_of_mass) - result.Get()->GetCenterOfMass();
    return hand_over(OffsetCenterOfMassShapeSettings(offset, result.Get()).Create(), error);
}

void khora_jolt_shape_release(const khora_jolt_shape* shape) {
    if (shape != nullptr) {
        convert(shape)->Release();
    }
}

bool khora_jolt_shape_is_shared(const khora_jolt_shape* shape) {
    return convert(shape)->GetRefCount() > 1;
}

float khora_jolt_inner_radius(const khora_jolt_shape* shape) {
    return convert(shape)->GetInnerRadius();
}

void khora_jolt_triangles(const khora_jolt_shape* shape, bool (*take)(void* context, const khora_vec3* corners),
                          void* context) {
    constexpr int batch = Shape::cGetTrianglesMinTrianglesRequested;
    const Shape* source = convert(shape);
    Shape::GetTrianglesContext cursor;
    source->GetTrianglesStart(cursor, AABox::sBiggest(), source->GetCenterOfMass(), Quat::sIdentity(), Vec3::sOne());
    Float3 points[3 * batch];
    for (int count = 0; (count = source->GetTrianglesNext(cursor, batch, points)) > 0;) {
        for (int i = 0; i < 3 * count; i += 3) {
            const khora_vec3 corners[] = {convert(Vec3(points[i])), convert(Vec3(points[i + 1])),
                                          convert(Vec3(points[i + 2]))};
            if (!take(context, corners)) {
                return;
            }
        }
    }
}

bool khora_jolt_cast(const khora_jolt_space* space, const khora_jolt_query* query, khora_jolt_hit* hit) {
    return query->shape != nullptr ? cast_shape(system_of(space), query, hit) : cast_ray(system_of(space), query, hit);
}

void khora_jolt_overlap(const khora_jolt_space* space, const khora_jolt_query* query,
                        void (*take)(void* context, uint32_t slot), void* context) {
    const Shape* shape = convert(query->shape);
    const Mat44 center = matrix_of(query->start).PreTranslated(shape->GetCenterOfMass());
    CollideShapeSettings settings;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    ClosestHitPerBodyCollisionCollector<CollideShapeCollector> found;
    system_of(space).GetNarrowPhaseQueryNoLock().CollideShape(shape, Vec3::sOne(), center, settings,
                                                              center.GetTranslation(), found, layers_of(query), {},
                                                              slot_filter(query));
    QuickSort(found.mHits.begin(), found.mHits.end(),
              [](const CollideShapeResult& a, const CollideShapeResult& b) { return a.mBodyID2 < b.mBodyID2; });
    for (const CollideShapeResult& result : found.mHits) {
        take(context, result.mBodyID2.GetIndex());
    }
}
