// Widgets, worked through the engine's input queue as a user's devices would.
#include "ui/suites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A menu whose rows are 20 high from the top of the picture, and 200 wide.
enum { BUTTON_ROW, CHECKBOX_ROW, SLIDER_ROW, NUMBER_ROW, FIELD_ROW, TABS_ROW, MORE_ROW, ROW_COUNT };

typedef struct form {
    bool is_open;
    bool shows_more;
    bool is_covered;
    int presses;
    int deep_presses;
    bool checked;
    float volume;
    double number;
    char name[8];
    int tab;
    khora_scroll scroll;
    size_t picked;
    size_t rows_drawn;
} form;

static void draw_more(khora_ui* ui, form* values) {
    values->deep_presses += khora_ui_button(ui, "Deep");
    values->shows_more = !khora_ui_button(ui, "Back");
    khora_row_range rows = khora_ui_begin_list(ui, &values->scroll, 100, 10000000);
    values->rows_drawn = rows.end - rows.first;
    for (size_t i = rows.first; i < rows.end; i++) {
        values->picked = khora_ui_tree_row(ui, &(khora_tree_row){.label = "Row"}) ? i : values->picked;
    }
    khora_ui_end_scroll(ui, &values->scroll);
}

static void draw_form(khora_ui* ui, form* values) {
    values->is_open ^= khora_ui_was_pressed(ui, KHORA_KEY_ESCAPE);
    if (!values->is_open) {
        return;
    }
    khora_ui_begin_panel(ui, &(khora_panel){.width = 200, .menu = true});
    if (values->shows_more) {
        draw_more(ui, values);
    } else {
        values->presses += khora_ui_button(ui, "Press");
        khora_ui_checkbox(ui, "Check", &values->checked);
        khora_ui_slider(ui, "Volume", &values->volume, 0, 10);
        khora_ui_number(ui, "Number", &values->number, 0.5);
        khora_ui_text_field(ui, "Name", values->name, sizeof values->name);
        khora_ui_tabs(ui, (const char*[]){"1", "2", "3"}, 3, &values->tab);
        values->shows_more = khora_ui_button(ui, "More");
    }
    khora_ui_end_panel(ui);
    if (values->is_covered) {
        khora_ui_begin_panel(ui, &(khora_panel){.width = 100, .height = 100});
        khora_ui_end_panel(ui);
    }
}

static int set_up(void** state) {
    open_screen(state);
    khora_theme* theme = khora_ui_theme(((test_screen*)*state)->ui);
    theme->row_height = 20;
    theme->spacing = 0;
    theme->padding = 0;
    return 0;
}

static void run_frames(test_screen* screen, form* values, int count) {
    for (int frame = 0; frame < count; frame++) {
        assert_int_equal(khora_engine_frame(screen->engine, nullptr), KHORA_OK);
        draw_form(screen->ui, values);
    }
}

static void push(test_screen* screen, khora_event event) {
    assert_int_equal(khora_input_push(khora_engine_input_queue(screen->engine), &event, nullptr), KHORA_OK);
}

static void point(test_screen* screen, float x, int row) {
    push(screen, (khora_event){KHORA_EVENT_POINTER, .value = {x, 20 * (float)row + 10}});
}

static void tap(test_screen* screen, khora_button button) {
    push(screen, (khora_event){KHORA_EVENT_PRESS, button});
    push(screen, (khora_event){KHORA_EVENT_RELEASE, button});
}

static void drag(test_screen* screen, float x, int row, float to_x, int to_row) {
    point(screen, x, row);
    push(screen, (khora_event){KHORA_EVENT_PRESS, KHORA_MOUSE_LEFT});
    point(screen, to_x, to_row);
    push(screen, (khora_event){KHORA_EVENT_RELEASE, KHORA_MOUSE_LEFT});
}

static void click(test_screen* screen, float x, int row) {
    drag(screen, x, row, x, row);
}

static void type(test_screen* screen, const uint32_t* characters) {
    for (; *characters != 0; characters++) {
        push(screen, (khora_event){KHORA_EVENT_TEXT, .number = *characters});
    }
}

static form open_form(test_screen* screen) {
    form values = {};
    run_frames(screen, &values, 2);
    tap(screen, KHORA_KEY_ESCAPE);
    run_frames(screen, &values, 3);
    return values;
}

static void a_click_begins_and_ends_on_its_widget(void** state) {
    test_screen* screen = *state;
    form values = open_form(screen);
    click(screen, 50, BUTTON_ROW);
    drag(screen, 50, BUTTON_ROW, 50, CHECKBOX_ROW);
    drag(screen, 250, BUTTON_ROW, 50, BUTTON_ROW);
    click(screen, 150, BUTTON_ROW);
    click(screen, 180, TABS_ROW);
    run_frames(screen, &values, 16);
    assert_true(values.presses == 2 && !values.checked && values.tab == 2);
    assert_true(khora_ui_has_pointer(screen->ui) && khora_ui_has_keyboard(screen->ui));

    values.is_covered = true;
    run_frames(screen, &values, 1);
    click(screen, 50, BUTTON_ROW);
    click(screen, 150, CHECKBOX_ROW);
    point(screen, 250, 0);
    run_frames(screen, &values, 8);
    assert_true(values.presses == 2 && values.checked);
    assert_false(khora_ui_has_pointer(screen->ui));
}

static void numbers_are_dragged_and_typed(void** state) {
    test_screen* screen = *state;
    form values = open_form(screen);
    drag(screen, 20, SLIDER_ROW, 150, MORE_ROW);
    drag(screen, 20, NUMBER_ROW, 260, NUMBER_ROW);
    run_frames(screen, &values, 7);
    assert_true(values.volume == 7.5f && values.number == 120 && !values.shows_more);

    const struct {
        uint32_t typed[8];
        khora_button end;
        double result;
    } cases[] = {{{'-', '2', 'e', '1'}, KHORA_KEY_ENTER, -20},
                 {{'5'}, KHORA_KEY_ESCAPE, -20},
                 {{'5', 'x'}, KHORA_KEY_ENTER, -20},
                 {{'n', 'a', 'n'}, KHORA_KEY_ENTER, -20}};
    for (int i = 0; i < KHORA_COUNT(cases); i++) {
        click(screen, 50, NUMBER_ROW);
        type(screen, cases[i].typed);
        tap(screen, cases[i].end);
        run_frames(screen, &values, 7);
        assert_true(values.is_open && values.number == cases[i].result);
    }
}

static void a_field_holds_whole_characters(void** state) {
    test_screen* screen = *state;
    form values = open_form(screen);
    click(screen, 50, FIELD_ROW);
    type(screen, (uint32_t[]){'a', 0xE9, 0x20AC, 0});
    tap(screen, KHORA_KEY_BACKSPACE);
    type(screen, (uint32_t[]){0xD800, 0x1F600, 'b', 0});
    run_frames(screen, &values, 6);
    assert_string_equal(values.name, "aé😀");
}

static void keys_and_gamepads_work_a_menu(void** state) {
    test_screen* screen = *state;
    form values = open_form(screen);
    const khora_button buttons[] = {
        KHORA_KEY_ENTER, KHORA_KEY_DOWN,     khora_gamepad_button(1, KHORA_GAMEPAD_SOUTH),
        KHORA_KEY_TAB,   KHORA_KEY_RIGHT,    KHORA_KEY_RIGHT,
        KHORA_KEY_RIGHT, KHORA_GAMEPAD_LEFT, KHORA_KEY_UP,
        KHORA_KEY_UP,    KHORA_GAMEPAD_UP,   KHORA_KEY_UP,
        KHORA_KEY_LEFT,
    };
    for (int i = 0; i < KHORA_COUNT(buttons); i++) {
        tap(screen, buttons[i]);
    }
    const float leans[] = {-0.7f, -0.5f, -1, 0, -1, 0};
    for (int i = 0; i < KHORA_COUNT(leans); i++) {
        push(screen, (khora_event){KHORA_EVENT_LEFT_STICK, .value = {0, leans[i]}});
    }
    tap(screen, KHORA_KEY_SPACE);
    run_frames(screen, &values, 24);
    assert_true(values.presses == 2 && values.checked && values.volume == 1 && values.tab == 2);
}

static void a_list_of_any_length_scrolls_to_its_last_row(void** state) {
    test_screen* screen = *state;
    form values = open_form(screen);
    click(screen, 50, MORE_ROW);
    point(screen, 50, 2);
    push(screen, (khora_event){KHORA_EVENT_WHEEL, .motion = {0, -2}});
    click(screen, 50, 3);
    run_frames(screen, &values, 10);
    assert_int_equal(values.picked, 2 * 3 + 1);

    drag(screen, 195, 2, 195, 11);
    click(screen, 50, 6);
    run_frames(screen, &values, 8);
    assert_int_equal(values.picked, 10000000 - 1);
    assert_true(values.rows_drawn <= 6);
}

static void act_at_random(test_screen* screen, khora_random* random) {
    static const khora_button keys[] = {KHORA_KEY_UP,    KHORA_KEY_DOWN,  KHORA_KEY_LEFT,
                                        KHORA_KEY_RIGHT, KHORA_KEY_ENTER, KHORA_KEY_ESCAPE};
    int kind = khora_random_below(random, 8);
    float x = khora_random_between(random, 0, 180);
    int row = khora_random_below(random, ROW_COUNT);
    if (kind < 2) {
        click(screen, x, row);
    } else if (kind == 2) {
        drag(screen, x, row, khora_random_between(random, 0, 180), row);
    } else if (kind == 3) {
        type(screen, (uint32_t[]){'0' + (uint32_t)row, 0});
    } else {
        tap(screen, keys[khora_random_below(random, KHORA_COUNT(keys))]);
    }
}

// No step passes here, as in a pause, so the whole recording comes in its first frame.
static void a_menu_replays_from_a_recording(void**) {
    for (uint64_t seed = 1; seed <= 2; seed++) {
        char path[] = "/tmp/khora-menu-XXXXXX";
        close(mkstemp(path));
        form values[2] = {};
        for (int replays = 0; replays < 2; replays++) {
            test_screen* screen = nullptr;
            set_up((void**)&screen);
            khora_engine_resize(screen->engine, 8, 8);
            khora_input_queue* queue = khora_engine_input_queue(screen->engine);
            khora_input_start_recording(queue);
            assert_true(!replays || khora_input_play(queue, path, nullptr) == KHORA_OK);
            khora_random random = {seed};
            for (int action = 0; action < 200; action++) {
                if (!replays) {
                    act_at_random(screen, &random);
                }
                run_frames(screen, &values[replays], 4);
            }
            assert_int_equal(khora_input_save(queue, path, nullptr), KHORA_OK);
            assert_int_equal(close_screen((void**)&screen), 0);
        }
        remove(path);
        assert_true(values[0].presses + values[0].deep_presses > 0);
        assert_memory_equal(&values[0], &values[1], sizeof values[0]);
    }
}

static void a_panel_is_in_its_place_in_its_first_frame(void** state) {
    test_screen* screen = *state;
    khora_ui_begin_panel(screen->ui, &(khora_panel){.anchor = KHORA_BOTTOM_RIGHT, .width = 100, .color = 0xFF0000FF});
    khora_ui_next(screen->ui, 30);
    khora_ui_columns(screen->ui, 3, (float[]){20, 0, 0});
    khora_ui_next(screen->ui, 10);
    khora_ui_fill(screen->ui, khora_ui_next(screen->ui, 50), 0, 0x00FF00FF);
    khora_rect bounds = khora_ui_end_panel(screen->ui);
    show(screen);
    assert_true(bounds.x == 220 && bounds.y == 160 && bounds.height == 80);
    assert_int_equal(count_color(screen, (khora_rect){240, 190, 40, 50}, 0x00FF00), 40 * 50);
    assert_int_equal(pixel_at(screen, 270, 170), 0xFF0000);
}

static void a_disabled_widget_takes_neither_clicks_nor_the_focus(void** state) {
    test_screen* screen = *state;
    int presses[2] = {};
    for (int frame = 0; frame < 12; frame++) {
        khora_ui_begin_panel(screen->ui, &(khora_panel){.width = 200, .menu = true});
        for (int i = 0; i < 2; i++) {
            khora_ui_disable(screen->ui, i == 0);
            presses[i] += khora_ui_button(screen->ui, "Continue");
        }
        khora_ui_end_panel(screen->ui);
        if (frame == 2) {
            click(screen, 50, 0);
            tap(screen, KHORA_KEY_ENTER);
        }
        show(screen);
    }
    assert_true(presses[0] == 0 && presses[1] == 1);
}

static void a_missing_end_is_logged_once_and_spoils_no_later_frame(void** state) {
    test_screen* screen = *state;
    for (int frame = 0; frame < 3; frame++) {
        khora_ui_begin_panel(screen->ui, &(khora_panel){.width = 10, .height = 10});
        khora_ui_begin_scroll(screen->ui, &(khora_scroll){}, 0);
        show(screen);
    }
    khora_ui_fill(screen->ui, (khora_rect){100, 100, 10, 10}, 0, 0xFFFFFFFF);
    show(screen);
    assert_true(all_ink(screen) == 100);
    assert_int_equal(test_log_count(&screen->log, "begun and not ended"), 1);
}

int run_widget_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_panel_is_in_its_place_in_its_first_frame),
        cmocka_unit_test(a_missing_end_is_logged_once_and_spoils_no_later_frame),
        cmocka_unit_test(a_click_begins_and_ends_on_its_widget),
        cmocka_unit_test(numbers_are_dragged_and_typed),
        cmocka_unit_test(a_field_holds_whole_characters),
        cmocka_unit_test(keys_and_gamepads_work_a_menu),
        cmocka_unit_test(a_list_of_any_length_scrolls_to_its_last_row),
        cmocka_unit_test(a_disabled_widget_takes_neither_clicks_nor_the_focus),
        cmocka_unit_test(a_menu_replays_from_a_recording),
    };
    return cmocka_run_group_tests_name("widgets", tests, set_up, close_screen);
}
