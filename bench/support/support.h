// What every benchmark shares: its arguments, its output and its statistics.
#pragma once

#include <khora/base.h>

KHORA_BEGIN_DECLARATIONS

typedef struct bench_run {
    const char* name;
    int argument_count;
    char** arguments;
} bench_run;

// The word after `option` on the command line, or `otherwise`.
const char* bench_option(const bench_run* run, const char* option, const char* otherwise);

// Whether `flag` is on the command line.
bool bench_flag(const bench_run* run, const char* flag);

// Whether the case is to run: all do, unless `--case NAME` picks one.
bool bench_wants(const bench_run* run, const char* case_name);

// Prints one case, as a row of a table or, with `--json`, as one JSON object. Both figures are costs.
void bench_report(const bench_run* run, const char* case_name, const char* unit, double ours, double peer,
                  const char* peer_name);

// Sorts `values`.
double bench_median(double* values, size_t count);

// Ends the program with a message unless `condition` holds.
void bench_require(bool condition, const char* what);

// Writes the path of a third-party file under KHORA_TEST_DATA. If it is missing, says so and returns false.
bool bench_data_path(char* path, size_t size, const char* relative);

KHORA_END_DECLARATIONS
