// Jolt's constraints.
#include "physics/jolt_binding.hpp"

#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SixDOFConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>

using namespace JPH;
using namespace khora;

namespace {

struct joint_end {
    joint_end(khora_jolt_body* held, khora_pose frame)
        : body(held != nullptr ? &convert(held) : &Body::sFixedToWorld), point(convert(frame.position)),
          x(convert(frame.rotation).RotateAxisX()), y(convert(frame.rotation).RotateAxisY()) {
    }
    Body* body;
    Vec3 point;
    Vec3 x;
    Vec3 y;
};

SpringSettings spring_of(const khora_joint_range& range) {
    return {ESpringMode::StiffnessAndDamping, range.stiffness, range.damping};
}

template <typename settings_type> settings_type between(const joint_end& a, const joint_end& b) {
    settings_type settings;
    settings.mPoint1 = a.point;
    settings.mPoint2 = b.point;
    return settings;
}

template <typename settings_type> void set_axes(settings_type& settings, const joint_end& a, const joint_end& b) {
    settings.mAxisX1 = a.x;
    settings.mAxisY1 = a.y;
    settings.mAxisX2 = b.x;
    settings.mAxisY2 = b.y;
}

// A hinge and a slider differ only in what Jolt calls their axes and their motor's speed.
template <typename constraint_type, typename settings_type>
Constraint* make_along_axis(const khora_joint& joint, const joint_end& a, const joint_end& b,
                            Vec3 settings_type::* first_axis, Vec3 settings_type::* second_axis,
                            void (constraint_type::*set_speed)(float)) {
    auto settings = between<settings_type>(a, b);
    settings.*first_axis = a.x;
    settings.*second_axis = b.x;
    settings.mNormalAxis1 = a.y;
    settings.mNormalAxis2 = b.y;
    if (joint.range.limited) {
        settings.mLimitsMin = joint.range.min;
        settings.mLimitsMax = joint.range.max;
        settings.mLimitsSpringSettings = spring_of(joint.range);
    }
    settings.mMotorSettings.SetForceLimit(joint.motor_force);
    settings.mMotorSettings.SetTorqueLimit(joint.motor_force);
    auto* constraint = new constraint_type(*a.body, *b.body, settings);
    constraint->SetMotorState(joint.motor_force > 0 ? EMotorState::Velocity : EMotorState::Off);
    (constraint->*set_speed)(joint.motor_speed);
    return constraint;
}

Constraint* make_distance(const khora_joint& joint, const joint_end& a, const joint_end& b) {
    auto settings = between<DistanceConstraintSettings>(a, b);
    settings.mMinDistance = joint.range.min;
    settings.mMaxDistance = joint.range.max;
    settings.mLimitsSpringSettings = spring_of(joint.range);
    return settings.Create(*a.body, *b.body);
}

// Jolt has no soft angular limits, so an angular spring is a motor on a free axis.
bool is_sprung(const khora_joint_range& range) {
    return range.limited && range.stiffness > 0 && range.min == range.max;
}

Constraint* make_generic(const khora_joint& joint, const joint_end& a, const joint_end& b) {
    using axis = SixDOFConstraintSettings::EAxis;
    SixDOFConstraintSettings settings;
    settings.mPosition1 = a.point;
    settings.mPosition2 = b.point;
    set_axes(settings, a, b);
    settings.mSwingType = ESwingType::Pyramid;
    for (int i = 0; i < 3; i++) {
        if (joint.linear[i].limited) {
            settings.SetLimitedAxis(static_cast<axis>(i), joint.linear[i].min, joint.linear[i].max);
            settings.mLimitsSpringSettings[i] = spring_of(joint.linear[i]);
        }
        if (is_sprung(joint.angular[i])) {
            settings.mMotorSettings[axis::RotationX + i].mSpringSettings = spring_of(joint.angular[i]);
        } else if (joint.angular[i].limited) {
            settings.SetLimitedAxis(static_cast<axis>(axis::RotationX + i), joint.angular[i].min, joint.angular[i].max);
        }
    }
    auto* generic = new SixDOFConstraint(*a.body, *b.body, settings);
    Vec3 rest = Vec3::sZero();
    for (int i = 0; i < 3; i++) {
        if (is_sprung(joint.angular[i])) {
            generic->SetMotorState(static_cast<axis>(axis::RotationX + i), EMotorState::Position);
            rest.SetComponent(i, joint.angular[i].min);
        }
    }
    generic->SetTargetOrientationCS(Quat::sEulerAngles(rest));
    return generic;
}

Constraint* make_constraint(const khora_joint& joint, const joint_end& a, const joint_end& b) {
    switch (joint.kind) {
    case KHORA_JOINT_FIXED: {
        auto settings = between<FixedConstraintSettings>(a, b);
        set_axes(settings, a, b);
        return settings.Create(*a.body, *b.body);
    }
    case KHORA_JOINT_BALL:
        return between<PointConstraintSettings>(a, b).Create(*a.body, *b.body);
    case KHORA_JOINT_HINGE:
        return make_along_axis(joint, a, b, &HingeConstraintSettings::mHingeAxis1,
                               &HingeConstraintSettings::mHingeAxis2, &HingeConstraint::SetTargetAngularVelocity);
    case KHORA_JOINT_SLIDER:
        return make_along_axis(joint, a, b, &SliderConstraintSettings::mSliderAxis1,
                               &SliderConstraintSettings::mSliderAxis2, &SliderConstraint::SetTargetVelocity);
    case KHORA_JOINT_DISTANCE:
        return make_distance(joint, a, b);
    default:
        return make_generic(joint, a, b);
    }
}

} // namespace

khora_jolt_joint* khora_jolt_joint_create(khora_jolt_space* space, const khora_jolt_joint_desc* desc) {
    Constraint* constraint =
        make_constraint(*desc->settings, {desc->bodies[0], desc->frames[0]}, {desc->bodies[1], desc->frames[1]});
    constraint->SetConstraintPriority(desc->priority);
    system_of(space).AddConstraint(constraint);
    return reinterpret_cast<khora_jolt_joint*>(constraint);
}

void khora_jolt_joint_destroy(khora_jolt_space* space, khora_jolt_joint* joint) {
    system_of(space).RemoveConstraint(reinterpret_cast<Constraint*>(joint));
}
