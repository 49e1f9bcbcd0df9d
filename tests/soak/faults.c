// Actions that break things: lanes that fail, and shaders that change or do not compile.
#include "files.h"

// From any thread. Of the hooks that run while failures are due, one in three fails, so that each gets its turn.
static khora_result fail_if_due(void* state, khora_lane_context* context) {
    soak* run = state;
    int due = run->failures_due;
    if (due <= 0 || !atomic_compare_exchange_strong(&run->failures_due, &due, due - 1) || due % 3 != 1) {
        return KHORA_OK;
    }
    run->failures_made++;
    return khora_fail(context->error, KHORA_ERROR_FAILED, "an injected failure");
}

// It may fail before it draws, or with the whole frame recorded.
static khora_result draw_or_fail(void* state, khora_lane_context* context) {
    khora_result result = fail_if_due(state, context);
    result = result == KHORA_OK ? khora_render_frame_with(context, nullptr, &(khora_render_levers){}) : result;
    return result == KHORA_OK ? fail_if_due(state, context) : result;
}

khora_lane soak_failing_render_lane(soak* run) {
    static const khora_level levels[] = {{.value = 1}, {.value = 0.5f}};
    return (khora_lane){"Failing",
                        run,
                        .prepare = fail_if_due,
                        .execute = draw_or_fail,
                        .levels = levels,
                        .level_count = KHORA_COUNT(levels)};
}

void soak_add_failing_agent(soak* run) {
    const khora_lane lanes[] = {
        {"Staged", .prepare = fail_if_due, .execute = fail_if_due, .cleanup = fail_if_due},
        {"Job", .execute = fail_if_due, .quality = 0.7f, .runs_as_job = true},
        {"Clean", .execute = fail_if_due, .quality = 0.4f, .fails_cleanly = true},
    };
    khora_stock_agent agent = {{"failing", run, .access = KHORA_ACCESS_ISOLATED}, lanes, KHORA_COUNT(lanes)};
    khora_error error;
    khora_agent_id added = khora_add_stock_agent(khora_engine_runtime(run->engine), &agent, &error);
    soak_require(added.generation != 0, "%s", error.message);
}

static void fail_lanes(soak* run) {
    run->failures_due = 1 + soak_below(run, 12);
    if (soak_one_in(run, 2)) {
        khora_pin(khora_engine_runtime(run->engine), "render", "Failing", nullptr);
    }
}

static void replace_agent(soak* run) {
    khora_runtime* runtime = khora_engine_runtime(run->engine);
    khora_error error;
    soak_require(khora_engine_frame(run->engine, &error) == KHORA_OK &&
                     khora_remove_agent(runtime, khora_find_agent(runtime, "failing"), &error) == KHORA_OK,
                 "%s", error.message);
    soak_add_failing_agent(run);
}

static void restore_shader(soak* run) {
    if (run->edited_shader != nullptr) {
        soak_write_shader(run, run->edited_shader, "");
    }
    run->edited_shader = nullptr;
}

static void edit_shader(soak* run) {
    restore_shader(run);
    run->edited_shader = run->shaders.gl_pathv[soak_below(run, (int)run->shaders.gl_pathc)];
    const char* const additions[] = {
        "const soak_addition = 1;\n",
        "fn injected( {\n",
        "const soak_addition: u32 = injected;\n",
        "#include \"injected/absent.wgsl\"\n",
    };
    soak_write_shader(run, run->edited_shader, additions[soak_one_in(run, 2) ? 0 : 1 + soak_below(run, 3)]);
}

const soak_action soak_fault_actions[] = {
    {"fail some lanes", 25, fail_lanes},
    {"replace an agent", 5, replace_agent},
    {"edit a shader", 4, edit_shader},
    {"restore the shader", 4, restore_shader},
    {},
};

void soak_clear_faults(soak* run) {
    run->failures_due = 0;
    restore_shader(run);
}
