// Turns a log into the report's page, in one pass and in memory that does not grow with its length. The page's data is
// a list of rows, in blocks of JSON; page/data.js reads them, and describes each kind.
#include "telemetry/accuracy.h"
#include "telemetry/catalogue.h"
#include "telemetry/diagnosis.h"
#include "telemetry/holds.h"
#include "telemetry/page.h"
#include "telemetry/replacement.h"

#include <math.h>
#include <sys/stat.h>

enum { ROWS_IN_BLOCK = 8192, COLUMNS = 8, LISTED_PARTS = 8 };

// What is known of one name in the catalogue.
typedef struct subject {
    // An agent's.
    uint64_t last_seen; // The count of frames, when it was last in one.
    size_t place;       // Among the parts of that frame.
    int strategy;       // That it ran then.

    // A strategy's.
    bool has_run;
    khora_accuracy accuracy[KHORA_PROCESSORS];
} subject;

typedef struct report {
    khora_log_reader reader;
    khora_output* output;
    uint64_t rows;
    khora_catalogue catalogue;
    subject* subjects;
    size_t subject_capacity;
    int* members; // The agents as inputs count them.
    size_t member_count;
    size_t member_capacity;
    khora_part* parts; // Of the latest frame.
    size_t part_count;
    size_t part_capacity;
    int* leavers; // The agents of the frame before.
    size_t leaver_capacity;
    khora_diagnostician diagnostician;
    const char* last_cause;
    int last_culprit;
    double detailed_ms; // Of the latest frame whose parts were written.
    int64_t columns[COLUMNS];
    double last_frame;
    double last_time;
} report;

// Leaves the row open for its fields. A frame's has no tag.
static void begin_row(report* page, const char* tag) {
    if (page->rows % ROWS_IN_BLOCK == 0) {
        khora_put(page->output, page->rows > 0 ? "]]</script>\n" : "");
        khora_put(page->output, "<script type=\"application/json\">[[");
    } else {
        khora_put(page->output, "],[");
    }
    page->rows++;
    if (tag != nullptr) {
        khora_put_string(page->output, "", tag);
    }
}

// -1 on failure, also if the owner was.
static int number_of(report* page, int owner, const char* name) {
    int count = page->catalogue.count;
    if (!KHORA_RESERVE(nullptr, page->subjects, page->subject_capacity, count + 1)) {
        return -1;
    }
    int number = khora_catalogue_find(&page->catalogue, owner, name);
    if (number == count) {
        begin_row(page, "name");
        khora_put_integer(page->output, ",", owner);
        khora_put_string(page->output, ",", name);
    }
    return number;
}

static bool take_strategy(report* page, const khora_line_entry* entry) {
    uint64_t frames = page->reader.summary.frames;
    int agent = number_of(page, -1, entry->agent);
    int strategy = agent >= 0 ? number_of(page, agent, entry->text) : -1;
    if (strategy < 0) {
        return false;
    }
    subject* runner = &page->subjects[agent];
    if (runner->last_seen == frames) {
        return true; // Two names that are not UTF-8 may have been logged as one.
    }
    bool continues = runner->last_seen > 0 && runner->last_seen == frames - 1;
    bool switches = continues && runner->strategy != strategy;
    if (switches || !continues) {
        begin_row(page, "run");
        khora_put_integer(page->output, ",", strategy);
    }
    *runner = (subject){.last_seen = frames, .place = page->part_count, .strategy = strategy};
    page->parts[page->part_count++] = (khora_part){.strategy = strategy, .has_switched = switches};
    return true;
}

static bool take_strategies(report* page) {
    const khora_line_entries* strategies = &page->reader.strategies;
    size_t leaver_count = page->part_count;
    if (!KHORA_RESERVE(nullptr, page->leavers, page->leaver_capacity, leaver_count) ||
        !KHORA_RESERVE(nullptr, page->parts, page->part_capacity, strategies->count + 1)) {
        return false;
    }
    for (size_t i = 0; i < leaver_count; i++) {
        page->leavers[i] = page->catalogue.entries[page->parts[i].strategy].owner;
    }
    page->part_count = 0;
    for (size_t i = 0; i < strategies->count; i++) {
        if (!take_strategy(page, &strategies->items[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < leaver_count; i++) {
        if (page->subjects[page->leavers[i]].last_seen != page->reader.summary.frames) {
            begin_row(page, "stop");
            khora_put_integer(page->output, ",", page->leavers[i]);
        }
    }
    return true;
}

// Null if the agent has no strategy in this frame.
static khora_part* part_of(report* page, const char* name) {
    int agent = number_of(page, -1, name);
    bool is_present = agent >= 0 && page->subjects[agent].last_seen == page->reader.summary.frames;
    return is_present ? &page->parts[page->subjects[agent].place] : nullptr;
}

static void take_holds(report* page) {
    const khora_line_entries* held = &page->reader.held;
    for (size_t i = 0; i < held->count; i++) {
        khora_part* part = part_of(page, held->items[i].agent);
        for (int hold = 0; part != nullptr && hold < KHORA_COUNT(khora_hold_names); hold++) {
            part->hold = strcmp(held->items[i].text, khora_hold_names[hold]) == 0 ? (khora_hold)hold : part->hold;
        }
    }
}

static bool take_times(report* page) {
    const khora_line_entries* agents = &page->reader.agents;
    bool succeeded = true;
    for (size_t i = 0; i < agents->count; i++) {
        const double* values = agents->items[i].values;
        khora_part* part = part_of(page, agents->items[i].agent);
        if (part == nullptr) {
            continue;
        }
        subject* strategy = &page->subjects[part->strategy];
        part->is_first_use = !strategy->has_run;
        part->runs = values[4];
        strategy->has_run = true;
        for (int on = 0; on < KHORA_PROCESSORS; on++) {
            part->measured[on] = values[on];
            part->predicted[on] = values[2 + on];
            succeeded &= khora_accuracy_add(&strategy->accuracy[on], values[on], values[2 + on]);
        }
    }
    return succeeded;
}

static void write_frame(report* page) {
    const khora_line_fields* frame = &page->reader.fields;
    const double values[COLUMNS] = {frame->frame,           frame->t * 1e5,      frame->ms * 1e4,
                                    frame->cpu_ms * 1e4,    frame->gpu_ms * 1e4, frame->predicted_ms * 1e4,
                                    frame->target_ms * 1e4, frame->quality * 1e4};
    begin_row(page, nullptr);
    for (int i = 0; i < COLUMNS; i++) {
        int64_t value = (int64_t)(values[i] + 0.5);
        khora_put_integer(page->output, i > 0 ? "," : "", value - page->columns[i]);
        page->columns[i] = value;
    }
}

static double total_of(const khora_part* part) {
    return part->measured[KHORA_ON_CPU] + part->measured[KHORA_ON_GPU];
}

// Moves the longest parts to the front, as it writes them.
static void write_parts(report* page) {
    khora_part* parts = page->parts;
    for (size_t i = 0; i < page->part_count && i < LISTED_PARTS; i++) {
        for (size_t later = i + 1; later < page->part_count; later++) {
            if (total_of(&parts[later]) > total_of(&parts[i])) {
                khora_part longer = parts[later];
                parts[later] = parts[i];
                parts[i] = longer;
            }
        }
        if (total_of(&parts[i]) > 0) {
            begin_row(page, "part");
            khora_put_integer(page->output, ",", parts[i].strategy);
            for (int on = 0; on < KHORA_PROCESSORS; on++) {
                khora_put_rounded(page->output, ",", parts[i].measured[on]);
                khora_put_rounded(page->output, ",", parts[i].predicted[on]);
            }
        }
    }
}

static void write_diagnosis(report* page) {
    khora_diagnosis found = khora_diagnose(&page->diagnostician, &page->reader.fields, page->parts, page->part_count);
    int culprit = found.culprit != nullptr ? found.culprit->strategy : -1;
    if (found.cause != nullptr) {
        begin_row(page, "miss");
        khora_put_string(page->output, ",", found.cause);
        khora_put_string(page->output, ",", found.processor);
        khora_put_integer(page->output, ",", culprit);
        khora_put_rounded(page->output, ",", found.took);
        khora_put_rounded(page->output, ",", found.expected);
        // A run may miss every frame for an hour, so of those in a row with one cause, only the first and each new
        // longest have details.
        if (page->last_cause == nullptr || strcmp(found.cause, page->last_cause) != 0 ||
            culprit != page->last_culprit || page->reader.fields.ms > page->detailed_ms) {
            page->detailed_ms = page->reader.fields.ms;
            write_parts(page);
        }
    }
    page->last_cause = found.cause;
    page->last_culprit = culprit;
}

static bool take_frame(report* page) {
    if (!take_strategies(page) || !take_times(page)) {
        return false;
    }
    take_holds(page);
    write_frame(page);
    write_diagnosis(page);
    return true;
}

// Of the inputs, the page wants only each strategy's quality.
static bool take_input(report* page) {
    const khora_log_reader* reader = &page->reader;
    const char* kind = reader->fields.kind;
    const char* text = reader->fields.text != nullptr ? reader->fields.text : "";
    if (strcmp(kind, "agent") == 0) {
        int agent = number_of(page, -1, text);
        if (agent < 0 || !KHORA_RESERVE(nullptr, page->members, page->member_capacity, page->member_count + 1)) {
            return false;
        }
        page->members[page->member_count++] = agent;
    }
    if (reader->value_count == 0 || reader->values[0] < 0 || reader->values[0] >= (float)page->member_count) {
        return true;
    }
    size_t member = (size_t)reader->values[0];
    if (strcmp(kind, "remove") == 0) {
        memmove(&page->members[member], &page->members[member + 1], sizeof(int) * (--page->member_count - member));
    } else if (strcmp(kind, "option") == 0 && reader->value_count > 2) {
        int strategy = number_of(page, page->members[member], text);
        begin_row(page, "quality");
        khora_put_integer(page->output, ",", strategy);
        khora_put_rounded(page->output, ",", reader->values[2]);
        return strategy >= 0;
    }
    return true;
}

static void write_event(report* page, const char* tag, const char* const* texts, int count) {
    begin_row(page, tag);
    khora_put_integer(page->output, ",", (int64_t)page->reader.fields.frame);
    for (int i = 0; i < count; i++) {
        khora_put_string(page->output, ",", texts[i]);
    }
}

static khora_result take_line(report* page, khora_error* error) {
    const khora_log_reader* reader = &page->reader;
    const khora_line_fields* line = &reader->fields;
    bool succeeded = true;
    if (reader->type == KHORA_LINE_FRAME) {
        if (reader->summary.frames > 1 && (line->frame <= page->last_frame || line->t < page->last_time)) {
            return khora_log_reader_fail(reader, error, KHORA_ERROR_FORMAT,
                                         "frame %.0f at %g s is out of order, after frame %.0f at %g s", line->frame,
                                         line->t, page->last_frame, page->last_time);
        }
        page->last_frame = line->frame;
        page->last_time = line->t;
        succeeded = take_frame(page);
    } else if (reader->type == KHORA_LINE_INPUT) {
        succeeded = take_input(page);
    } else if (reader->type == KHORA_LINE_DECISION) {
        write_event(page, "decision", (const char*[]){line->agent, line->from, line->to, line->reason}, 4);
    } else if (reader->type == KHORA_LINE_NOTICE) {
        write_event(page, "notice", (const char*[]){line->topic, line->message}, 2);
    }
    if (!succeeded && page->catalogue.count == KHORA_MOST_NAMES) {
        return khora_log_reader_fail(reader, error, KHORA_ERROR_LIMIT, "a report has at most %d agents and strategies",
                                     KHORA_MOST_NAMES);
    }
    return succeeded ? KHORA_OK : khora_log_reader_fail(reader, error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory");
}

static void write_accuracy(report* page, int strategy, int processor) {
    const khora_accuracy* accuracy = &page->subjects[strategy].accuracy[processor];
    if (accuracy->frames == 0) {
        return;
    }
    double frames = (double)accuracy->frames;
    const double figures[] = {
        accuracy->measured / frames,
        accuracy->predicted / frames,
        accuracy->absolute_error / accuracy->measured,
        khora_accuracy_percentile(accuracy, 0.05),
        khora_accuracy_percentile(accuracy, 0.5),
        khora_accuracy_percentile(accuracy, 0.95),
    };
    begin_row(page, "accuracy");
    khora_put_integer(page->output, ",", strategy);
    khora_put_string(page->output, ",", processor == KHORA_ON_CPU ? "CPU" : "GPU");
    khora_put_integer(page->output, ",", (int64_t)accuracy->frames);
    for (int i = 0; i < KHORA_COUNT(figures); i++) {
        khora_put_rounded(page->output, ",", figures[i]);
    }
}

static khora_result write_page(void* state, khora_output* output, khora_error* error) {
    report* page = state;
    khora_log_reader* reader = &page->reader;
    page->output = output;
    khora_put_page_opening(output);
    while (reader->type != KHORA_LINE_NONE && output->failure == 0) {
        khora_result result = take_line(page, error);
        result = result == KHORA_OK ? khora_log_reader_next(reader, error) : result;
        if (result != KHORA_OK) {
            return result;
        }
    }
    for (int i = 0; i < page->catalogue.count; i++) {
        write_accuracy(page, i, KHORA_ON_CPU);
        write_accuracy(page, i, KHORA_ON_GPU);
    }
    // A page is for sharing, so it does not say in which folder the log was.
    const char* slash = strrchr(reader->path, '/');
    khora_put(output, page->rows > 0 ? "]]</script>\n" : "");
    khora_put_integer(output, "<script type=\"application/json\" id=\"log\">{\"version\":", KHORA_REPORT_VERSION);
    khora_put_string(output, ",\"name\":", slash != nullptr ? slash + 1 : reader->path);
    khora_put_integer(output, ",\"frames\":", (int64_t)reader->summary.frames);
    khora_put_integer(output, ",\"missed\":", (int64_t)reader->summary.missed);
    khora_put(output, reader->summary.cut_short ? ",\"cutShort\":true}</script>" : "}</script>");
    khora_put_page_closing(output);
    return KHORA_OK;
}

static void destroy(report* page) {
    for (int i = 0; i < page->catalogue.count; i++) {
        khora_accuracy_destroy(&page->subjects[i].accuracy[KHORA_ON_CPU]);
        khora_accuracy_destroy(&page->subjects[i].accuracy[KHORA_ON_GPU]);
    }
    khora_catalogue_destroy(&page->catalogue);
    khora_release(nullptr, page->subjects);
    khora_release(nullptr, page->members);
    khora_release(nullptr, page->parts);
    khora_release(nullptr, page->leavers);
    khora_log_reader_close(&page->reader);
}

khora_result khora_write_report(const char* log_path, const char* page_path, khora_log_summary* summary,
                                khora_error* error) {
    struct stat log;
    struct stat old_page;
    if (stat(log_path, &log) == 0 && stat(page_path, &old_page) == 0 && S_ISREG(log.st_mode) &&
        log.st_dev == old_page.st_dev && log.st_ino == old_page.st_ino) {
        return khora_fail(error, KHORA_ERROR_IO, "%s: cannot write: it is also the log", page_path);
    }
    report page = {};
    khora_result result = khora_log_reader_open(&page.reader, log_path, error);
    if (result == KHORA_OK) {
        result = khora_replace_file(page_path, write_page, &page, error);
    }
    if (summary != nullptr) {
        *summary = page.reader.summary;
    }
    destroy(&page);
    return result;
}
