#include "base/cpu_quota.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PATH_SIZE = 1024 };

static FILE* open_under(const char* root, const char* folder, const char* group, const char* name) {
    char path[3 * PATH_SIZE];
    snprintf(path, sizeof path, "%s%s%s/%s", root, folder, group, name);
    return fopen(path, "r");
}

// Reads up to two numbers. "max", like a missing file, gives 0.
static void read_numbers(const char* root, const char* folder, const char* group, const char* name, double numbers[2]) {
    char line[64] = "";
    FILE* file = open_under(root, folder, group, name);
    if (file != nullptr) {
        if (fgets(line, sizeof line, file) == nullptr) {
            line[0] = '\0';
        }
        fclose(file);
    }
    char* rest = nullptr;
    numbers[0] = strtod(line, &rest);
    numbers[1] = strtod(rest, nullptr);
}

static int limit_to_group(const char* root, const char* group, bool unified, int cores) {
    double quota[2];
    if (unified) {
        read_numbers(root, "/sys/fs/cgroup", group, "cpu.max", quota);
    } else {
        double period[2];
        read_numbers(root, "/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", quota);
        read_numbers(root, "/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? (int)fmin(cores, ceil(quota[0] / quota[1])) : cores;
}

int khora_limit_to_cpu_quota(const char* root, int cores) {
    FILE* groups = open_under(root, "/proc/self", "", "cgroup");
    if (groups == nullptr) {
        return cores;
    }
    char line[PATH_SIZE];
    while (fgets(line, sizeof line, groups) != nullptr) {
        bool unified = strncmp(line, "0::", 3) == 0;
        char* group = strchr(line, '/');
        if (group == nullptr || !(unified || strstr(line, ":cpu,") != nullptr || strstr(line, ":cpu:") != nullptr)) {
            continue;
        }
        for (char* end = strchr(group, '\n'); end != nullptr; end = strrchr(group, '/')) {
            *end = '\0';
            cores = limit_to_group(root, group, unified, cores);
        }
    }
    fclose(groups);
    return cores;
}
