// The objects of OMI_physics_shape, OMI_physics_body and OMI_physics_joint, as components.
#include "physics/omi.h"

static void refuse(khora_omi_reader* reader, const char* name, const char* fault) {
    if (reader->error.code == KHORA_OK) {
        khora_fail(&reader->error, KHORA_ERROR_FORMAT, "its physics is not valid: \"%s\" %s", name, fault);
    }
}

static bool is_present(khora_json value) {
    return khora_json_kind_of(value) != KHORA_JSON_ABSENT;
}

// They are left alone if the member is absent.
static void read_numbers(khora_omi_reader* reader, khora_json object, const char* name, void* floats, size_t count) {
    khora_json value = khora_json_member(object, name);
    if (is_present(value) && !khora_json_floats(value, floats, count)) {
        refuse(reader, name, count == 1 ? "is not a number" : "is not an array of the right length");
    }
}

static float read_number(khora_omi_reader* reader, khora_json object, const char* name, float otherwise) {
    read_numbers(reader, object, name, &otherwise, 1);
    return otherwise;
}

static khora_vec3 read_vector(khora_omi_reader* reader, khora_json object, const char* name, float otherwise) {
    khora_vec3 vector = {otherwise, otherwise, otherwise};
    read_numbers(reader, object, name, &vector, 3);
    return vector;
}

static int read_type(khora_omi_reader* reader, khora_json object, const char* const* choices) {
    int type = khora_json_choice(khora_json_member(object, "type"), choices);
    if (type < 0) {
        refuse(reader, "type", "is missing or unknown");
    }
    return type >= 0 ? type : 0;
}

int khora_omi_index(khora_omi_reader* reader, khora_json value, const char* name, int count) {
    int64_t index = -1;
    if (is_present(value) && !khora_json_integer(value, -1, count - 1, &index)) {
        refuse(reader, name, "is not an index into its array");
    }
    return (int)index;
}

static khora_json look_up(khora_omi_reader* reader, khora_json object, const char* name, const khora_omi_table* table) {
    int index = khora_omi_index(reader, khora_json_member(object, name), name, table->count);
    return index >= 0 ? table->items[index] : (khora_json){};
}

khora_body khora_omi_motion(khora_omi_reader* reader, khora_json motion) {
    static const char* const kinds[] = {[KHORA_BODY_DYNAMIC] = "dynamic",
                                        [KHORA_BODY_KINEMATIC] = "kinematic",
                                        [KHORA_BODY_STATIC] = "static",
                                        nullptr};
    khora_body body = {.has_center_of_mass = true, .inertia_rotation = khora_quat_identity()};
    read_numbers(reader, motion, "inertiaOrientation", &body.inertia_rotation, 4);
    body.kind = (khora_body_kind)read_type(reader, motion, kinds);
    body.mass = read_number(reader, motion, "mass", 1);
    body.velocity = read_vector(reader, motion, "linearVelocity", 0);
    body.angular_velocity = read_vector(reader, motion, "angularVelocity", 0);
    body.center_of_mass = read_vector(reader, motion, "centerOfMass", 0);
    body.inertia = read_vector(reader, motion, "inertiaDiagonal", 0);
    body.gravity_scale = read_number(reader, motion, "gravityFactor", 1);
    body.weightless = body.gravity_scale == 0;
    return body;
}

// A capsule with one "radius", as in the extension's own samples, gives its whole height.
static void read_round(khora_omi_reader* reader, khora_json shape, khora_collider* collider) {
    float radius = read_number(reader, shape, "radius", 0.5f);
    bool is_capsule = collider->kind == KHORA_COLLIDER_CAPSULE;
    bool has_whole_height = is_capsule && is_present(khora_json_member(shape, "radius"));
    collider->radius = read_number(reader, shape, "radiusBottom", radius);
    collider->taper = read_number(reader, shape, "radiusTop", radius) - collider->radius;
    collider->height = read_number(reader, shape, "height", is_capsule && !has_whole_height ? 1 : 2);
    collider->height = has_whole_height ? fmaxf(collider->height - 2 * radius, 0) : collider->height;
}

bool khora_omi_collider(khora_omi_reader* reader, khora_json source, khora_collider* collider) {
    static const char* const kinds[] = {[KHORA_COLLIDER_BOX] = "box",
                                        [KHORA_COLLIDER_SPHERE] = "sphere",
                                        [KHORA_COLLIDER_CAPSULE] = "capsule",
                                        [KHORA_COLLIDER_CYLINDER] = "cylinder",
                                        [KHORA_COLLIDER_CONVEX] = "convex",
                                        [KHORA_COLLIDER_MESH] = "trimesh",
                                        nullptr};
    khora_json typed = look_up(reader, source, "shape", &reader->shapes);
    if (!is_present(typed)) {
        return false;
    }
    *collider = (khora_collider){.kind = (khora_collider_kind)read_type(reader, typed, kinds)};
    khora_json shape = khora_json_member(typed, kinds[collider->kind]);
    if (collider->kind == KHORA_COLLIDER_BOX) {
        collider->size = read_vector(reader, shape, "size", 1);
    } else if (collider->kind == KHORA_COLLIDER_CONVEX || collider->kind == KHORA_COLLIDER_MESH) {
        int mesh = khora_omi_index(reader, khora_json_member(shape, "mesh"), "mesh", reader->model->mesh_count);
        if (mesh < 0) {
            refuse(reader, "mesh", "is missing");
            return false;
        }
        collider->mesh = reader->model->meshes[mesh];
    } else {
        read_round(reader, shape, collider);
    }
    khora_json material = look_up(reader, source, "physicsMaterial", &reader->materials);
    collider->friction = read_number(reader, material, "dynamicFriction", 0.6f);
    collider->frictionless = collider->friction == 0;
    collider->restitution = read_number(reader, material, "restitution", 0);
    return true;
}

// Each name gets a layer of its own, the same in every file.
static uint32_t read_systems(khora_omi_reader* reader, khora_json filter, const char* name) {
    uint64_t* names = reader->physics->layer_names;
    const int most = KHORA_COUNT(reader->physics->layer_names);
    uint32_t layers = 0;
    for (khora_json_cursor each = khora_json_each(khora_json_member(filter, name)); khora_json_next(&each);) {
        size_t length = 0;
        const char* system = khora_json_string(each.value, &length);
        uint64_t hash = system != nullptr ? khora_hash(0, system, length) | 1U : 0;
        int layer = 0;
        while (layer < most && names[layer] != 0 && names[layer] != hash) {
            layer++;
        }
        if (system == nullptr || layer == most) {
            refuse(reader, name, "has something other than names, or goes past the limit of 31 different ones");
            return 0;
        }
        names[layer] = hash;
        layers |= 2U << layer;
    }
    return layers;
}

bool khora_omi_filter(khora_omi_reader* reader, khora_json source, khora_body* body) {
    khora_json filter = look_up(reader, source, "collisionFilter", &reader->filters);
    if (is_present(filter)) {
        uint32_t accepted = read_systems(reader, filter, "collideWithSystems");
        body->layers = read_systems(reader, filter, "collisionSystems");
        body->ignores = read_systems(reader, filter, "notCollideWithSystems") | (accepted != 0 ? ~accepted : 0);
    }
    return is_present(filter);
}

static khora_joint_range read_range(khora_omi_reader* reader, khora_json limit) {
    khora_joint_range range = {.limited = true};
    range.min = read_number(reader, limit, "min", -KHORA_LARGEST_LENGTH);
    range.max = read_number(reader, limit, "max", KHORA_LARGEST_LENGTH);
    range.stiffness = read_number(reader, limit, "stiffness", 0);
    range.damping = read_number(reader, limit, "damping", 0);
    // Godot writes its solver's bias of 0.3 here, for joints that are meant to be rigid.
    bool is_rigid = (range.stiffness >= 0 && range.stiffness <= 1) || range.stiffness > KHORA_LARGEST_AMOUNT;
    return is_rigid ? (khora_joint_range){true, range.min, range.max, 0, 0} : range;
}

// Over several axes a limit is a radius, which the box around it stands in for.
static void limit_axes(khora_omi_reader* reader, khora_json limit, const char* name, float reach,
                       khora_joint_range* ranges) {
    khora_json axes = khora_json_member(limit, name);
    khora_joint_range range = read_range(reader, limit);
    range.max = khora_clamp(range.max, -reach, reach);
    range.min = khora_json_count(axes) > 1 ? -range.max : khora_clamp(range.min, -reach, reach);
    for (khora_json_cursor each = khora_json_each(axes); khora_json_next(&each);) {
        int axis = khora_omi_index(reader, each.value, name, 3);
        if (axis >= 0) {
            ranges[axis] = range;
        }
    }
}

khora_joint khora_omi_joint(khora_omi_reader* reader, khora_json source) {
    khora_json settings = look_up(reader, source, "joint", &reader->joints);
    khora_json limits = khora_json_member(settings, "limits");
    khora_joint joint = {.kind = KHORA_JOINT_GENERIC};
    if (!is_present(settings) || !is_present(khora_json_member(source, "connectedNode"))) {
        refuse(reader, "joint", "or \"connectedNode\" is missing");
    }
    khora_json_boolean(khora_json_member(source, "enableCollision"), &joint.collides);
    for (khora_json_cursor each = khora_json_each(limits); khora_json_next(&each);) {
        limit_axes(reader, each.value, "linearAxes", KHORA_LARGEST_LENGTH, joint.linear);
        limit_axes(reader, each.value, "angularAxes", KHORA_PI, joint.angular);
        if (khora_json_count(limits) == 1 && khora_json_count(khora_json_member(each.value, "linearAxes")) == 3 &&
            !is_present(khora_json_member(each.value, "angularAxes")) && joint.linear[0].max > 0) {
            joint.kind = KHORA_JOINT_DISTANCE;
            joint.range = read_range(reader, each.value);
            joint.range.min = fmaxf(joint.range.min, 0);
        }
    }
    if (khora_json_count(khora_json_member(settings, "drives")) > 0) {
        khora_log(reader->physics->logger, KHORA_LOG_WARNING, "%s: the drives of a joint are not simulated",
                  reader->model->path);
    }
    return joint;
}
