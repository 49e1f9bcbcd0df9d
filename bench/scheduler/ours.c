// The graph as agents, on a runtime with its defaults: measurement and GORNA are on.
#include "workload.h"

#include <khora/core.h>

#include <stdio.h>

static khora_result execute_agent(void* state, khora_engine_context*) {
    run_task(state);
    return KHORA_OK;
}

static khora_result execute_lane(void* state, khora_lane_context*) {
    run_task(state);
    return KHORA_OK;
}

static void add_task(khora_runtime* runtime, task* tasks, int index, bool is_stock) {
    char names[3][24];
    snprintf(names[2], sizeof names[2], "%d", index);
    khora_dependency dependencies[2] = {{.agent = names[0]}, {.agent = names[1]}};
    khora_agent_info info = {
        .name = names[2], .state = &tasks[index], .access = KHORA_ACCESS_ISOLATED, .timing.dependencies = dependencies};
    for (int i = 0; i < 2 && tasks[index].before[i] != nullptr; i++) {
        snprintf(names[i], sizeof names[i], "%td", tasks[index].before[i] - tasks);
        info.timing.dependency_count++;
    }
    khora_error error = {};
    if (is_stock) {
        khora_lane lane = {.name = "Task", .execute = execute_lane};
        khora_add_stock_agent(runtime, &(khora_stock_agent){.info = info, .lanes = &lane, .lane_count = 1}, &error);
    } else {
        khora_add_agent(runtime, &(khora_agent){.info = info, .execute = execute_agent}, &error);
    }
    bench_require(error.code == KHORA_OK, error.message);
}

static void* create(const workload* work, task* tasks, bool is_stock) {
    khora_error error = {};
    khora_runtime* runtime = khora_runtime_create(&(khora_runtime_desc){.threads = work->threads}, &error);
    bench_require(runtime != nullptr, error.message);
    for (int i = 0; i < work->layers * work->width; i++) {
        add_task(runtime, tasks, i, is_stock);
    }
    return runtime;
}

static void* create_agents(const workload* work, task* tasks) {
    return create(work, tasks, false);
}

static void* create_stock_agents(const workload* work, task* tasks) {
    return create(work, tasks, true);
}

static void run_frame(void* runtime) {
    khora_runtime_begin_frame(runtime);
    khora_runtime_run(runtime, nullptr);
    khora_runtime_end_frame(runtime);
}

static void drive(void* runtime, driver_function* driver, void* state) {
    driver(state, run_frame, runtime);
}

static void destroy(void* runtime) {
    khora_runtime_destroy(runtime);
}

const contender khora_contender = {"Khora", create_agents, drive, destroy};
const contender khora_stock_contender = {"Khora", create_stock_agents, drive, destroy};
