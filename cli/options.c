#include "options.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct option option;

// How one kind of value is read into its field.
typedef struct value_kind {
    bool (*parse)(const option* row, const char* text, void* field);
    const char* expected;
} value_kind;

struct option {
    const char* name;
    const char* value; // What the help calls its value; null for a flag. For a choice, the choices in order.
    const value_kind* kind;
    size_t field;
    unsigned commands;
    const char* help;
};

enum { MAX_SIDE = 16384 };

// Reads digits from the start of `*text`, and moves past them.
static bool read_whole(const char** text, long low, long high, int* value) {
    char* end = nullptr;
    long long number = strtoll(*text, &end, 10);
    bool valid = isdigit((unsigned char)**text) && number >= low && number <= high;
    *value = valid ? (int)number : 0;
    *text = end;
    return valid;
}

static bool parse_text(const option*, const char* text, void* field) {
    *(const char**)field = text;
    return *text != '\0';
}

static bool parse_count(const option*, const char* text, void* field) {
    return read_whole(&text, 1, INT_MAX, field) && *text == '\0';
}

static bool parse_threads(const option* row, const char* text, void* field) {
    return parse_count(row, text, field) && *(int*)field <= KHORA_MAX_THREADS;
}

static bool parse_index(const option*, const char* text, void* field) {
    bool valid = read_whole(&text, 0, INT_MAX - 1, field) && *text == '\0';
    ++*(int*)field;
    return valid;
}

static bool parse_size(const option*, const char* text, void* field) {
    khora_cli_size* size = field;
    if (!read_whole(&text, 1, MAX_SIDE, &size->width) || tolower((unsigned char)*text) != 'x') {
        return false;
    }
    text++;
    return read_whole(&text, 1, MAX_SIDE, &size->height) && *text == '\0';
}

static bool read_number(const char* text, double* value) {
    char* end = nullptr;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

static bool parse_positive(const option*, const char* text, void* field) {
    return read_number(text, field) && *(double*)field > 0;
}

// Every fixed step up to that time has to be run, so there is a limit.
static bool parse_time(const option*, const char* text, void* field) {
    return read_number(text, field) && *(double*)field >= 0 && *(double*)field <= 86400;
}

static bool parse_choice(const option* row, const char* text, void* field) {
    const char* choice = row->value;
    for (int index = 0; *choice != '\0'; index++) {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncmp(text, choice, length) == 0) {
            *(int*)field = index;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return false;
}

static bool parse_pin(const option*, const char* text, void* field) {
    khora_cli_pins* pins = field;
    size_t length = strcspn(text, "=");
    if (length == 0 || length >= KHORA_NAME_SIZE || text[length] == '\0' || text[length + 1] == '\0' ||
        pins->count == KHORA_COUNT(pins->list)) {
        return false;
    }
    memcpy(pins->list[pins->count].agent, text, length);
    pins->list[pins->count++].strategy = text + length + 1;
    return true;
}

static const value_kind a_path = {parse_text, "a path"};
static const value_kind a_count = {parse_count, "a whole number from 1"};
static const value_kind a_thread_count = {parse_threads, "a whole number from 1 to 256"};
static const value_kind an_index = {parse_index, "a whole number from 0"};
static const value_kind a_size = {parse_size, "a size such as 1280x720, with sides from 1 to 16384"};
static const value_kind a_positive = {parse_positive, "a positive number"};
static const value_kind a_time = {parse_time, "a number of seconds from 0 to 86400"};
static const value_kind a_choice = {parse_choice, nullptr};
static const value_kind a_pin = {parse_pin, "AGENT=STRATEGY, at most 16 times"};

#define FIELD(name) offsetof(khora_cli_options, name)
enum { LIVE = COMMAND_DEMO | COMMAND_VIEW, SCENE = COMMAND_VIEW | COMMAND_RENDER, DRAWS = LIVE | SCENE };

static const option table[] = {
    {"-o", "PNG", &a_path, FIELD(output), COMMAND_RENDER, "the picture to write"},
    {"-o", "HTML", &a_path, FIELD(output), COMMAND_REPORT, "the page to write"},
    {"--json", nullptr, nullptr, FIELD(json), COMMAND_INFO, "print one JSON object"},
    {"--headless", nullptr, nullptr, FIELD(headless), LIVE, "no window; still in real time, paced to the target"},
    {"--size", "WxH", &a_size, FIELD(size), DRAWS, "default 1280x720"},
    {"--frames", "N", &a_count, FIELD(frames), LIVE, "stop after this many frames"},
    {"--seconds", "S", &a_positive, FIELD(seconds), LIVE, "stop after this long"},
    {"--threads", "N", &a_thread_count, FIELD(threads), DRAWS | COMMAND_INFO, "default: one for each core"},
    {"--target-fps", "N", &a_positive, FIELD(target_fps), LIVE, "the rate to hold; default 60, or 20 with no GPU"},
    {"--quality", "auto|max|min", &a_choice, FIELD(quality), LIVE, "max and min turn all adaptation off"},
    {"--pin", "AGENT=STRATEGY", &a_pin, FIELD(pins), DRAWS, "hold an agent to a lane, as in render=ForwardPlus"},
    {"--camera", "N", &an_index, FIELD(camera), SCENE, "one of the file's cameras, counted from 0"},
    {"--time", "S", &a_time, FIELD(time), DRAWS, "start this many seconds in"},
    {"--env", "FILE|sky|none", &a_path, FIELD(environment), SCENE, "an .hdr file to light the scene; default sky"},
    {"--tonemap", "neutral|none", &a_choice, FIELD(tone_mapping), DRAWS, "none writes sRGB-encoded radiance"},
    {"--show-physics", nullptr, nullptr, FIELD(show_physics), DRAWS, "outline colliders, contacts and joints"},
    {"--shaders", "DIR", &a_path, FIELD(shaders), DRAWS, "the project's src, or a copy; reloaded on change"},
    {"--log", "FILE", &a_path, FIELD(log), LIVE, "write every frame and decision as JSON Lines"},
    {"--trace", "FILE", &a_path, FIELD(trace), LIVE, "write what ran on each thread, for Perfetto"},
    {"--screenshot", "PNG", &a_path, FIELD(screenshot), LIVE, "save the last frame"},
    {"--audio-out", "WAV", &a_path, FIELD(audio_out), LIVE, "record the sound, as 16-bit PCM"},
    {"--help", nullptr, nullptr, FIELD(help), UINT_MAX, "show this"},
};

static const option* find_option(khora_cli_command command, const char* argument, size_t length) {
    for (const option* row = table; row < table + KHORA_COUNT(table); row++) {
        if ((row->commands & command) != 0 && strlen(row->name) == length &&
            strncmp(row->name, argument, length) == 0) {
            return row;
        }
    }
    return nullptr;
}

// Parses the option at `arguments[*at]`, and moves on to its value if that is the next argument.
static khora_result parse_option(khora_cli_command command, int count, char** arguments, int* at,
                                 khora_cli_options* options, khora_error* error) {
    const char* argument = strcmp(arguments[*at], "-h") == 0 ? "--help" : arguments[*at];
    size_t length = strcspn(argument, "=");
    const option* row = find_option(command, argument, length);
    if (row == nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "unknown option '%s'", argument);
    }
    void* field = (char*)options + row->field;
    const char* text = argument[length] == '=' ? argument + length + 1 : nullptr;
    if (row->value == nullptr) {
        *(bool*)field = true;
        return text == nullptr ? KHORA_OK : khora_fail(error, KHORA_ERROR_MISUSE, "%s takes no value", row->name);
    }
    const char* expected = row->kind->expected != nullptr ? row->kind->expected : row->value;
    // A forgotten value must not turn the next option into a file's name.
    if (text == nullptr && (*at + 1 == count || strncmp(arguments[*at + 1], "--", 2) == 0)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s needs %s", row->name, expected);
    }
    text = text != nullptr ? text : arguments[++*at];
    if (!row->kind->parse(row, text, field)) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "%s needs %s, not '%s'", row->name, expected, text);
    }
    return KHORA_OK;
}

khora_result khora_cli_parse(khora_cli_command command, int count, char** arguments, khora_cli_options* options,
                             khora_error* error) {
    bool options_ended = false;
    khora_result result = KHORA_OK;
    for (int at = 0; at < count && result == KHORA_OK; at++) {
        if (!options_ended && strcmp(arguments[at], "--") == 0) {
            options_ended = true;
        } else if (!options_ended && arguments[at][0] == '-') {
            result = parse_option(command, count, arguments, &at, options, error);
        } else if (options->file == nullptr && command != COMMAND_DEMO) {
            options->file = arguments[at];
        } else {
            result = khora_fail(error, KHORA_ERROR_MISUSE, "unexpected argument '%s'", arguments[at]);
        }
    }
    if (result != KHORA_OK || options->help) {
        return result;
    }
    if (options->file == nullptr && command != COMMAND_DEMO) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "name the file to read");
    }
    if (options->output == nullptr && find_option(command, "-o", 2) != nullptr) {
        return khora_fail(error, KHORA_ERROR_MISUSE, "name the file to write, with -o");
    }
    return KHORA_OK;
}

void khora_cli_print_options(khora_cli_command command, FILE* to) {
    for (const option* row = table; row < table + KHORA_COUNT(table); row++) {
        if ((row->commands & command) != 0) {
            int width = 23 - (int)strlen(row->name);
            fprintf(to, "  %s %-*s %s\n", row->name, width, row->value != nullptr ? row->value : "", row->help);
        }
    }
}
