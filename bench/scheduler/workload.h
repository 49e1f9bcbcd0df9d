// The graph that every contender runs: layers of tasks, each after two of the layer before.
#pragma once

#include "support/support.h"

KHORA_BEGIN_DECLARATIONS

typedef struct task {
    int64_t runs;
    int64_t duration;             // Nanoseconds of spinning.
    const struct task* before[2]; // Null in the first layer.
    bool checks_order;
    bool misordered;
    char padding[30]; // To a cache line of its own.
} task;

typedef struct workload {
    int layers;
    int width;
    int64_t duration;
    int64_t pause; // Nanoseconds of sleep between frames.
    int threads;
} workload;

// The caller releases them.
task* make_tasks(const workload* work);

// The body of every task, for every contender.
void run_task(task* self);

typedef void frame_function(void* graph);
typedef void driver_function(void* state, frame_function* frame, void* graph);

typedef struct contender {
    const char* name;
    void* (*create)(const workload* work, task* tasks);
    // Calls `driver` on the thread from which this contender runs frames.
    void (*drive)(void* graph, driver_function* driver, void* state);
    void (*destroy)(void* graph);
} contender;

extern const contender khora_contender;
extern const contender khora_stock_contender;
extern const contender taskflow_contender;
extern const contender taskflow_corun_contender;
extern const contender tbb_contender;

KHORA_END_DECLARATIONS
