// Components, field by field. Each is edited as a copy and written back only if it changed, so looking tells no watch.
#include "inspector/inspector_state.h"

#include <khora/model.h>
#include <khora/sound.h>

#include <float.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_FIELD = 256, LABEL_WIDTH = 104, MOST_TABS = 3 };

typedef union field_value {
    char text[LARGEST_FIELD + 1];
    float floats[4];
    double wide;
    bool flag;
    khora_quat rotation;
    khora_entity entity;
    khora_asset asset;
    uint8_t bits_8;
    uint16_t bits_16;
    uint32_t bits_32;
    uint64_t bits_64;
} field_value;

static bool suits_kind(const khora_field* field) {
    size_t size = field->size;
    switch (field->kind) {
    case KHORA_FIELD_FLOATS:
    case KHORA_FIELD_COLOR:
        return size % 4 == 0 && size >= (field->kind == KHORA_FIELD_COLOR ? 12 : 4) && size <= 16;
    case KHORA_FIELD_SIGNED:
    case KHORA_FIELD_UNSIGNED:
    case KHORA_FIELD_CHOICE:
        return (size == 1 || size == 2 || size == 4 || size == 8) &&
               (field->kind != KHORA_FIELD_CHOICE || field->choices != nullptr);
    case KHORA_FIELD_BOOL:
        return size == sizeof(bool);
    case KHORA_FIELD_ANGLE:
        return size == sizeof(float);
    case KHORA_FIELD_ROTATION:
        return size == sizeof(khora_quat);
    case KHORA_FIELD_TEXT:
        return size > 0 && size <= LARGEST_FIELD;
    case KHORA_FIELD_DOUBLE:
    case KHORA_FIELD_ENTITY:
    case KHORA_FIELD_ASSET:
        return size == 8;
    default:
        return false;
    }
}

static component_layout* find_layout(const world_view* view, khora_component_key key) {
    for (size_t i = 0; i < view->layout_count; i++) {
        if (view->layouts[i].key == key) {
            return &view->layouts[i];
        }
    }
    return nullptr;
}

khora_result khora_inspector_describe(khora_inspector* inspector, khora_component_type type, const khora_field* fields,
                                      int count, khora_error* error) {
    for (int i = 0; i < count; i++) {
        const khora_field* field = &fields[i];
        if (field->name == nullptr || field->offset > type.size || field->size > type.size - field->offset ||
            !suits_kind(field)) {
            return khora_fail(error, KHORA_ERROR_MISUSE,
                              "field %d of %s (%s) needs a name, a place inside the component, a size that suits its "
                              "kind, and for a choice its choices",
                              i, type.name, field->name != nullptr ? field->name : "NULL");
        }
    }
    if (inspector == nullptr) {
        return KHORA_OK;
    }
    world_view* view = &inspector->entities;
    if (!KHORA_RESERVE(&inspector->allocator, view->layouts, view->layout_capacity, view->layout_count + 1)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory to describe %s", type.name);
    }
    component_layout* layout = find_layout(view, type.key);
    layout = layout != nullptr ? layout : &view->layouts[view->layout_count++];
    *layout = (component_layout){type.key, fields, count};
    return KHORA_OK;
}

static const char* name_or(const char* name, const char* fallback) {
    return name != nullptr && name[0] != '\0' ? name : fallback;
}

const char* khora_asset_label(const khora_inspector* inspector, khora_asset asset) {
    const khora_asset_service* service = khora_asset_service_get(khora_runtime_context(inspector->runtime)->services);
    if (service == nullptr || !khora_asset_is_valid(service->assets, asset)) {
        return asset.generation != 0 ? "freed" : "none";
    }
    const khora_mesh* mesh = khora_mesh_get(service->assets, asset);
    const khora_material* material = khora_material_get(service->assets, asset);
    const khora_image* image = khora_image_get(service->assets, asset);
    const khora_sound* sound = khora_sound_get(service->assets, asset);
    if (mesh != nullptr || material != nullptr) {
        return mesh != nullptr ? name_or(mesh->name, "mesh") : name_or(material->name, "material");
    }
    if (image != nullptr || sound != nullptr) {
        return image != nullptr ? name_or(image->name, "image") : name_or(sound->name, "sound");
    }
    return "model";
}

static double bounded(const khora_field* field, double value) {
    return field->max > field->min ? fmin(fmax(value, field->min), field->max) : value;
}

// A bounded number crosses its range in one drag; another goes faster as it grows.
static double step_of(const khora_field* field, double value) {
    if (field->max > field->min && isfinite(field->max - field->min)) {
        return (field->max - field->min) / 200;
    }
    return fabs(value) < 100 || !isfinite(value) ? 0.02 : fabs(value) / 500;
}

// One of a vector's numbers, marked with the colour of its axis.
static bool edit_part(khora_ui* ui, int axis, double* value, double step) {
    static const khora_rgba colors[] = {COLOR_BAD, COLOR_GOOD, COLOR_CPU, COLOR_FAINT};
    khora_rect rect = khora_ui_remaining(ui);
    bool changed = khora_ui_number(ui, nullptr, value, step);
    khora_ui_fill(ui, (khora_rect){rect.x + 2, rect.y + 6, 2, 10}, 1, khora_rgba_fade(colors[axis], 0.8f));
    return changed;
}

static bool edit_floats(khora_ui* ui, const khora_field* field, float* floats) {
    int count = (int)(field->size / sizeof *floats);
    bool is_zero = true;
    for (int i = 0; i < count; i++) {
        is_zero &= floats[i] == 0;
    }
    double unit = field->kind == KHORA_FIELD_ANGLE ? 180 / KHORA_PI : 1;
    bool changed = false;
    for (int i = 0; i < count; i++) {
        floats[i] = is_zero ? (float)field->zero_means : floats[i];
        double shown = floats[i] * unit;
        double step = field->kind == KHORA_FIELD_ANGLE ? 0.5 : step_of(field, shown);
        if (count > 1 ? edit_part(ui, i, &shown, step) : khora_ui_number(ui, nullptr, &shown, step)) {
            floats[i] = (float)fmin(fmax(bounded(field, shown / unit), -FLT_MAX), FLT_MAX);
            changed = true;
        }
    }
    return changed;
}

static bool edit_double(khora_ui* ui, const khora_field* field, double* value) {
    *value = *value == 0 ? field->zero_means : *value;
    bool changed = khora_ui_number(ui, nullptr, value, step_of(field, *value));
    *value = bounded(field, *value);
    return changed;
}

static double read_integer(const khora_field* field, const field_value* value) {
    bool is_signed = field->kind == KHORA_FIELD_SIGNED;
    switch (field->size) {
    case 1:
        return is_signed ? (double)(int8_t)value->bits_8 : (double)value->bits_8;
    case 2:
        return is_signed ? (double)(int16_t)value->bits_16 : (double)value->bits_16;
    case 4:
        return is_signed ? (double)(int32_t)value->bits_32 : (double)value->bits_32;
    default:
        return is_signed ? (double)(int64_t)value->bits_64 : (double)value->bits_64;
    }
}

// The nearest that the field can hold.
static void write_integer(const khora_field* field, field_value* value, double number) {
    bool is_signed = field->kind == KHORA_FIELD_SIGNED;
    double limit = ldexp(1, (int)field->size * 8 - is_signed);
    number = fmin(fmax(round(number), is_signed ? -limit : 0), floor(nextafter(limit, 0)));
    uint64_t bits = is_signed ? (uint64_t)(int64_t)number : (uint64_t)number;
    if (field->size == 1) {
        value->bits_8 = (uint8_t)bits;
    } else if (field->size == 2) {
        value->bits_16 = (uint16_t)bits;
    } else if (field->size == 4) {
        value->bits_32 = (uint32_t)bits;
    } else {
        value->bits_64 = bits;
    }
}

static bool edit_integer(khora_ui* ui, const khora_field* field, field_value* value) {
    double number = read_integer(field, value);
    number = number == 0 ? field->zero_means : number;
    bool changed = khora_ui_number(ui, nullptr, &number, 1);
    write_integer(field, value, bounded(field, number));
    return changed;
}

// A few stand side by side; of more, a button shows the chosen one and steps to the next.
static bool edit_choice(khora_ui* ui, const khora_field* field, field_value* value) {
    char names[MOST_TABS + 1][32];
    double number = read_integer(field, value);
    int chosen = number < 1e6 ? (int)number : -1;
    snprintf(names[MOST_TABS], sizeof *names, "%.0f", number);
    int count = 0;
    for (const char* next = field->choices; next != nullptr; count++) {
        int length = (int)strcspn(next, "|");
        if (count < MOST_TABS) {
            snprintf(names[count], sizeof *names, "%.*s", length, next);
        }
        if (count == chosen) {
            snprintf(names[MOST_TABS], sizeof *names, "%.*s", length, next);
        }
        next = next[length] == '|' ? next + length + 1 : nullptr;
    }
    bool changed = count <= MOST_TABS ? khora_ui_tabs(ui, (const char*[]){names[0], names[1], names[2]}, count, &chosen)
                                      : khora_ui_button(ui, names[MOST_TABS]);
    write_integer(field, value, count <= MOST_TABS ? chosen : (chosen + 1) % count);
    return changed;
}

// Roll about z, then pitch about x, then yaw about y.
static void find_angles(khora_quat rotation, double degrees[3]) {
    khora_quat q = khora_quat_normalize(rotation);
    double sine = 2 * (q.w * q.x - q.y * q.z);
    bool is_upright = fabs(sine) > 0.999999;
    degrees[0] = asin(fmin(fmax(sine, -1), 1));
    degrees[1] =
        is_upright ? 2 * atan2f(q.y, q.w) : atan2f(2 * (q.x * q.z + q.w * q.y), 1 - 2 * (q.x * q.x + q.y * q.y));
    degrees[2] = is_upright ? 0 : atan2f(2 * (q.x * q.y + q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z));
    for (int i = 0; i < 3; i++) {
        degrees[i] *= 180 / KHORA_PI;
    }
}

static khora_quat turn(float x, float y, float z, double degrees) {
    return khora_quat_from_axis_angle((khora_vec3){x, y, z}, khora_radians((float)fmod(degrees, 720)));
}

static bool edit_rotation(khora_inspector* inspector, khora_quat* rotation) {
    world_view* view = &inspector->entities;
    double angles[3];
    find_angles(*rotation, angles);
    khora_quat known = view->rotation;
    if (known.x == rotation->x && known.y == rotation->y && known.z == rotation->z && known.w == rotation->w) {
        memcpy(angles, view->angles, sizeof angles);
    }
    bool changed = false;
    for (int i = 0; i < 3; i++) {
        changed |= edit_part(inspector->ui, i, &angles[i], 0.5);
    }
    if (changed) {
        *rotation = khora_quat_multiply(turn(0, 1, 0, angles[1]),
                                        khora_quat_multiply(turn(1, 0, 0, angles[0]), turn(0, 0, 1, angles[2])));
        view->rotation = *rotation;
        memcpy(view->angles, angles, sizeof angles);
    }
    return changed;
}

static void draw_swatch(khora_ui* ui, khora_rect rect, const float* linear) {
    khora_rgba color = 0;
    for (int i = 0; i < 3; i++) {
        float share = linear[i] > 0 ? khora_min(linear[i], 1) : 0;
        color = (color | (khora_rgba)lroundf(255 * powf(share, 1 / 2.2f))) << 8;
    }
    khora_ui_fill(ui, khora_rect_place(rect, KHORA_RIGHT, 14, 14), 4, color | 0xFF);
}

static bool edit_value(khora_inspector* inspector, const khora_field* field, field_value* value) {
    khora_ui* ui = inspector->ui;
    switch (field->kind) {
    case KHORA_FIELD_DOUBLE:
        return edit_double(ui, field, &value->wide);
    case KHORA_FIELD_SIGNED:
    case KHORA_FIELD_UNSIGNED:
        return edit_integer(ui, field, value);
    case KHORA_FIELD_CHOICE:
        return edit_choice(ui, field, value);
    case KHORA_FIELD_BOOL:
        value->flag = value->bits_8 != 0;
        return khora_ui_checkbox(ui, nullptr, &value->flag);
    case KHORA_FIELD_ROTATION:
        return edit_rotation(inspector, &value->rotation);
    case KHORA_FIELD_TEXT:
        return khora_ui_text_field(ui, nullptr, value->text, field->size);
    case KHORA_FIELD_ENTITY:
        if (khora_ui_button(ui, khora_entity_label(inspector, value->entity)) &&
            khora_entity_is_alive(inspector->world, value->entity)) {
            khora_inspector_select(inspector, value->entity);
        }
        return false;
    case KHORA_FIELD_ASSET:
        khora_ui_label(ui, nullptr, "%s", khora_asset_label(inspector, value->asset));
        return false;
    default:
        return edit_floats(ui, field, value->floats);
    }
}

static int count_cells(const khora_field* field) {
    if (field->kind == KHORA_FIELD_FLOATS || field->kind == KHORA_FIELD_COLOR) {
        return (int)(field->size / sizeof(float));
    }
    return field->kind == KHORA_FIELD_ROTATION ? 3 : 1;
}

static void draw_field(khora_inspector* inspector, khora_entity entity, khora_component_value component,
                       const khora_field* field) {
    khora_ui* ui = inspector->ui;
    khora_rect row = khora_ui_remaining(ui);
    row.height = khora_ui_theme(ui)->row_height;
    if (!khora_is_in_view(inspector, row)) {
        khora_ui_next(ui, 0);
        return;
    }
    char label[KHORA_NAME_SIZE];
    snprintf(label, sizeof label, "%s", field->name);
    for (char* letter = strchr(label, '_'); letter != nullptr; letter = strchr(letter, '_')) {
        *letter = ' ';
    }
    khora_ui_columns(ui, 1 + count_cells(field), (float[5]){LABEL_WIDTH});
    khora_rect caption = khora_ui_next(ui, 0);
    khora_text_style style = small_text(COLOR_FAINT, KHORA_LEFT);
    khora_ui_text(ui, caption, &style, "%s", label);

    field_value value = {};
    memcpy(&value, (const char*)component.data + field->offset, field->size);
    khora_ui_disable(ui, field->read_only && field->kind != KHORA_FIELD_ENTITY);
    if (edit_value(inspector, field, &value)) {
        memcpy((char*)khora_component_edit(inspector->world, entity, component.type.key) + field->offset, &value,
               field->size);
    }
    khora_ui_disable(ui, false);
    if (field->kind == KHORA_FIELD_COLOR) {
        draw_swatch(ui, caption, value.floats);
    }
}

static void draw_component(khora_inspector* inspector, khora_entity entity, khora_component_value component,
                           const component_layout* layout) {
    static const char prefix[] = "khora_";
    const char* name = component.type.name;
    khora_rect heading =
        khora_add_heading(inspector->ui, name + (strncmp(name, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0));
    khora_text_style style = small_text(COLOR_DIM, KHORA_RIGHT);
    if (component.type.size == 0) {
        khora_ui_text(inspector->ui, heading, &style, "tag");
    } else if (layout == nullptr) {
        khora_ui_text(inspector->ui, heading, &style, "%u bytes, not described", component.type.size);
    }
    for (int i = 0; layout != nullptr && i < layout->count; i++) {
        draw_field(inspector, entity, component, &layout->fields[i]);
    }
}

// In the order in which they were described, and then the rest.
void khora_draw_components(khora_inspector* inspector, khora_entity entity) {
    const world_view* view = &inspector->entities;
    const khora_world* world = inspector->world;
    int count = khora_component_count(world, entity);
    for (size_t place = 0; place < view->layout_count; place++) {
        for (int i = 0; i < count; i++) {
            khora_component_value component = khora_component_at(world, entity, i);
            if (component.type.key == view->layouts[place].key) {
                draw_component(inspector, entity, component, &view->layouts[place]);
            }
        }
    }
    for (int i = 0; i < count; i++) {
        khora_component_value component = khora_component_at(world, entity, i);
        if (find_layout(view, component.type.key) == nullptr) {
            draw_component(inspector, entity, component, nullptr);
        }
    }
}
