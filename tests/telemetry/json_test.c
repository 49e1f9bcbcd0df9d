#include "game.h"

#include "telemetry/output.h"
#include "telemetry/scanner.h"

// jansson is the reference for both directions.

static const char* text_of(khora_output* output) {
    khora_put_bytes(output, "", 1);
    output->size = 0;
    return output->bytes;
}

static void any_float_comes_back_exactly(void**) {
    static khora_output output;
    khora_random random = {1};
    for (int round = 0; round < 20000; round++) {
        uint32_t bits = (uint32_t)khora_random_bits(&random);
        float value = khora_random_between(&random, 0, 100);
        if (round % 2 == 0) {
            memcpy(&value, &bits, sizeof value);
        }
        khora_put_exact(&output, "", value);
        json_t* parsed = json_loads(text_of(&output), JSON_DECODE_ANY, nullptr);
        khora_scanner scanner = {output.bytes};
        float expected = isfinite(value) ? value : 0;
        assert_true(json_is_real(parsed) && (float)json_real_value(parsed) == expected);
        assert_true((float)khora_scan_number(&scanner) == expected && *scanner.at == '\0');
        json_decref(parsed);
    }
}

static void strings_are_escaped_for_json_and_for_a_page(void**) {
    static khora_output output;
    const char* const pairs[][2] = {
        {"plain", "\"plain\""},
        {"</script><!--", "\"\\u003c/script>\\u003c!--\""},
        {"a\"b\\c\n", "\"a\\\"b\\\\c\\n\""},
        {"\xe5\xbd\xb1", "\"\xe5\xbd\xb1\""},
        {"cut \xe5\xbd", "\"cut ??\""},
    };
    for (int i = 0; i < KHORA_COUNT(pairs); i++) {
        khora_put_string(&output, "", pairs[i][0]);
        assert_string_equal(text_of(&output), pairs[i][1]);
    }
    char escaped[] = "\"\\ud83c\\udfee \\u003c\\t\"";
    assert_string_equal(khora_scan_string(&(khora_scanner){escaped}), "\xf0\x9f\x8f\xae <\t");
}

static void any_text_and_integer_is_what_jansson_reads(void**) {
    static khora_output output;
    const char* const pieces[] = {"a", " ", "\"", "\\", "/", "<", "\n", "\x01", "\x7f", "\xc3\xa9", "\xf0\x9f\x8f\xae"};
    khora_random random = {3};
    for (int round = 0; round < 5000; round++) {
        char text[64] = "";
        for (int i = 0, length = 0; i < round % 8; i++) {
            length += sprintf(text + length, "%s", pieces[khora_random_below(&random, KHORA_COUNT(pieces))]);
        }
        int64_t integer = (int64_t)khora_random_bits(&random) >> round % 64;
        double real = (double)integer * 1e-6;
        khora_put_string(&output, "[", text);
        khora_put_integer(&output, ",", integer);
        khora_put_rounded(&output, ",", real);
        khora_put(&output, "]");
        json_t* row = json_loads(text_of(&output), 0, nullptr);
        assert_string_equal(json_string_value(json_array_get(row, 0)), text);
        assert_true(json_integer_value(json_array_get(row, 1)) == integer);
        assert_true(fabs(json_real_value(json_array_get(row, 2)) - real) <= 5.001e-5 + 1e-15 * fabs(real));
        json_decref(row);
    }
}

static void the_scanner_reads_what_jansson_writes(void**) {
    khora_random random = {4};
    for (int round = 0; round < 5000; round++) {
        double number = khora_random_between(&random, -1, 1) * pow(10, khora_random_below(&random, 40) - 20);
        char text[] = {(char)(1 + khora_random_below(&random, 127)), '\xc3', '\xa9', '\0'};
        text[1 + 2 * (round % 2)] = '\0';
        json_t* object = json_pack("{sf}", text, number);
        char* line = json_dumps(object, round % 3 == 0 ? JSON_ENSURE_ASCII | JSON_ESCAPE_SLASH : JSON_COMPACT);
        khora_scanner scanner = {line};
        assert_string_equal(khora_scan_key(&scanner, 0), text);
        assert_true(fabs(khora_scan_number(&scanner) - number) <= 1e-15 * fabs(number));
        assert_true(khora_scan_key(&scanner, 1) == nullptr && scanner.fault == nullptr);
        free(line);
        json_decref(object);
    }
}

static void the_scanner_accepts_what_jansson_does(void**) {
    const char sample[] = "{\"a\": [1.5e-3, -2, true, false, null, {}, []],\"\\u00e9\xc3\xa9\":{\"b\":\"c\\n\"}}";
    const char letters[] = "{}[]\",:\\ \t.-+e01tnu\xc3";
    khora_random random = {2};
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char text[sizeof sample];
        memcpy(text, sample, sizeof sample);
        for (int change = 0; change <= round % 2; change++) {
            text[khora_random_below(&random, sizeof sample - 1)] = letters[khora_random_below(&random, sizeof letters)];
        }
        json_error_t cause;
        json_t* parsed = json_loads(text, JSON_DECODE_ANY, &cause);
        khora_scanner scanner = {text};
        khora_scan_skip(&scanner);
        bool is_whole = khora_scan_peek(&scanner) == '\0' && scanner.fault == nullptr;
        assert_int_equal(is_whole, parsed != nullptr || json_error_code(&cause) == json_error_numeric_overflow);
        accepted += is_whole;
        json_decref(parsed);
    }
    assert_int_in_range(accepted, 1000, 10000);
}

int run_json_tests() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_float_comes_back_exactly),
        cmocka_unit_test(strings_are_escaped_for_json_and_for_a_page),
        cmocka_unit_test(any_text_and_integer_is_what_jansson_reads),
        cmocka_unit_test(the_scanner_reads_what_jansson_writes),
        cmocka_unit_test(the_scanner_accepts_what_jansson_does),
    };
    return cmocka_run_group_tests_name("json", tests, nullptr, nullptr);
}
