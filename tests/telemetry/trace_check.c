#include "trace_check.h"

#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct slice {
    json_int_t track;
    long long start; // Nanoseconds.
    long long end;
} slice;

static int compare_slices(const void* left, const void* right) {
    const slice* a = left;
    const slice* b = right;
    if (a->track != b->track) {
        return a->track < b->track ? -1 : 1;
    }
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : (a->end < b->end) - (a->end > b->end);
}

static void check_nesting(slice* slices, size_t count) {
    qsort(slices, count, sizeof *slices, compare_slices);
    size_t depth = 0; // The open slices are kept at the front.
    for (size_t i = 0; i < count; i++) {
        while (depth > 0 && (slices[depth - 1].track != slices[i].track || slices[depth - 1].end <= slices[i].start)) {
            depth--;
        }
        assert_true(depth == 0 || slices[i].end <= slices[depth - 1].end);
        slices[depth++] = slices[i];
    }
}

json_t* test_read_trace(const char* path) {
    json_t* trace = json_load_file(path, JSON_REJECT_DUPLICATES, nullptr);
    json_t* events = json_incref(json_object_get(trace, "traceEvents"));
    json_decref(trace);
    assert_true(json_array_size(events) > 0);
    slice* slices = calloc(json_array_size(events), sizeof *slices);
    size_t count = 0;
    json_t* named_tracks = json_object();
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t* event = json_array_get(events, i);
        const char* phase;
        const char* name;
        json_int_t process;
        json_int_t track;
        double start = -1;
        double duration = -1;
        assert_int_equal(json_unpack(event, "{ss ss sI sI s?F s?F}", "ph", &phase, "name", &name, "pid", &process,
                                     "tid", &track, "ts", &start, "dur", &duration),
                         0);
        if (phase[0] == 'M') {
            json_object_setn_new_nocheck(named_tracks, (const char*)&track, sizeof track, json_true());
            continue;
        }
        assert_non_null(json_object_getn(named_tracks, (const char*)&track, sizeof track));
        assert_true(start >= 0 && strchr("XiC", phase[0]) != nullptr && (duration >= 0) == (phase[0] == 'X'));
        void* first_argument = json_object_iter(json_object_get(event, "args"));
        assert_true(phase[0] != 'C' || json_is_number(json_object_iter_value(first_argument)));
        if (phase[0] == 'X') {
            slices[count++] = (slice){track, llround(start * 1e3), llround(start * 1e3) + llround(duration * 1e3)};
        }
    }
    check_nesting(slices, count);
    free(slices);
    json_decref(named_tracks);
    return events;
}

int test_count_events(const json_t* events, const char* key, const char* value) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char* found = json_string_value(json_object_get(json_array_get(events, i), key));
        count += found != nullptr && strcmp(found, value) == 0;
    }
    return count;
}
