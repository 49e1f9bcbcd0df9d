// khora demo and khora view: a scene in real time, in a window or headless.
#include "commands.h"
#include "controls.h"
#include "costs.h"
#include "demo/demo.h"
#include "summary.h"

#include <signal.h>
#include <unistd.h>

typedef struct live_run {
    khora_cli_options options;
    char default_screenshot[32];
    khora_log_writer* log;
    khora_trace_writer* trace;
    khora_statistics* statistics;
    khora_engine* engine;
    khora_demo* demo;
    khora_cli_controls controls;
} live_run;

// A signal handler has no argument of its own, so this is the program's one global.
static volatile sig_atomic_t interrupted;

static void note_interruption(int) {
    interrupted = 1;
}

// The first signal ends the run in good order. A second ends the program at once.
static void catch_interruptions() {
    const int numbers[] = {SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESETHAND | SA_RESTART};
    for (int i = 0; i < KHORA_COUNT(numbers); i++) {
        sigaction(numbers[i], &action, nullptr);
    }
}

static khora_result go_headless(live_run* run, khora_error* error) {
    khora_cli_options* options = &run->options;
    options->headless = true;
    if (options->frames == 0 && options->seconds == 0) {
        options->seconds = 4;
    }
    if (options->screenshot == nullptr) {
        // Under a name that is free: nobody asked for this file, so it replaces none.
        snprintf(run->default_screenshot, sizeof run->default_screenshot, "khora.png");
        for (int number = 2; access(run->default_screenshot, F_OK) == 0; number++) {
            snprintf(run->default_screenshot, sizeof run->default_screenshot, "khora-%d.png", number);
        }
        options->screenshot = run->default_screenshot;
    }
    return khora_cli_check_outputs(options, error);
}

static khora_result attach_telemetry(void* state, khora_runtime* runtime, khora_error* error) {
    live_run* run = state;
    if (run->options.log != nullptr) {
        run->log = khora_log_writer_open(runtime, run->options.log, error);
        if (run->log == nullptr) {
            return error->code;
        }
    }
    if (run->options.trace != nullptr) {
        run->trace = khora_trace_writer_open(runtime, run->options.trace, error);
        if (run->trace == nullptr) {
            return error->code;
        }
    }
    run->statistics = khora_statistics_create(runtime, error);
    return run->statistics != nullptr ? KHORA_OK : error->code;
}

static khora_result load_demo(live_run* run, khora_error* error) {
    run->demo = khora_demo_create(run->engine, error);
    if (run->demo == nullptr) {
        return error->code;
    }
    khora_show_physics(khora_engine_physics(run->engine), run->options.show_physics);
    run->controls.home =
        (khora_cli_view){khora_active_camera(khora_engine_world(run->engine)), .distance = 25, .size = 40};
    return KHORA_OK;
}

static khora_result set_up(live_run* run, khora_error* error) {
    const khora_cli_options* options = &run->options;
    khora_engine_desc desc = khora_cli_engine_desc(options);
    desc.title = options->file != nullptr ? options->file : "Khora";
    desc.before_agents = attach_telemetry;
    desc.state = run;
    if (options->file == nullptr) {
        khora_demo_describe_engine(&desc);
    }
    run->engine = khora_engine_create(&desc, error);
    if (run->engine == nullptr) {
        return error->code;
    }
    khora_result result = khora_cli_apply_pins(run->engine, options, error);
    if (result != KHORA_OK) {
        return result;
    }
    khora_cli_load_costs(run->engine, options);
    result = options->file != nullptr ? khora_cli_load_scene(run->engine, options, &run->controls.home, error)
                                      : load_demo(run, error);
    return result == KHORA_OK ? khora_set_next_delta(khora_engine_runtime(run->engine), options->time, error) : result;
}

// Whether the open frame is the last: the next would begin after the time is up.
static bool is_last_frame(const live_run* run, int64_t start) {
    const khora_cli_options* options = &run->options;
    double period = khora_read_gorna(khora_engine_runtime(run->engine)).period_ms * 1e-3;
    double seconds = (double)(khora_now(nullptr) - start) * 1e-9;
    return interrupted ||
           (options->frames > 0 && khora_engine_time(run->engine)->frame + 1 >= (uint64_t)options->frames) ||
           (options->seconds > 0 && seconds + period >= options->seconds);
}

// The picture that stands in for a window is all that its user sees, and one frame need not keep any rate.
static void draw_at_full_quality(khora_runtime* runtime) {
    khora_gorna_desc settings = khora_gorna_settings(runtime);
    if (settings.quality == KHORA_QUALITY_AUTO) {
        settings.quality = KHORA_QUALITY_MAX;
        khora_configure_gorna(runtime, &settings, nullptr);
    }
}

static khora_result play(live_run* run, khora_error* error) {
    int64_t start = khora_now(nullptr);
    khora_result result = KHORA_OK;
    while ((result = khora_engine_next_frame(run->engine, error)) == KHORA_PENDING) {
        khora_cli_steer(&run->controls, run->engine);
        if (!is_last_frame(run, start)) {
            continue;
        }
        if (run->options.screenshot == run->default_screenshot) {
            draw_at_full_quality(khora_engine_runtime(run->engine));
        }
        if (run->options.screenshot != nullptr) {
            break; // The screenshot finishes this frame.
        }
        khora_engine_quit(run->engine);
    }
    if (result != KHORA_OK && result != KHORA_PENDING) {
        return result;
    }
    return run->options.screenshot != nullptr ? khora_engine_screenshot(run->engine, run->options.screenshot, error)
                                              : KHORA_OK;
}

khora_result khora_cli_live(const khora_cli_options* options, khora_error* error) {
    live_run run = {.options = *options};
    catch_interruptions();
    bool lacks_display = !options->headless && !khora_has_display();
    khora_result result = lacks_display ? go_headless(&run, error) : KHORA_OK;
    if (result == KHORA_OK) {
        result = set_up(&run, error);
    }
    bool played = result == KHORA_OK;
    char adapter[256] = "";
    if (played) {
        if (lacks_display) {
            fprintf(stderr, "khora: there is no display, so this runs headless and saves a screenshot to %s\n",
                    run.options.screenshot);
        }
        snprintf(adapter, sizeof adapter, "%s", khora_engine_adapter(run.engine));
        result = play(&run, error);
        result = result == KHORA_OK ? khora_audio_finish(khora_engine_audio(run.engine), error) : result;
        khora_cli_save_costs(run.engine, &run.options);
    }

    // The last frames reach the log, the trace and the statistics while the engine is destroyed.
    khora_engine_destroy(run.engine);
    khora_demo_destroy(run.demo);
    khora_result closed = khora_log_writer_close(run.log, result == KHORA_OK ? error : nullptr);
    result = result != KHORA_OK ? result : closed;
    closed = khora_trace_writer_close(run.trace, result == KHORA_OK ? error : nullptr);
    if (played) {
        khora_cli_print_summary(run.statistics, adapter);
    }
    khora_statistics_destroy(run.statistics);
    return result != KHORA_OK ? result : closed;
}
