// A dancer in a robe, with a skeleton and one clip. It is written as a GLB file in memory, and loaded like any other.
#include "festival.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { HIPS, CHEST, HEAD, LEFT_ARM, LEFT_FOREARM, RIGHT_ARM, RIGHT_FOREARM, LEFT_LEG, RIGHT_LEG, JOINT_COUNT };
enum { ROBE, SASH, SKIN, HAIR, STRAW };
enum { SIDES = 5, MOST_VERTICES = 256, MOST_INDICES = 1200, KEYS = 49, TEXT_SIZE = 6144 };
enum { UNSIGNED_BYTE = 5121, UNSIGNED_SHORT = 5123, FLOAT = 5126 };

typedef struct bone {
    const char* name;
    int parent;
    khora_vec3 position; // In the model, which faces +Z.
    const char* children;
} bone;

static const bone bones[JOINT_COUNT] = {
    {"hips", HIPS, {0, 0.9f, 0}, "1,7,8"},
    {"chest", HIPS, {0, 1.08f, 0}, "2,3,5"},
    {"head", CHEST, {0, 1.42f, 0}, nullptr},
    {"left arm", CHEST, {0.2f, 1.36f, 0}, "4"},
    {"left forearm", LEFT_ARM, {0.2f, 1.1f, 0}, nullptr},
    {"right arm", CHEST, {-0.2f, 1.36f, 0}, "6"},
    {"right forearm", RIGHT_ARM, {-0.2f, 1.1f, 0}, nullptr},
    {"left leg", HIPS, {0.08f, 0.86f, 0}, nullptr},
    {"right leg", HIPS, {-0.08f, 0.86f, 0}, nullptr},
};

// One ring of a limb, which is shared equally between two joints.
typedef struct ring {
    float y;
    float radius;
    int color;
    uint8_t joints[2];
} ring;

typedef struct dancer_data {
    khora_vec3 positions[MOST_VERTICES];
    khora_vec3 colors[MOST_VERTICES];
    khora_vec4 weights[MOST_VERTICES];
    uint8_t joints[MOST_VERTICES][4];
    uint16_t indices[MOST_INDICES];
    khora_mat4 inverse_bind[JOINT_COUNT];
    float times[KEYS];
    khora_vec3 hip_positions[KEYS];
    khora_quat rotations[JOINT_COUNT][KEYS];
} dancer_data;

typedef struct dancer_file {
    uint32_t header[5];
    char text[TEXT_SIZE];
    uint32_t data_header[2];
    dancer_data data;
} dancer_file;

typedef struct tailor {
    dancer_file* file;
    khora_vec3 colors[STRAW + 1];
    khora_box bounds;
    int vertex_count;
    int index_count;
    size_t text_length;
} tailor;

// The rings go from the bottom up, about the vertical line through a joint.
static void add_limb(tailor* t, int joint, const ring* rings, int count) {
    dancer_data* data = &t->file->data;
    for (int i = 0; i < count * SIDES; i++) {
        const ring* r = &rings[i / SIDES];
        int vertex = t->vertex_count++;
        data->positions[vertex] = khora_demo_around(2 * KHORA_PI * (float)(i % SIDES) / (float)SIDES, r->radius, r->y);
        data->positions[vertex].x += bones[joint].position.x;
        data->colors[vertex] = t->colors[r->color];
        bool is_shared = r->joints[0] != r->joints[1];
        data->weights[vertex] = is_shared ? (khora_vec4){0.5f, 0.5f, 0, 0} : (khora_vec4){1, 0, 0, 0};
        memcpy(data->joints[vertex], r->joints, is_shared ? 2 : 1);
        t->bounds = khora_box_add_point(t->bounds, data->positions[vertex]);

        int next = vertex - i % SIDES + (i + 1) % SIDES;
        const int corners[] = {vertex - SIDES, next - SIDES, next, vertex - SIDES, next, vertex};
        for (int corner = 0; i >= SIDES && corner < KHORA_COUNT(corners); corner++) {
            data->indices[t->index_count++] = (uint16_t)corners[corner];
        }
    }
}

static void add_body(tailor* t) {
    static const ring trunk[] = {
        {0.5f, 0.22f, ROBE, {HIPS, HIPS}},    {0.92f, 0.16f, ROBE, {HIPS, HIPS}},
        {0.93f, 0.17f, SASH, {HIPS, HIPS}},   {1.08f, 0.17f, SASH, {HIPS, CHEST}},
        {1.09f, 0.155f, ROBE, {HIPS, CHEST}}, {1.35f, 0.19f, ROBE, {CHEST, CHEST}},
        {1.42f, 0.05f, ROBE, {CHEST, CHEST}}, {1.44f, 0.06f, SKIN, {CHEST, HEAD}},
        {1.54f, 0.11f, SKIN, {HEAD, HEAD}},   {1.62f, 0.1f, HAIR, {HEAD, HEAD}},
        {1.6f, 0.29f, STRAW, {HEAD, HEAD}},   {1.76f, 0, STRAW, {HEAD, HEAD}},
    };
    add_limb(t, HIPS, trunk, KHORA_COUNT(trunk));
    for (uint8_t side = 0; side < 2; side++) {
        uint8_t arm = (uint8_t)(LEFT_ARM + 2 * side);
        uint8_t forearm = (uint8_t)(arm + 1);
        const ring sleeve[] = {
            {0.78f, 0, SKIN, {forearm, forearm}},
            {0.84f, 0.04f, SKIN, {forearm, forearm}},
            {0.92f, 0.03f, SKIN, {forearm, forearm}},
            {0.9f, 0.11f, ROBE, {forearm, forearm}},
            {1.1f, 0.08f, ROBE, {arm, forearm}},
            {1.36f, 0.06f, ROBE, {arm, arm}},
            {1.4f, 0, ROBE, {arm, CHEST}},
        };
        add_limb(t, arm, sleeve, KHORA_COUNT(sleeve));
        uint8_t leg = (uint8_t)(LEFT_LEG + side);
        const ring skirt[] = {
            {0, 0.06f, HAIR, {leg, leg}},     {0.08f, 0.04f, SKIN, {leg, leg}}, {0.2f, 0.04f, SKIN, {leg, leg}},
            {0.17f, 0.13f, ROBE, {leg, leg}}, {0.8f, 0.09f, ROBE, {leg, HIPS}},
        };
        add_limb(t, leg, skirt, KHORA_COUNT(skirt));
    }
}

static khora_quat turn(float pitch, float yaw, float roll) {
    khora_quat tilt = khora_quat_multiply(khora_quat_from_axis_angle((khora_vec3){1, 0, 0}, pitch),
                                          khora_quat_from_axis_angle((khora_vec3){0, 0, 1}, roll));
    return khora_quat_multiply(khora_quat_from_axis_angle((khora_vec3){0, 1, 0}, yaw), tilt);
}

// Four steps, in which the body sways to each side and the arm on that side rises overhead.
static void add_key(dancer_data* data, int key) {
    float phase = 2 * KHORA_PI * (float)key / (KEYS - 1);
    float sway = sinf(phase);
    data->times[key] = (float)DANCE_SECONDS * (float)key / (KEYS - 1);
    data->hip_positions[key] = (khora_vec3){0.07f * sway, 0.88f + 0.025f * cosf(4 * phase), 0};
    data->rotations[HIPS][key] = turn(0, 0.35f * sway, 0);
    data->rotations[CHEST][key] = turn(0.08f, 0.3f * sway, -0.16f * sway);
    data->rotations[HEAD][key] = turn(-0.08f + 0.07f * cosf(4 * phase), 0.2f * sway, -0.1f * sway);
    for (int side = 0; side < 2; side++) {
        float sign = side == 0 ? 1 : -1;
        float lift = sign * sinf(phase + 0.5f);
        data->rotations[LEFT_ARM + 2 * side][key] = turn(-1.5f - 0.95f * lift, 0, sign * 0.45f);
        data->rotations[LEFT_FOREARM + 2 * side][key] = turn(-0.65f + 0.35f * sinf(2 * phase), 0, 0);
        data->rotations[LEFT_LEG + side][key] = turn(sign * 0.3f * sinf(2 * phase), 0, -0.07f * sway);
    }
}

// The format has single quotes where JSON has double ones.
KHORA_PRINTF(2) static void write_text(tailor* t, const char* format, ...) {
    char* text = t->file->text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + t->text_length, TEXT_SIZE - t->text_length, format, arguments);
    va_end(arguments);
    for (; text[t->text_length] != '\0'; t->text_length++) {
        text[t->text_length] = (char)(text[t->text_length] == '\'' ? '"' : text[t->text_length]);
    }
}

// Lengths are written in millimetres, as integers, so that no locale can change them.
static void write_vector(tailor* t, const char* name, khora_vec3 v) {
    write_text(t, ",'%s':[%lde-3,%lde-3,%lde-3]", name, lroundf(v.x * 1000), lroundf(v.y * 1000), lroundf(v.z * 1000));
}

static void open_accessor(tailor* t, size_t offset, int component, const char* type, int count) {
    write_text(t, "%s{'bufferView':0,'byteOffset':%zu,'componentType':%d,'type':'%s','count':%d",
               offset > 0 ? "}," : "", offset, component, type, count);
}

static void write_accessors(tailor* t) {
    write_text(t, "'buffers':[{'byteLength':%zu}],'bufferViews':[{'buffer':0,'byteLength':%zu}],'accessors':[",
               sizeof(dancer_data), sizeof(dancer_data));
    open_accessor(t, offsetof(dancer_data, positions), FLOAT, "VEC3", t->vertex_count);
    write_vector(t, "min", t->bounds.min);
    write_vector(t, "max", t->bounds.max);
    open_accessor(t, offsetof(dancer_data, colors), FLOAT, "VEC3", t->vertex_count);
    open_accessor(t, offsetof(dancer_data, weights), FLOAT, "VEC4", t->vertex_count);
    open_accessor(t, offsetof(dancer_data, joints), UNSIGNED_BYTE, "VEC4", t->vertex_count);
    open_accessor(t, offsetof(dancer_data, indices), UNSIGNED_SHORT, "SCALAR", t->index_count);
    open_accessor(t, offsetof(dancer_data, inverse_bind), FLOAT, "MAT4", JOINT_COUNT);
    open_accessor(t, offsetof(dancer_data, times), FLOAT, "SCALAR", KEYS);
    write_text(t, ",'min':[0],'max':[%d]", DANCE_SECONDS);
    open_accessor(t, offsetof(dancer_data, hip_positions), FLOAT, "VEC3", KEYS);
    for (size_t i = 0; i < JOINT_COUNT; i++) {
        open_accessor(t, offsetof(dancer_data, rotations) + i * KEYS * sizeof(khora_quat), FLOAT, "VEC4", KEYS);
    }
    write_text(t, "}]");
}

static void write_document(tailor* t) {
    write_text(t, "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0,%d]}],'nodes':[", JOINT_COUNT);
    for (int i = 0; i < JOINT_COUNT; i++) {
        khora_vec3 origin = i != HIPS ? bones[bones[i].parent].position : (khora_vec3){};
        write_text(t, "{'name':'%s'", bones[i].name);
        write_vector(t, "translation", khora_vec3_subtract(bones[i].position, origin));
        if (bones[i].children != nullptr) {
            write_text(t, ",'children':[%s]", bones[i].children);
        }
        write_text(t, "},");
    }
    write_text(t, "{'mesh':0,'skin':0}],'skins':[{'joints':[0,1,2,3,4,5,6,7,8],'inverseBindMatrices':5}],"
                  "'materials':[{'pbrMetallicRoughness':{'metallicFactor':0,'roughnessFactor':0.85}}],"
                  "'meshes':[{'primitives':[{'material':0,'indices':4,"
                  "'attributes':{'POSITION':0,'COLOR_0':1,'WEIGHTS_0':2,'JOINTS_0':3}}]}],"
                  "'animations':[{'name':'dance','samplers':[{'input':6,'output':7}");
    for (int i = 0; i < JOINT_COUNT; i++) {
        write_text(t, ",{'input':6,'output':%d}", 8 + i);
    }
    write_text(t, "],'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}");
    for (int i = 0; i < JOINT_COUNT; i++) {
        write_text(t, ",{'sampler':%d,'target':{'node':%d,'path':'rotation'}}", 1 + i, i);
    }
    write_text(t, "]}],");
    write_accessors(t);
    write_text(t, "}");
    memset(t->file->text + t->text_length, ' ', TEXT_SIZE - t->text_length);
}

khora_asset khora_demo_dancer(khora_demo* demo, khora_vec3 robe, khora_vec3 sash) {
    dancer_file file = {
        .header = {0x46546C67, 2, sizeof file, TEXT_SIZE, 0x4E4F534A}, // "glTF", its version, and a "JSON" chunk.
        .data_header = {sizeof file.data, 0x004E4942},                 // A "BIN" chunk.
    };
    tailor t = {
        .file = &file,
        .colors = {robe, sash, {0.72f, 0.48f, 0.34f}, {0.03f, 0.025f, 0.02f}, {0.7f, 0.55f, 0.28f}},
        .bounds = khora_box_empty(),
    };
    add_body(&t);
    for (int i = 0; i < JOINT_COUNT; i++) {
        file.data.inverse_bind[i] = khora_mat4_identity();
        file.data.inverse_bind[i].columns[3] = khora_vec4_from(khora_vec3_scale(bones[i].position, -1), 1);
    }
    for (int key = 0; key < KEYS; key++) {
        add_key(&file.data, key);
    }
    write_document(&t);
    return khora_model_load_bytes(demo->assets, "dancer.glb", &file, sizeof file, nullptr, &demo->error);
}
