#include "stage.h"

#include <stdio.h>
#include <string.h>

#ifndef _WIN32
#include <stdlib.h>
#include <sys/stat.h>

static void put(const char* root, const char* name, const char* text) {
    char path[512];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char* slash = strchr(path + 1, '/'); slash != nullptr; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE* file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void linux_files_are_read(void**) {
    char root[] = "sensors-XXXXXX";
    assert_non_null(mkdtemp(root));
    khora_sensors read = khora_read_system_sensors(root);
    assert_true(read.heat + read.battery_used + read.memory_pressure + read.cpu_pressure == 0);
    assert_false(read.throttled || read.on_battery);

    put(root, "sys/class/thermal/thermal_zone0/temp", "garbage\n");
    put(root, "sys/class/thermal/thermal_zone1/temp", "255000\n");
    put(root, "sys/class/thermal/thermal_zone2/temp", "85000\n");
    put(root, "sys/class/thermal/thermal_zone2/trip_point_0_type", "active\n");
    put(root, "sys/class/thermal/thermal_zone2/trip_point_0_temp", "55000\n");
    put(root, "sys/class/thermal/thermal_zone2/trip_point_1_type", "passive\n");
    put(root, "sys/class/thermal/thermal_zone2/trip_point_1_temp", "90000\n");
    put(root, "sys/class/thermal/cooling_device0/type", "Fan\n");
    put(root, "sys/class/thermal/cooling_device0/cur_state", "1\n");
    put(root, "sys/class/power_supply/BAT1/capacity", "15\n");
    put(root, "sys/class/power_supply/BAT1/status", "Discharging\n");
    put(root, "proc/meminfo", "MemTotal:       16000000 kB\nMemFree:  100 kB\nMemAvailable:     800000 kB\n");
    put(root, "proc/pressure/cpu", "some avg10=42.17 avg60=1.00 avg300=0.10 total=5\n");
    read = khora_read_system_sensors(root);
    assert_between(read.heat, 0.799, 0.801);
    assert_false(read.throttled);
    assert_true(read.on_battery);
    assert_between(read.battery_used, 0.849, 0.851);
    assert_between(read.memory_pressure, 0.749, 0.751);
    assert_between(read.cpu_pressure, 0.419, 0.422);

    put(root, "sys/class/hwmon/hwmon3/name", "k10temp\n");
    put(root, "sys/class/hwmon/hwmon3/temp1_input", "100000\n");
    put(root, "sys/class/thermal/cooling_device4/type", "Processor\n");
    put(root, "sys/class/thermal/cooling_device4/cur_state", "2\n");
    read = khora_read_system_sensors(root);
    assert_true(read.heat == 1 && read.throttled);
    assert_int_equal(test_remove_folder(root), 0);
}
#endif

static void heat_and_a_low_battery_lighten_the_frame(void**) {
    static const khora_sensors troubles[] = {
        {.heat = 1}, {.throttled = true}, {.on_battery = true, .battery_used = 0.95f}};
    stage set = {};
    stage_add(&set, "render", 14, 0);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 120);
    for (int i = 0; i < KHORA_COUNT(troubles); i++) {
        khora_feed_sensors(set.machine.runtime, &troubles[i]);
        assert_int_equal(stage_run(&set, 10).switches, 0);
        stage_run(&set, 300);
        assert_between(set.agents[0].ran, 3, 4);
        assert_between(set.machine.interval_ms, 16.6, 16.7);
        khora_feed_sensors(set.machine.runtime, nullptr);
        stage_run(&set, 900);
        assert_int_equal(set.agents[0].ran, 5);
    }
    assert_contains(set.notices, "battery at 5%");
    stage_end(&set);
}

static void the_background_lowers_the_rate_and_not_the_quality(void**) {
    stage set = {};
    stage_add(&set, "render", 14, 0);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 120);
    khora_feed_sensors(set.machine.runtime, &(khora_sensors){.background = true});
    assert_int_equal(stage_run(&set, 60).switches, 0);
    assert_between(set.machine.interval_ms, 66.6, 66.7);
    khora_feed_sensors(set.machine.runtime, nullptr);
    stage_run(&set, 1);
    assert_between(set.machine.interval_ms, 16.6, 16.7);
    stage_end(&set);
}

// The dearest time to which an agent rises, when it is let go after a pin has shown that time.
static float dearest_rise_under(khora_sensors sensors) {
    for (int step = 0;; step++) {
        float ms = 16.5f - 0.05f * (float)step;
        stage set = {.noise = 0.002f};
        rig_agent* agent = stage_add_empty(&set, "render");
        rig_offer(agent, "Lane@0", 0.5f, 10, 0);
        rig_offer(agent, "Lane@1", 1, ms, 0);
        stage_start(&set, (khora_runtime_desc){});
        khora_feed_sensors(set.machine.runtime, &sensors);
        for (int turn = 0; turn < 3; turn++) {
            khora_pin(set.machine.runtime, "render", (const char*[]){"Lane@1", "Lane@0", nullptr}[turn], nullptr);
            stage_run(&set, 200);
        }
        stage_end(&set);
        if (agent->ran == 1 || ms < 10) {
            return ms;
        }
    }
}

// Full pressure asks for three tenths of a margin more, which counts as at least a twentieth of the frame: 0.25 ms.
static void pressure_makes_a_rise_leave_more_room(void**) {
    float calm = dearest_rise_under((khora_sensors){});
    assert_between(calm - dearest_rise_under((khora_sensors){.cpu_pressure = 1}), 0.15, 0.45);
    assert_between(calm - dearest_rise_under((khora_sensors){.gpu_pressure = 1}), 0.15, 0.45);
}

static void stutter_widens_the_margin(void**) {
    stage set = {};
    stage_add_fine(&set, "render", 20);
    stage_start(&set, (khora_runtime_desc){});
    stage_run(&set, 1200);
    float margin_ms = khora_read_gorna(set.machine.runtime).margin_ms;
    int missed[2] = {};
    for (int stutter = 0; stutter < 60; stutter++) {
        set.load[0][CPU] = 1.12f;
        missed[stutter / 30] += stage_run(&set, 1).missed;
        set.load[0][CPU] = 1;
        stage_run(&set, 29);
    }
    assert_between(khora_read_gorna(set.machine.runtime).margin_ms, 1.5 * margin_ms, 0.25 * PERIOD_MS);
    assert_between(missed[0], 1, 30);
    assert_between(missed[1], 0, missed[0] / 2.0);
    stage_end(&set);
}

int run_sensors_tests() {
    const struct CMUnitTest tests[] = {
#ifndef _WIN32
        cmocka_unit_test(linux_files_are_read),
#endif
        cmocka_unit_test(heat_and_a_low_battery_lighten_the_frame),
        cmocka_unit_test(pressure_makes_a_rise_leave_more_room),
        cmocka_unit_test(stutter_widens_the_margin),
        cmocka_unit_test(the_background_lowers_the_rate_and_not_the_quality),
    };
    return cmocka_run_group_tests_name("sensors", tests, nullptr, nullptr);
}
