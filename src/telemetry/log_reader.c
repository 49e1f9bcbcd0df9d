#include "telemetry/log_reader.h"

#include "telemetry/scanner.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

constexpr size_t LONGEST_LINE = (size_t)16 << 20;
constexpr size_t READ_SIZE = (size_t)1 << 17;
constexpr double LARGEST_NUMBER = 1e12;

typedef enum field_kind { NUMBER, STRING, VALUES, NAMES, TIMES } field_kind;

typedef struct field {
    char name[16];
    field_kind kind;
    size_t offset;
    unsigned needed_by; // A bit for each type of line.
} field;

#define SCALAR(name, kind) #name, kind, offsetof(khora_log_reader, fields.name)
#define LIST(name, kind) #name, kind, offsetof(khora_log_reader, name)
#define BY(type) (1U << KHORA_LINE_##type)

// In the order of writing, as far as one list can be, so that the search for a key mostly ends at once.
static const field fields[] = {
    {SCALAR(type, STRING)},
    {SCALAR(frame, NUMBER), BY(FRAME) | BY(DECISION) | BY(NOTICE) | BY(INPUT)},
    {SCALAR(kind, STRING), BY(INPUT)},
    {SCALAR(text, STRING)},
    {LIST(values, VALUES), BY(INPUT)},
    {SCALAR(t, NUMBER), BY(FRAME)},
    {SCALAR(ms, NUMBER), BY(FRAME)},
    {SCALAR(target_ms, NUMBER), BY(FRAME)},
    {SCALAR(quality, NUMBER), BY(FRAME)},
    {LIST(strategies, NAMES)},
    {SCALAR(cpu_ms, NUMBER)},
    {SCALAR(gpu_ms, NUMBER)},
    {SCALAR(predicted_ms, NUMBER)},
    {SCALAR(floor_ms, NUMBER)},
    {SCALAR(interval_ms, NUMBER)},
    {SCALAR(period_ms, NUMBER)},
    {LIST(agents, TIMES)},
    {LIST(held, NAMES)},
    {SCALAR(agent, STRING), BY(DECISION)},
    {SCALAR(from, STRING), BY(DECISION)},
    {SCALAR(to, STRING), BY(DECISION)},
    {SCALAR(reason, STRING), BY(DECISION)},
    {SCALAR(topic, STRING), BY(NOTICE)},
    {SCALAR(message, STRING), BY(NOTICE)},
    {SCALAR(version, NUMBER), BY(HEADER)},
    {SCALAR(replay, NUMBER)},
};

// One line's progress.
typedef struct parse {
    khora_log_reader* reader;
    khora_scanner scanner;
    uint32_t found;      // A bit for each field.
    const field* misfit; // A field that holds the wrong thing, which is a fault only in a type that we know.
    bool lacks_memory;
} parse;

khora_result khora_log_reader_fail(const khora_log_reader* reader, khora_error* error, khora_result code,
                                   const char* format, ...) {
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return khora_fail(error, code, "%s: line %llu: %s", reader->path, (unsigned long long)reader->line_number, cause);
}

// Each `read_` function takes one value, whatever it is, and returns whether it was of the right kind.

static bool passes_over_unless(khora_scanner* scanner, bool fits) {
    if (!fits) {
        khora_scan_skip(scanner);
    }
    return !fits;
}

static bool read_number(khora_scanner* scanner, double* number) {
    if (passes_over_unless(scanner, khora_scan_is_at_number(scanner))) {
        return false;
    }
    *number = khora_scan_number(scanner);
    return *number >= 0 && *number <= LARGEST_NUMBER;
}

static bool read_string(khora_scanner* scanner, const char** text) {
    if (passes_over_unless(scanner, khora_scan_peek(scanner) == '"')) {
        return false;
    }
    *text = khora_scan_string(scanner);
    return true;
}

static bool read_values(parse* line) {
    khora_log_reader* reader = line->reader;
    if (passes_over_unless(&line->scanner, khora_scan_peek(&line->scanner) == '[')) {
        return false;
    }
    for (size_t i = 0; khora_scan_element(&line->scanner, i); i++) {
        double number = -1;
        read_number(&line->scanner, &number);
        if (i == reader->value_capacity && !KHORA_RESERVE(nullptr, reader->values, reader->value_capacity, i + 1)) {
            line->lacks_memory = true;
            return false;
        }
        reader->values[i] = number >= 0 && number < 1e30 ? (float)number : -1;
        reader->value_count = i + 1;
    }
    return true;
}

static bool read_times(khora_scanner* scanner, khora_line_entry* entry) {
    if (passes_over_unless(scanner, khora_scan_peek(scanner) == '[')) {
        return false;
    }
    bool fits = true;
    for (size_t i = 0; khora_scan_element(scanner, i); i++) {
        if (!passes_over_unless(scanner, i < KHORA_COUNT(entry->values))) {
            fits &= read_number(scanner, &entry->values[i]);
        }
    }
    return fits;
}

static bool read_entries(parse* line, khora_line_entries* entries, field_kind kind) {
    khora_scanner* scanner = &line->scanner;
    if (passes_over_unless(scanner, khora_scan_peek(scanner) == '{')) {
        return false;
    }
    bool fits = true;
    const char* agent;
    for (size_t i = 0; (agent = khora_scan_key(scanner, i)) != nullptr; i++) {
        if (i == entries->capacity && !KHORA_RESERVE(nullptr, entries->items, entries->capacity, i + 1)) {
            line->lacks_memory = true;
            return false;
        }
        khora_line_entry* entry = &entries->items[i];
        *entry = (khora_line_entry){agent};
        entries->count = i + 1;
        fits &= kind == NAMES ? read_string(scanner, &entry->text) : read_times(scanner, entry);
    }
    return fits;
}

static bool read_field(parse* line, const field* row) {
    void* place = (char*)line->reader + row->offset;
    switch (row->kind) {
    case NUMBER:
        return read_number(&line->scanner, place);
    case STRING:
        return read_string(&line->scanner, place);
    case VALUES:
        return read_values(line);
    default:
        return read_entries(line, place, row->kind);
    }
}

static int find_field(const char* key, int first) {
    for (int tried = 0, i = first; tried < KHORA_COUNT(fields); tried++, i++) {
        i = i < KHORA_COUNT(fields) ? i : 0;
        if (fields[i].name[0] == key[0] && strcmp(fields[i].name, key) == 0) {
            return i;
        }
    }
    return -1;
}

static void read_fields(parse* line) {
    khora_log_reader* reader = line->reader;
    reader->fields = (khora_line_fields){};
    reader->strategies.count = reader->agents.count = reader->held.count = reader->value_count = 0;
    int index = -1;
    const char* key;
    for (size_t i = 0; !line->lacks_memory && (key = khora_scan_key(&line->scanner, i)) != nullptr; i++) {
        index = find_field(key, index + 1);
        bool is_null = khora_scan_peek(&line->scanner) == 'n';
        if (!passes_over_unless(&line->scanner, index >= 0 && !is_null)) {
            line->found |= UINT32_C(1) << index;
            line->misfit = read_field(line, &fields[index]) ? line->misfit : &fields[index];
        }
    }
}

static khora_line_type type_named(const char* name) {
    static const char* const names[] = {
        [KHORA_LINE_HEADER] = "header", [KHORA_LINE_FRAME] = "frame", [KHORA_LINE_DECISION] = "decision",
        [KHORA_LINE_NOTICE] = "notice", [KHORA_LINE_INPUT] = "input", [KHORA_LINE_END] = "end",
    };
    int type = KHORA_LINE_HEADER;
    while (type < KHORA_LINE_OTHER && (names[type][0] != name[0] || strcmp(names[type], name) != 0)) {
        type++;
    }
    return (khora_line_type)type;
}

static khora_result check_fields(const parse* line, khora_error* error) {
    static const char* const expected[] = {
        [NUMBER] = "a number from 0 to 1e12",
        [STRING] = "a string",
        [VALUES] = "an array",
        [NAMES] = "an object of strings",
        [TIMES] = "an object of arrays of numbers from 0 to 1e12",
    };
    khora_log_reader* reader = line->reader;
    if (reader->fields.type == nullptr) {
        return khora_log_reader_fail(reader, error, KHORA_ERROR_FORMAT, "not a record of a Khora log: it has no type");
    }
    reader->type = type_named(reader->fields.type);
    if (reader->type != KHORA_LINE_OTHER && line->misfit != nullptr) {
        return khora_log_reader_fail(reader, error, KHORA_ERROR_FORMAT, "the %s's \"%s\" must be %s",
                                     reader->fields.type, line->misfit->name, expected[line->misfit->kind]);
    }
    for (int i = 0; i < KHORA_COUNT(fields); i++) {
        if ((fields[i].needed_by >> reader->type & ~line->found >> i & 1) != 0) {
            return khora_log_reader_fail(reader, error, KHORA_ERROR_FORMAT, "the %s has no \"%s\"", reader->fields.type,
                                         fields[i].name);
        }
    }
    return KHORA_OK;
}

static khora_result read_more(khora_log_reader* reader, khora_error* error) {
    size_t kept = reader->end - reader->next;
    if (kept > LONGEST_LINE) {
        return khora_log_reader_fail(reader, error, KHORA_ERROR_LIMIT,
                                     "not a record of a Khora log: it is over 16 MiB");
    }
    if (!KHORA_RESERVE(nullptr, reader->buffer, reader->capacity, kept + READ_SIZE)) {
        return khora_log_reader_fail(reader, error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    if (reader->next > 0) {
        memmove(reader->buffer, reader->buffer + reader->next, kept);
    }
    ssize_t count = read(reader->file, reader->buffer + kept, reader->capacity - kept - 1);
    if (count < 0 && errno != EINTR) {
        return khora_fail(error, KHORA_ERROR_IO, "%s: %s", reader->path, strerror(errno));
    }
    reader->next = 0;
    reader->end = kept + (size_t)(count > 0 ? count : 0);
    reader->is_exhausted = count == 0;
    return KHORA_OK;
}

typedef struct line_text {
    char* start; // Null at the end of the file.
    char* end;
} line_text;

static khora_result take_any_line(khora_log_reader* reader, line_text* text, khora_error* error) {
    reader->line_number++;
    khora_result result = KHORA_OK;
    char* end = nullptr;
    for (size_t searched = 0; result == KHORA_OK; result = read_more(reader, error)) {
        size_t size = reader->end - reader->next;
        end = size > searched ? memchr(reader->buffer + reader->next + searched, '\n', size - searched) : nullptr;
        searched = size;
        if (end != nullptr || reader->is_exhausted) {
            break;
        }
    }
    *text = (line_text){};
    if (result == KHORA_OK && reader->next < reader->end) {
        *text = (line_text){reader->buffer + reader->next, end != nullptr ? end : reader->buffer + reader->end};
        reader->next = (size_t)(text->end - reader->buffer) + (end != nullptr);
        text->end -= text->end > text->start && text->end[-1] == '\r';
        *text->end = '\0';
        // An editor may have put a byte order mark first.
        text->start += reader->line_number == 1 && strncmp(text->start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    }
    return result;
}

// Passes over blank lines.
static khora_result take_line(khora_log_reader* reader, line_text* text, khora_error* error) {
    khora_result result;
    do {
        result = take_any_line(reader, text, error);
    } while (text->start != nullptr && *text->start != '{' && text->start + strspn(text->start, " \t") == text->end);
    return result;
}

// What a crash leaves of a line is right as far as it goes, and may be followed by zeros.
static khora_result refuse_unless_cut(khora_log_reader* reader, const parse* line, line_text text, khora_error* error) {
    bool ends_early = *line->scanner.at == '\0' && reader->type != KHORA_LINE_NONE;
    bool is_wide = strncmp(text.start, "\xff\xfe", 2) == 0 || strncmp(text.start, "\xfe\xff", 2) == 0;
    khora_error cause;
    khora_log_reader_fail(reader, &cause, KHORA_ERROR_FORMAT, "not a record of a Khora log: at column %td, %s",
                          line->scanner.at - text.start + 1,
                          is_wide ? "the file is UTF-16; save it as UTF-8" : line->scanner.fault);
    if (ends_early && take_line(reader, &text, nullptr) == KHORA_OK && text.start == nullptr) {
        reader->type = KHORA_LINE_NONE;
        return KHORA_OK;
    }
    return khora_fail(error, cause.code, "%s", cause.message);
}

static khora_result read_line(khora_log_reader* reader, khora_error* error) {
    line_text text;
    khora_result result = take_line(reader, &text, error);
    if (text.start == nullptr) {
        reader->type = KHORA_LINE_NONE;
        return result;
    }
    parse line = {reader, {text.start}};
    read_fields(&line);
    if (line.lacks_memory) {
        return khora_log_reader_fail(reader, error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    khora_scan_peek(&line.scanner);
    if (line.scanner.fault == nullptr && line.scanner.at != text.end) {
        line.scanner.fault = "something follows the record";
    }
    return line.scanner.fault != nullptr ? refuse_unless_cut(reader, &line, text, error) : check_fields(&line, error);
}

khora_result khora_log_reader_next(khora_log_reader* reader, khora_error* error) {
    khora_result result = read_line(reader, error);
    if (result != KHORA_OK || reader->type == KHORA_LINE_NONE) {
        return result;
    }
    if (reader->type == KHORA_LINE_HEADER) {
        return khora_log_reader_fail(reader, error, KHORA_ERROR_FORMAT, "a second log starts here; split the file");
    }
    khora_log_summary* summary = &reader->summary;
    summary->frames += reader->type == KHORA_LINE_FRAME;
    summary->missed += reader->type == KHORA_LINE_FRAME && reader->fields.ms > reader->fields.target_ms;
    summary->decisions += reader->type == KHORA_LINE_DECISION;
    summary->cut_short = reader->type != KHORA_LINE_END;
    return KHORA_OK;
}

khora_result khora_log_reader_open(khora_log_reader* reader, const char* path, khora_error* error) {
    *reader = (khora_log_reader){.path = path, .file = open(path, O_RDONLY | O_CLOEXEC), .summary.cut_short = true};
    if (reader->file < 0) {
        return khora_fail(error, KHORA_ERROR_IO, "%s: %s", path, strerror(errno));
    }
    khora_result result = read_line(reader, error);
    if (result != KHORA_OK) {
        return result;
    }
    if (reader->type != KHORA_LINE_HEADER) {
        return khora_fail(error, KHORA_ERROR_FORMAT, "%s: not a Khora log: %s", path,
                          reader->type == KHORA_LINE_NONE ? "it is empty" : "it does not start with a header");
    }
    if (reader->fields.version != KHORA_LOG_VERSION) {
        return khora_fail(error, KHORA_ERROR_UNSUPPORTED, "%s: the log is of version %g, and this program reads %d",
                          path, reader->fields.version, KHORA_LOG_VERSION);
    }
    return KHORA_OK;
}

void khora_log_reader_close(khora_log_reader* reader) {
    khora_release(nullptr, reader->strategies.items);
    khora_release(nullptr, reader->agents.items);
    khora_release(nullptr, reader->held.items);
    khora_release(nullptr, reader->values);
    khora_release(nullptr, reader->buffer);
    if (reader->file >= 0) {
        close(reader->file);
    }
}
