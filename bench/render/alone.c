// The cases with no peer but a budget, or our own steady state. Each is run by this program's `--child` form.
#include "render.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

constexpr int START_BUDGET_MS = 300;
#define SMALL_MODEL "gltf/CesiumMan/glTF-Binary/CesiumMan.glb"
constexpr int MAX_ROWS = 80;
#define CHILD(state, ...) (const char*[]){(state)->run.arguments[0], "--child", __VA_ARGS__, nullptr}

void run_as_child(char** arguments) {
    if (strcmp(arguments[0], "first-uses") == 0) {
        print_first_uses(arguments[1]);
    } else if (strcmp(arguments[0], "arrivals") == 0) {
        print_arrivals(arguments[1]);
    } else {
        print_start(arguments[0], (int)strtol(arguments[1], nullptr, 10), arguments[2]);
    }
}

typedef struct start_figures {
    double ms;       // To the first frame, or for the command line, to the end.
    double frame_ms; // Of later frames.
    double peak_mb;
} start_figures;

static const char* empty_folder(const bench* state, char path[PATH_SIZE]) {
    snprintf(path, PATH_SIZE, "%s/empty-XXXXXX", state->folder);
    bench_require(mkdtemp(path) != nullptr, path);
    return path;
}

static start_figures time_start(const bench* state, const char* const* arguments, bool cold) {
    double figures[3][MAX_ROUNDS];
    if (!cold) {
        run_child(arguments, nullptr);
    }
    for (int round = 0; round < state->rounds; round++) {
        char folder[PATH_SIZE];
        child_run run = run_child(arguments, cold ? empty_folder(state, folder) : nullptr);
        bool ours = strncmp(run.output, "drawn", 5) == 0;
        figures[0][round] = ours ? run.first_output_ms : run.ms;
        figures[1][round] = ours ? strtod(run.output + 5, nullptr) : 0;
        figures[2][round] = run.peak_mb;
    }
    size_t rounds = (size_t)state->rounds;
    return (start_figures){bench_median(figures[0], rounds), bench_median(figures[1], rounds),
                           bench_median(figures[2], rounds)};
}

static void report_part(const bench* state, const char* name, const char* part, const char* unit, double ours,
                        double against, const char* what) {
    char title[128];
    snprintf(title, sizeof title, "%.60s-%.60s", name, part);
    bench_report(&state->run, title, unit, ours, against, what);
}

static void time_small_starts(const bench* state) {
    char model[PATH_SIZE];
    if (!bench_wants(&state->run, "start") || !bench_data_path(model, sizeof model, SMALL_MODEL)) {
        return;
    }
    char picture[PATH_SIZE];
    char program[PATH_SIZE];
    snprintf(picture, sizeof picture, "%s/start-khora.png", state->folder);
    const char* self = state->run.arguments[0];
    snprintf(program, sizeof program, "%.*skhora", (int)(strlen(self) - strlen("bench-render")), self);
    const struct {
        const char* name;
        const char* const* arguments;
        bool cold;
    } starts[] = {
        {"api", CHILD(state, model, "1", picture)},
        {"render", (const char*[]){program, "render", model, "-o", picture, nullptr}},
        {"view", (const char*[]){program, "view", model, "--headless", "--frames", "1", nullptr}},
        {"api-cold", CHILD(state, model, "1", picture), true},
    };
    for (int i = 0; i < KHORA_COUNT(starts); i++) {
        start_figures found = time_start(state, starts[i].arguments, starts[i].cold);
        char peak[64];
        snprintf(peak, sizeof peak, "the budget with warm caches; peak %.0f MB", found.peak_mb);
        report_part(state, "start", starts[i].name, "ms", found.ms, START_BUDGET_MS, peak);
    }
}

static void time_growth(const bench* state, const char* scene, const char* usual, const char* tenfold) {
    char name[64];
    snprintf(name, sizeof name, "many-%s", scene);
    if (!bench_wants(&state->run, name)) {
        return;
    }
    char picture[PATH_SIZE];
    snprintf(picture, sizeof picture, "%s/%s-khora.png", state->folder, name);
    start_figures few = time_start(state, CHILD(state, scene, usual, picture), false);
    start_figures many = time_start(state, CHILD(state, scene, tenfold, picture), false);
    char what[64];
    snprintf(what, sizeof what, "%s against %s", tenfold, usual);
    report_part(state, name, "start", "ms", many.ms, few.ms, what);
    report_part(state, name, "frame", "ms/frame", many.frame_ms, few.frame_ms, what);
    report_part(state, name, "memory", "MB", many.peak_mb, few.peak_mb, what);
}

// A child's line: a name and four figures. Each is the median of the rounds.
typedef struct row {
    char name[KHORA_NAME_SIZE];
    double figures[4];
} row;

static int gather_rows(const bench* state, const char* job, const char* input, row rows[MAX_ROWS]) {
    enum { ROUNDS = 3 };
    double figures[MAX_ROWS][4][ROUNDS] = {};
    size_t rounds = state->rounds < ROUNDS ? (size_t)state->rounds : ROUNDS;
    int count = 0;
    for (size_t round = 0; round < rounds; round++) {
        char folder[PATH_SIZE];
        empty_folder(state, folder);
        child_run run = run_child(CHILD(state, job, input != nullptr ? input : folder), folder);
        char* next = run.output;
        for (count = 0; *next != '\0' && count < MAX_ROWS; count++, next++) {
            int length = (int)strcspn(next, " ");
            snprintf(rows[count].name, sizeof rows[count].name, "%.*s", length, next);
            next += length;
            for (int i = 0; i < 4; i++) {
                figures[count][i][round] = strtod(next, &next);
            }
        }
    }
    for (int i = 0; i < 4 * count; i++) {
        rows[i / 4].figures[i % 4] = bench_median(figures[i / 4][i % 4], rounds);
    }
    return count;
}

// Reports the worst strategy on each count, or with --all every one.
static void time_first_uses(const bench* state) {
    char room[PATH_SIZE];
    if (!bench_wants(&state->run, "first-use") || !bench_data_path(room, sizeof room, ROOM)) {
        return;
    }
    row rows[MAX_ROWS];
    int count = gather_rows(state, "first-uses", room, rows);
    const struct {
        const char* part;
        const char* against;
        int ours;
        int other;
    } measures[] = {{"frame", "its steady frame", 0, 1}, {"price", "its guessed price", 3, 2}};
    for (int m = 0; m < KHORA_COUNT(measures); m++) {
        int ours = measures[m].ours;
        int other = measures[m].other;
        const row* worst = rows;
        for (const row* next = rows; next < rows + count; next++) {
            bool worse = next->figures[ours] / next->figures[other] > worst->figures[ours] / worst->figures[other];
            worst = worse ? next : worst;
        }
        for (const row* next = rows; next < rows + count; next++) {
            char what[160];
            snprintf(what, sizeof what, "%.96s: %s", next->name, measures[m].against);
            if (next == worst || bench_flag(&state->run, "--all")) {
                report_part(state, "first-use", measures[m].part, "ms", next->figures[ours], next->figures[other],
                            what);
            }
        }
    }
}

static void time_arrivals(const bench* state) {
    row rows[MAX_ROWS];
    int count = bench_wants(&state->run, "arrival") ? gather_rows(state, "arrivals", nullptr, rows) : 0;
    for (int i = 0; i < count; i++) {
        char what[128];
        snprintf(what, sizeof what, "the longest frame without it; it shows after %.0f ms", rows[i].figures[2]);
        report_part(state, "arrival", rows[i].name, "ms", rows[i].figures[0], rows[i].figures[1], what);
    }
}

void run_cases_alone(const bench* state) {
    time_small_starts(state);
    time_growth(state, "materials", "300", "3000");
    time_growth(state, "lights", "1024", "10240");
    time_first_uses(state);
    time_arrivals(state);
}
