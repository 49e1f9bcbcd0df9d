#include "workload.h"

task* make_tasks(const workload* work) {
    int count = work->layers * work->width;
    task* tasks = khora_allocate(nullptr, (size_t)count, sizeof *tasks);
    bench_require(tasks != nullptr, "out of memory");
    khora_random random = {1};
    for (int i = 0; i < count; i++) {
        tasks[i].duration = work->duration;
        if (i >= work->width) {
            const task* layer = &tasks[i - i % work->width - work->width];
            tasks[i].before[0] = &layer[i % work->width];
            tasks[i].before[1] = &layer[(i + 1 + khora_random_below(&random, work->width - 1)) % work->width];
        }
    }
    return tasks;
}

void run_task(task* self) {
    self->runs++;
    if (self->checks_order && self->before[0] != nullptr) {
        self->misordered |= self->before[0]->runs != self->runs || self->before[1]->runs != self->runs;
    }
    if (self->duration > 0) {
        int64_t end = khora_now(nullptr) + self->duration;
        while (khora_now(nullptr) < end) {
        }
    }
}
