// The entity tree, and editing components.
#include "inspector/inspector_state.h"
#include "inspector/user.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

typedef struct knight {
    float points;
    int8_t mood;
    uint64_t gold;
    int armour;
    bool is_brave;
    char motto[6];
    khora_entity squire;
    double age;
} knight;
KHORA_COMPONENT(knight)

static const khora_field knight_fields[] = {
    {KHORA_MEMBER(knight, points), .max = 100},
    {KHORA_MEMBER(knight, mood), .kind = KHORA_FIELD_SIGNED},
    {KHORA_MEMBER(knight, gold), .kind = KHORA_FIELD_UNSIGNED},
    {KHORA_MEMBER(knight, armour), .kind = KHORA_FIELD_CHOICE, .choices = "none|leather|steel"},
    {KHORA_MEMBER(knight, is_brave), .kind = KHORA_FIELD_BOOL},
    {KHORA_MEMBER(knight, motto), .kind = KHORA_FIELD_TEXT},
    {KHORA_MEMBER(knight, squire), .kind = KHORA_FIELD_ENTITY},
    {KHORA_MEMBER(knight, age), .kind = KHORA_FIELD_DOUBLE, .read_only = true},
};

static khora_entity add(test_user* user, const char* name, khora_entity parent) {
    khora_object object = {.position = {12.5f, 0, 0}, .parent = parent, .name = name};
    return khora_add_object(user->engine, &object, nullptr);
}

static void assert_selected(const test_user* user, khora_entity entity) {
    assert_true(khora_entity_equals(khora_inspector_selection(user->inspector), entity));
}

// A point in the first cell of a field.
static khora_vec2 beside(const test_user* user, const char* label) {
    return (khora_vec2){WINDOW_WIDTH - 220, place_of(user, label).y};
}

static void the_tree_unfolds_and_a_transform_is_edited(void** state) {
    test_user* user = *state;
    khora_entity tower = add(user, "Tower", add(user, "Castle", (khora_entity){}));
    open_page(user, KHORA_PAGE_WORLD);
    assert_false(shows(user, "Tower"));
    click_at(user, (khora_vec2){place_of(user, "Castle").x - 32, place_of(user, "Castle").y});
    click(user, "Tower");
    assert_selected(user, tower);

    replace_number(user, "12.50", "-3");
    assert_true(khora_transform_get(user->world, tower)->position.x == -3 && shows(user, "9.50"));
    click_at(user, beside(user, "rotation"));
    assert_true(type(user, "90") && tap(user, KHORA_KEY_ENTER));
    run_frames(user, 1);
    khora_vec3 turned = khora_quat_rotate(khora_transform_get(user->world, tower)->rotation, (khora_vec3){0, 1, 0});
    assert_float_equal(turned.z, 1, 1e-6);
}

static void a_games_own_component_is_edited_within_its_limits(void** state) {
    test_user* user = *state;
    khora_entity squire = add(user, "Pip", (khora_entity){});
    knight before = {42.5f, -17, 777, .motto = "Onw", .squire = squire, .age = 33.25};
    khora_entity entity = KHORA_ENTITY(user->world, knight_value(&before));
    khora_inspector_select(user->inspector, entity);
    open_page(user, KHORA_PAGE_WORLD);
    assert_true(shows(user, "knight") && shows(user, "not described"));
    assert_int_equal(khora_inspector_describe(user->inspector, knight_component(), knight_fields,
                                              KHORA_COUNT(knight_fields), nullptr),
                     KHORA_OK);
    run_frames(user, 1);

    replace_number(user, "42.5", "1e9");
    replace_number(user, "-17", "-1000");
    replace_number(user, "777", "-1");
    click(user, "steel");
    click_at(user, beside(user, "is brave"));
    replace_number(user, "Onw", "ards");
    click(user, "33.25");
    assert_false(type(user, "1"));
    const knight* after = knight_get(user->world, entity);
    assert_true(after->points == 100 && after->mood == INT8_MIN && after->gold == 0 && after->armour == 2);
    assert_true(after->is_brave && after->age == 33.25);
    assert_string_equal(after->motto, "Onwar");
    click(user, "Pip");
    assert_selected(user, squire);
}

static void a_description_that_does_not_fit_is_refused_by_name(void** state) {
    test_user* user = *state;
    const khora_field wrong[] = {
        {"beyond", sizeof(knight), 4},
        {"wrapped", SIZE_MAX, 4},
        {KHORA_MEMBER(knight, mood)},
        {KHORA_MEMBER(knight, armour), .kind = KHORA_FIELD_CHOICE},
    };
    for (int i = 0; i < KHORA_COUNT(wrong); i++) {
        khora_error error;
        assert_int_equal(khora_inspector_describe(user->inspector, knight_component(), &wrong[i], 1, &error),
                         KHORA_ERROR_MISUSE);
        assert_contains(error.message, wrong[i].name);
    }
}

static void what_is_typed_for_one_entity_never_lands_in_another(void** state) {
    test_user* user = *state;
    khora_entity first = add(user, "First", (khora_entity){});
    khora_inspector_select(user->inspector, first);
    open_page(user, KHORA_PAGE_WORLD);
    click_at(user, beside(user, "scale"));
    type(user, "99");
    khora_entity_destroy(user->world, first);
    khora_entity second = add(user, "Second", (khora_entity){});
    assert_selected(user, (khora_entity){});
    khora_inspector_select(user->inspector, second);
    tap(user, KHORA_KEY_ENTER);
    run_frames(user, 3);
    assert_true(khora_transform_get(user->world, second)->scale.x == 1);

    khora_entity_destroy(user->world, second);
    run_frames(user, 2);
    assert_true(shows(user, "Select an entity") && !shows(user, "Second"));
}

static void any_of_a_hundred_thousand_is_found(void** state) {
    test_user* user = *state;
    khora_entity entity = {};
    for (int i = 0; i < 100'000; i++) {
        char name[32];
        snprintf(name, sizeof name, "Crate %d", i);
        entity = add(user, name, i % 1000 == 0 ? (khora_entity){} : entity);
    }
    khora_inspector_select(user->inspector, entity);
    open_page(user, KHORA_PAGE_WORLD);
    assert_true(shows(user, "100000 entities") && shows(user, "Crate 99998"));
    replace_number(user, "Find by name", "cRATE 5432");
    assert_true(shows(user, "11 found"));
    click(user, "Crate 54321");
    assert_selected(user, khora_find_entity(user->world, "Crate 54321"));
}

// Writes what an edit could: any finite number within the field's limits, and any choice.
static void spoil(test_user* user, khora_entity entity, khora_random* random) {
    static const float numbers[] = {FLT_MAX, -FLT_MAX, 1e20f, -1e20f, 1e6f, 1e-38f, 1e-6f, 0, -1, 1, 1, 1};
    const world_view* view = &user->inspector->entities;
    const component_layout* layout = &view->layouts[khora_random_below(random, (int)view->layout_count)];
    const khora_field* field = &layout->fields[khora_random_below(random, layout->count)];
    char* component = field->read_only ? nullptr : khora_component_edit(user->world, entity, layout->key);
    double number = numbers[khora_random_below(random, KHORA_COUNT(numbers))];
    number = field->max > field->min ? fmin(fmax(number, field->min), field->max) : number;
    if (component == nullptr) {
        return;
    }
    if (field->kind == KHORA_FIELD_FLOATS || field->kind == KHORA_FIELD_COLOR || field->kind == KHORA_FIELD_ANGLE) {
        ((float*)(component + field->offset))[khora_random_below(random, (int)field->size / 4)] = (float)number;
    } else if (field->kind == KHORA_FIELD_BOOL) {
        *(bool*)(component + field->offset) = number > 0;
    } else if (field->kind == KHORA_FIELD_SIGNED || field->kind == KHORA_FIELD_UNSIGNED) {
        *(int*)(component + field->offset) = (int)fmin(fmax(number, INT32_MIN), INT32_MAX);
    } else if (field->kind == KHORA_FIELD_CHOICE) {
        int choices = 1;
        for (const char* letter = field->choices; *letter != '\0'; letter++) {
            choices += *letter == '|';
        }
        *(int*)(component + field->offset) = khora_random_below(random, choices);
    }
}

static void absurd_values_fail_no_frame(void** state) {
    test_user* user = *state;
    khora_assets* assets = khora_engine_assets(user->engine);
    khora_asset mesh = khora_mesh_from_shape(assets, &(khora_shape){}, nullptr);
    khora_asset sound = khora_sound_create(assets, &(khora_sound){.frames = 999, .samples = (float[999]){1}}, nullptr);
    khora_engine_resize(user->engine, 32, 32);
    khora_pin(user->runtime, "render", "ForwardPlus", nullptr);
    khora_show_physics(khora_engine_physics(user->engine), true);
    khora_inspector_open(user->inspector, KHORA_PAGE_WORLD);
    khora_random random = {1};
    for (int round = 0; round < 30; round++) {
        khora_object crate = {.renderable.mesh = mesh, .collider = &(khora_collider){}, .body = &(khora_body){}};
        khora_entity all[] = {
            khora_add_object(user->engine, &crate, nullptr),
            khora_add_object(user->engine, &crate, nullptr),
            khora_add_object(user->engine, &(khora_object){.character = &(khora_character){}}, nullptr),
            khora_add_object(user->engine, &(khora_object){.sound = &(khora_audio_source){sound}}, nullptr),
            khora_add_light(user->engine, &(khora_light){.intensity = 9}, (khora_vec3){1, 2, 3}),
            khora_add_camera(user->engine, (khora_vec3){0, 1, 5}, (khora_vec3){}),
            {},
        };
        all[KHORA_COUNT(all) - 1] =
            KHORA_ENTITY(user->world, khora_joint_value(&(khora_joint){.body = all[0], all[1]}));
        khora_inspector_select(user->inspector, all[round % KHORA_COUNT(all)]);
        for (int frame = 0; frame < 8; frame++) {
            for (int edit = 0; edit < 100; edit++) {
                spoil(user, all[edit % KHORA_COUNT(all)], &random);
            }
            run_frames(user, 1);
        }
        for (int i = 0; i < KHORA_COUNT(all); i++) {
            khora_entity_destroy(user->world, all[i]);
        }
    }
}

int run_world_tests() {
    const struct CMUnitTest tests[] = {
        USER_TEST(the_tree_unfolds_and_a_transform_is_edited),
        USER_TEST(a_games_own_component_is_edited_within_its_limits),
        USER_TEST(a_description_that_does_not_fit_is_refused_by_name),
        USER_TEST(what_is_typed_for_one_entity_never_lands_in_another),
        USER_TEST(any_of_a_hundred_thousand_is_found),
        USER_TEST(absurd_values_fail_no_frame),
    };
    return cmocka_run_group_tests_name("world", tests, nullptr, nullptr);
}
