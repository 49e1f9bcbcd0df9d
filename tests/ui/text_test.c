// Text: its encoding, its layout and its fonts.
#include "ui/suites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REPLACEMENT "\xEF\xBF\xBD"

static const khora_rect whole = {0, 0, 320, 240};

static uint64_t picture_of(test_screen* screen, const khora_text_style* style, const char* text) {
    khora_ui_text(screen->ui, khora_ui_screen(screen->ui, 4), style, "%s", text);
    show(screen);
    assert_true(all_ink(screen) > 0);
    return hash_of(screen, whole);
}

static void malformed_text_and_missing_glyphs_are_replaced(void** state) {
    // The first is the Unicode Standard's example of substituting maximal subparts.
    const char* const pairs[][2] = {
        {"a\xF1\x80\x80\xE1\x80\xC2"
         "b\x80"
         "c\x80\xBF"
         "d",
         "a" REPLACEMENT REPLACEMENT REPLACEMENT "b" REPLACEMENT "c" REPLACEMENT REPLACEMENT "d"},
        {"\xC0\xAF", REPLACEMENT REPLACEMENT},
        {"\xED\xA0\x80", REPLACEMENT REPLACEMENT REPLACEMENT},
        {"\xF4\x90\x80\x80", REPLACEMENT REPLACEMENT REPLACEMENT REPLACEMENT},
        {"cut\xE2\x82", "cut" REPLACEMENT},
        {"\xF4\x8F\xBF\xBD", REPLACEMENT},
        {"\xEF\xBB\xBFone\r\ntwo", "one\ntwo"},
    };
    for (int i = 0; i < KHORA_COUNT(pairs); i++) {
        assert_int_equal(picture_of(*state, nullptr, pairs[i][0]), picture_of(*state, nullptr, pairs[i][1]));
    }
    const char* const letters[] = {"é", "Ж", "€", "𝔸"};
    for (int i = 0; i < KHORA_COUNT(letters); i++) {
        assert_int_not_equal(picture_of(*state, nullptr, letters[i]), picture_of(*state, nullptr, REPLACEMENT));
    }
}

static void widths_are_the_fonts_own(void** state) {
    test_screen* screen = *state;
    khora_text_style style = {.size = 20};
    // DejaVu Sans gives each digit 1,303 of its 2,048 units.
    assert_float_equal(khora_ui_measure(screen->ui, 0, &style, "%010d", 42).x, 10 * 20 * 1303 / 2048.0f, 0.01f);
    assert_float_equal(khora_ui_measure(screen->ui, 0, &style, "%01000d", 42).x, 1000 * 20 * 1303 / 2048.0f, 1);
    float apart = khora_ui_measure(screen->ui, 0, &style, "A").x + khora_ui_measure(screen->ui, 0, &style, "V").x;
    assert_true(khora_ui_measure(screen->ui, 0, &style, "AV").x < apart - 1);
    assert_true(khora_ui_measure(screen->ui, 0, &style, "a\nb\nc").y ==
                3 * khora_ui_measure(screen->ui, 0, &style, "a").y);
}

static void long_lines_wrap_at_spaces_or_end_in_an_ellipsis(void** state) {
    // 312 points hold twelve digits of this size, which are 25.4 wide; an ellipsis is 40.
    khora_text_style style = {.size = 40};
    assert_int_equal(picture_of(*state, &style, "00000000000000000\n1"), picture_of(*state, &style, "0000000000…\n1"));
    style.wrap = true;
    assert_int_equal(picture_of(*state, &style, "11111 22222   33333 4"),
                     picture_of(*state, &style, "11111 22222\n33333 4"));
    assert_int_equal(picture_of(*state, &style, "000000000000111"), picture_of(*state, &style, "000000000000\n111"));
}

static void text_stays_in_its_bounds_at_its_anchor(void** state) {
    test_screen* screen = *state;
    khora_random random = {5};
    for (int i = 0; i < 27; i++) {
        char text[40] = "H";
        for (int j = 1; j < KHORA_COUNT(text) - 1; j++) {
            int kind = khora_random_below(&random, 8);
            text[j] = (char)(kind == 0 ? ' ' : 'a' + khora_random_below(&random, kind == 1 ? 30 : 26));
        }
        khora_rect area = {20, 20, khora_random_between(&random, 100, 280), 200};
        khora_text_style style = {khora_random_between(&random, 8, 22), .anchor = (khora_anchor)(i % 9),
                                  .bold = i % 4 == 0, .wrap = i % 2 == 0};
        khora_rect bounds = khora_ui_text(screen->ui, area, &style, "%s", text);
        show(screen);
        assert_true(bounds.width <= area.width + 0.1f);
        int row = i % 9 / 3;
        assert_float_equal(bounds.x - area.x, (area.width - bounds.width) * (float)(i % 3) / 2, 0.01f);
        assert_float_equal(bounds.y - area.y, (area.height - bounds.height) * (float)row / 2, 0.01f);
        assert_true(all_ink(screen) > 0 && all_ink(screen) == ink_in(screen, khora_rect_inset(bounds, -3, -2)));
    }
}

static void text_that_keeps_changing_size_never_runs_out_of_room(void** state) {
    test_screen* screen = *state;
    uint64_t before = picture_of(screen, nullptr, "Steady");
    for (int size = 300; size < 360; size++) {
        picture_of(screen, &(khora_text_style){(float)size, .wrap = true}, "W");
        khora_ui_text(screen->ui, (khora_rect){}, &(khora_text_style){.size = (float)size}, "MQ@#&%%");
        show(screen);
    }
    assert_int_equal(picture_of(screen, nullptr, "Steady"), before);
    assert_int_equal(test_log_count(&screen->log, "ui:"), 0);
}

// A picture must not depend on which lines are kept, or on when they are forgotten.
static void text_looks_the_same_whatever_came_before(void** state) {
    test_screen* screen = *state;
    const char* text = "Twelve 12 digits: 0123456789 0123456789 0123456789 0123456789";
    const khora_text_style styles[] = {{}, {.wrap = true}, {.bold = true}, {.size = 17}, {.anchor = KHORA_RIGHT}};
    uint64_t pictures[KHORA_COUNT(styles)];
    for (int i = 0; i < KHORA_COUNT(styles); i++) {
        pictures[i] = picture_of(screen, &styles[i], text);
        assert_true(i == 0 || pictures[i] != pictures[0]);
    }
    for (int i = 0; i < KHORA_COUNT(styles); i++) {
        for (int other = 0; other < 700 * i; other++) {
            khora_ui_text(screen->ui, (khora_rect){400, 0}, nullptr, "%0*d", 4 + 5 * (i % 2), other);
        }
        assert_int_equal(picture_of(screen, &styles[i], text), pictures[i]);
    }
}

static void the_end_of_a_very_long_text_can_be_shown(void** state) {
    test_screen* screen = *state;
    char text[2 * 3000] = "";
    for (int i = 0; i < KHORA_COUNT(text) - 1; i++) {
        text[i] = i % 2 == 0 ? 'H' : '\n';
    }
    khora_text_style style = {.anchor = KHORA_BOTTOM_LEFT};
    assert_int_equal(picture_of(screen, &style, text), picture_of(screen, &style, text + KHORA_COUNT(text) - 100));
}

static void a_font_is_loaded_or_refused_by_name(void** state) {
    test_screen* screen = *state;
    khora_error error;
    khora_font font = khora_ui_load_font(screen->ui, KHORA_FONT, &error);
    assert_int_not_equal(font.index, 0);
    assert_int_equal(picture_of(screen, &(khora_text_style){.font = font}, "Same"),
                     picture_of(screen, nullptr, "Same"));

    assert_int_equal(khora_ui_load_font(screen->ui, "missing.ttf", &error).index, 0);
    assert_int_equal(error.code, KHORA_ERROR_IO);
    assert_contains(error.message, "missing.ttf: No such file");

    char path[] = "/tmp/khora-font-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, "\0\1\0\0\0\x14", 6), 6);
    close(file);
    assert_int_equal(khora_ui_load_font(screen->ui, path, &error).index, 0);
    remove(path);
    assert_int_equal(error.code, KHORA_ERROR_FORMAT);
    assert_contains(error.message, path);
}

static void a_refused_allocation_loses_only_text(void** state) {
    test_screen* screen = *state;
    bool refused = true;
    for (long call = 1; refused; call++) {
        screen->allocator.fail_at = screen->allocator.calls + call;
        khora_ui* ui = khora_ui_create(khora_engine_runtime(screen->engine), nullptr);
        if (ui != nullptr) {
            khora_ui_text(ui, whole, nullptr, "%d", 7);
        }
        refused = screen->allocator.calls >= screen->allocator.fail_at;
        screen->allocator.fail_at = 0;
        if (!refused) {
            show(screen);
        }
        khora_ui_destroy(ui);
    }
    assert_true(all_ink(screen) > 0 && test_log_count(&screen->log, "out of memory") > 0);
}

int run_text_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(malformed_text_and_missing_glyphs_are_replaced),
        cmocka_unit_test(widths_are_the_fonts_own),
        cmocka_unit_test(long_lines_wrap_at_spaces_or_end_in_an_ellipsis),
        cmocka_unit_test(text_stays_in_its_bounds_at_its_anchor),
        cmocka_unit_test(text_that_keeps_changing_size_never_runs_out_of_room),
        cmocka_unit_test(text_looks_the_same_whatever_came_before),
        cmocka_unit_test(the_end_of_a_very_long_text_can_be_shown),
        cmocka_unit_test(a_font_is_loaded_or_refused_by_name),
        cmocka_unit_test(a_refused_allocation_loses_only_text),
    };
    return cmocka_run_group_tests_name("text", tests, open_screen, close_screen);
}
