#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int find_argument(const bench_run* run, const char* argument) {
    for (int i = 1; i < run->argument_count; i++) {
        if (strcmp(run->arguments[i], argument) == 0) {
            return i;
        }
    }
    return 0;
}

const char* bench_option(const bench_run* run, const char* option, const char* otherwise) {
    int found = find_argument(run, option);
    return found > 0 && found + 1 < run->argument_count ? run->arguments[found + 1] : otherwise;
}

bool bench_flag(const bench_run* run, const char* flag) {
    return find_argument(run, flag) > 0;
}

bool bench_wants(const bench_run* run, const char* case_name) {
    return strcmp(bench_option(run, "--case", case_name), case_name) == 0;
}

void bench_report(const bench_run* run, const char* case_name, const char* unit, double ours, double peer,
                  const char* peer_name) {
    if (bench_flag(run, "--json")) {
        printf("{\"bench\":\"%s\",\"case\":\"%s\",\"unit\":\"%s\",\"ours\":%.6g,\"peer\":%.6g,\"peer_name\":\"%s\"}\n",
               run->name, case_name, unit, ours, peer, peer_name);
    } else {
        printf("%-24s ours %9.4g  peer %9.4g %-10s ratio %5.2f  (%s)\n", case_name, ours, peer, unit, ours / peer,
               peer_name);
    }
    fflush(stdout);
}

static int compare_numbers(const void* left, const void* right) {
    double a = *(const double*)left;
    double b = *(const double*)right;
    return (a > b) - (a < b);
}

double bench_median(double* values, size_t count) {
    qsort(values, count, sizeof *values, compare_numbers);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void bench_require(bool condition, const char* what) {
    if (!condition) {
        fprintf(stderr, "benchmark failed: %s\n", what);
        exit(1);
    }
}

bool bench_data_path(char* path, size_t size, const char* relative) {
    const char* root = getenv("KHORA_TEST_DATA");
    snprintf(path, size, "%s/%s", root != nullptr ? root : KHORA_DEFAULT_TEST_DATA, relative);
    struct stat status;
    if (stat(path, &status) != 0) {
        fprintf(stderr, "skipped: no %s; set KHORA_TEST_DATA to the test data's folder\n", relative);
        return false;
    }
    return true;
}
