// Linux's sensor files. They are read with the C library alone, so on other systems they are simply missing.
#include "gorna/live.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr double HEAT_RANGE = 25000.0;   // Thousandths of a degree.
constexpr double USUAL_LIMIT = 100000.0; // Where a processor throttles if it does not say.
constexpr int MOST_DEVICES = 32;

typedef struct contents {
    char text[512];
} contents;

// The start of a file under `root`; empty if there is none.
KHORA_PRINTF(2) static contents read_file(const char* root, const char* format, ...) {
    char path[1024];
    int length = snprintf(path, sizeof path / 2, "%s", root);
    contents file = {};
    if (length >= (int)sizeof path / 2) {
        return file;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path + length, sizeof path / 2, format, arguments);
    va_end(arguments);
    FILE* stream = fopen(path, "r");
    if (stream != nullptr) {
        file.text[fread(file.text, 1, sizeof file.text - 1, stream)] = '\0';
        fclose(stream);
    }
    return file;
}

static bool starts_with(contents file, const char* text) {
    return strncmp(file.text, text, strlen(text)) == 0;
}

// The whole part of the number that follows `label`, or `otherwise`.
static double number_after(contents file, const char* label, double otherwise) {
    const char* found = strstr(file.text, label);
    if (found == nullptr) {
        return otherwise;
    }
    found += strlen(label);
    char* end;
    long long number = strtoll(found, &end, 10);
    return end != found ? (double)number : otherwise;
}

static float heat_of(double temperature, double limit) {
    // Drivers report nonsense for sensors that are not wired.
    bool plausible = temperature > 0 && temperature < 150000 && limit > 40000;
    return plausible ? khora_within((float)(1 - (limit - temperature) / HEAT_RANGE), 0, 1) : 0;
}

static double zone_limit(const char* root, int zone) {
    double limit = USUAL_LIMIT;
    for (int trip = 0; trip < MOST_DEVICES; trip++) {
        contents type = read_file(root, "/sys/class/thermal/thermal_zone%d/trip_point_%d_type", zone, trip);
        if (type.text[0] == '\0') {
            break;
        }
        // An "active" trip point only starts a fan.
        double at =
            number_after(read_file(root, "/sys/class/thermal/thermal_zone%d/trip_point_%d_temp", zone, trip), "", 0);
        if (!starts_with(type, "active") && at > 40000 && at < limit) {
            limit = at;
        }
    }
    return limit;
}

static float read_heat(const char* root) {
    float heat = 0;
    for (int i = 0; i < MOST_DEVICES; i++) {
        double zone = number_after(read_file(root, "/sys/class/thermal/thermal_zone%d/temp", i), "", 0);
        heat = zone > 0 ? khora_most(heat, heat_of(zone, zone_limit(root, i))) : heat;
        // Reading a disk's sensor can wake it, so only processors are asked.
        contents name = read_file(root, "/sys/class/hwmon/hwmon%d/name", i);
        if (starts_with(name, "coretemp") || starts_with(name, "k10temp") || starts_with(name, "amdgpu")) {
            double temperature = number_after(read_file(root, "/sys/class/hwmon/hwmon%d/temp1_input", i), "", 0);
            double limit = number_after(read_file(root, "/sys/class/hwmon/hwmon%d/temp1_crit", i), "", USUAL_LIMIT);
            heat = khora_most(heat, heat_of(temperature, limit));
        }
    }
    return heat;
}

static bool read_throttling(const char* root, uint64_t* throttle_count) {
    contents file = read_file(root, "/sys/devices/system/cpu/cpu0/thermal_throttle/package_throttle_count");
    // One more than the kernel's, so that zero means "never read".
    uint64_t count = (uint64_t)fmax(number_after(file, "", 0), 0) + 1;
    bool throttled = *throttle_count > 0 && count > *throttle_count;
    *throttle_count = count;
    for (int i = 0; i < MOST_DEVICES && !throttled; i++) {
        contents type = read_file(root, "/sys/class/thermal/cooling_device%d/type", i);
        if (starts_with(type, "Processor") || starts_with(type, "cpufreq") || starts_with(type, "intel_powerclamp")) {
            throttled = number_after(read_file(root, "/sys/class/thermal/cooling_device%d/cur_state", i), "", 0) > 0;
        }
    }
    return throttled;
}

static void read_batteries(const char* root, khora_sensors* sensors) {
    static const char* const names[] = {"BAT0", "BAT1", "BAT2", "BATT", "CMB0", "battery", "macsmc-battery"};
    double charge = 0;
    int count = 0;
    for (int i = 0; i < KHORA_COUNT(names); i++) {
        double percent = number_after(read_file(root, "/sys/class/power_supply/%s/capacity", names[i]), "", -1);
        if (percent >= 0) {
            charge += percent / 100;
            count++;
            sensors->on_battery |=
                starts_with(read_file(root, "/sys/class/power_supply/%s/status", names[i]), "Discharging");
        }
    }
    sensors->battery_used = count > 0 ? khora_within(1 - (float)(charge / count), 0, 1) : 0;
}

// Full when nothing is available, or when tasks spend a fifth of their time waiting for memory.
static float read_memory_pressure(const char* root) {
    contents memory = read_file(root, "/proc/meminfo");
    double total = number_after(memory, "MemTotal:", 0);
    double shortage = total > 0 ? 1 - 5 * number_after(memory, "MemAvailable:", total) / total : 0;
    double stalls = number_after(read_file(root, "/proc/pressure/memory"), "some avg10=", 0) / 20;
    return khora_within((float)fmax(shortage, stalls), 0, 1);
}

khora_sensors khora_read_sensors(const char* root, uint64_t* throttle_count) {
    double cpu_stalls = number_after(read_file(root, "/proc/pressure/cpu"), "some avg10=", 0);
    khora_sensors sensors = {
        .heat = read_heat(root),
        .throttled = read_throttling(root, throttle_count),
        .memory_pressure = read_memory_pressure(root),
        .cpu_pressure = khora_within((float)cpu_stalls / 100, 0, 1),
    };
    read_batteries(root, &sensors);
    return sensors;
}

khora_sensors khora_read_system_sensors(const char* root) {
    uint64_t throttle_count = 0;
    return khora_read_sensors(root != nullptr ? root : "", &throttle_count);
}
