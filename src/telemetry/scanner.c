#include "telemetry/scanner.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

enum { DEEPEST = 100 };

static void fail(khora_scanner* scanner, const char* fault) {
    if (scanner->fault == nullptr) {
        scanner->fault = *scanner->at == '\0' ? "it ends too soon" : fault;
    }
}

char khora_scan_peek(khora_scanner* scanner) {
    if (scanner->fault != nullptr) {
        return '\0';
    }
    while (*scanner->at == ' ' || *scanner->at == '\t' || *scanner->at == '\r') {
        scanner->at++;
    }
    return *scanner->at;
}

static bool take(khora_scanner* scanner, char wanted) {
    bool found = khora_scan_peek(scanner) == wanted;
    scanner->at += found;
    return found;
}

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool khora_scan_is_at_number(khora_scanner* scanner) {
    char first = khora_scan_peek(scanner);
    return is_digit(first) || first == '-';
}

// Appends digits to `*units`, and returns how many had no room. Sets `*kept` to the number of the others.
static int take_digits(khora_scanner* scanner, uint64_t* units, int* kept) {
    char* at = scanner->at;
    uint64_t value = *units;
    for (; is_digit(*at) && value < UINT64_C(100000000000000000); at++) {
        value = 10 * value + (uint64_t)(*at - '0');
    }
    char* end_of_kept = at;
    while (is_digit(*at)) {
        at++;
    }
    if (at == scanner->at) {
        fail(scanner, "a digit is missing");
    }
    *kept = (int)(end_of_kept - scanner->at);
    *units = value;
    scanner->at = at;
    return (int)(at - end_of_kept);
}

static int take_exponent(khora_scanner* scanner) {
    int sign = *scanner->at == '-' ? -1 : 1;
    scanner->at += *scanner->at == '-' || *scanner->at == '+';
    uint64_t exponent = 0;
    int kept;
    take_digits(scanner, &exponent, &kept);
    return sign * (int)(exponent < 9999 ? exponent : 9999);
}

// Right to the last place or two of a double, which is far finer than the floats that a log holds.
double khora_scan_number(khora_scanner* scanner) {
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    double sign = take(scanner, '-') ? -1 : 1;
    uint64_t units = 0;
    int kept;
    if (scanner->at[0] == '0' && is_digit(scanner->at[1])) {
        fail(scanner, "a number starts with a needless 0");
    }
    int exponent = take_digits(scanner, &units, &kept);
    if (*scanner->at == '.') {
        scanner->at++;
        take_digits(scanner, &units, &kept);
        exponent -= kept;
    }
    if (*scanner->at == 'e' || *scanner->at == 'E') {
        scanner->at++;
        exponent += take_exponent(scanner);
    }
    if (exponent <= 0 && -exponent < KHORA_COUNT(powers)) {
        return sign * (double)units / powers[-exponent];
    }
    return units > 0 ? sign * (double)units * pow(10, exponent) : 0;
}

// A decoded string is never longer than its source.
static const char* decode_string(khora_scanner* scanner, char* quote) {
    char* end = quote + 1;
    while (*end != '"' && *end != '\0') {
        end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
    }
    json_t* string = *end == '"' ? json_loadb(quote, (size_t)(end + 1 - quote), JSON_DECODE_ANY, nullptr) : nullptr;
    if (string == nullptr) {
        scanner->at = *end == '"' ? quote : end;
        fail(scanner, "a string is not UTF-8, or has a bad escape or a control character");
        return "";
    }
    memcpy(quote, json_string_value(string), json_string_length(string) + 1);
    json_decref(string);
    scanner->at = end + 1;
    return quote;
}

const char* khora_scan_string(khora_scanner* scanner) {
    if (!take(scanner, '"')) {
        fail(scanner, "a string is missing");
        return "";
    }
    char* text = scanner->at;
    char* end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\') {
        end++;
    }
    if (*end != '"') {
        return decode_string(scanner, text - 1);
    }
    *end = '\0';
    scanner->at = end + 1;
    return text;
}

static bool next_item(khora_scanner* scanner, size_t index, char opening, char closing) {
    if (index == 0 && !take(scanner, opening)) {
        fail(scanner, "an opening bracket is missing");
    } else if (take(scanner, closing)) {
        return false;
    } else if (index > 0 && !take(scanner, ',')) {
        fail(scanner, "a comma or a closing bracket is missing");
    }
    return scanner->fault == nullptr;
}

bool khora_scan_element(khora_scanner* scanner, size_t index) {
    return next_item(scanner, index, '[', ']');
}

const char* khora_scan_key(khora_scanner* scanner, size_t index) {
    if (!next_item(scanner, index, '{', '}')) {
        return nullptr;
    }
    const char* key = khora_scan_string(scanner);
    if (!take(scanner, ':')) {
        fail(scanner, "a colon is missing");
    }
    return scanner->fault == nullptr ? key : nullptr;
}

static void skip_word(khora_scanner* scanner, char first) {
    const char* word = first == 't' ? "true" : "null";
    for (word = first == 'f' ? "false" : word; *word != '\0' && *word == *scanner->at; word++) {
        scanner->at++;
    }
    if (*word != '\0') {
        fail(scanner, "a value is missing");
    }
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST.
static void skip(khora_scanner* scanner, int depth) {
    char first = khora_scan_peek(scanner);
    if (depth > DEEPEST) {
        fail(scanner, "its values are nested over 100 deep");
    } else if (first == '{' || first == '[') {
        for (size_t i = 0; first == '{' ? khora_scan_key(scanner, i) != nullptr : khora_scan_element(scanner, i); i++) {
            skip(scanner, depth + 1);
        }
    } else if (first == '"') {
        khora_scan_string(scanner);
    } else if (khora_scan_is_at_number(scanner)) {
        khora_scan_number(scanner);
    } else {
        skip_word(scanner, first);
    }
}

void khora_scan_skip(khora_scanner* scanner) {
    skip(scanner, 0);
}
