// The graph in Taskflow and in oneTBB. Each builds it once and runs it every frame.
#include "workload.h"

#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/task_arena.h>
#include <taskflow/taskflow.hpp>

#include <deque>
#include <vector>

namespace {

struct TaskflowGraph {
    tf::Executor executor;
    tf::Taskflow flow;

    TaskflowGraph(const workload* work, task* tasks) : executor(work->threads) {
        std::vector<tf::Task> nodes;
        for (int i = 0; i < work->layers * work->width; i++) {
            task* self = &tasks[i];
            nodes.push_back(flow.emplace([self] { run_task(self); }));
            if (self->before[0] != nullptr) {
                nodes.back().succeed(nodes[self->before[0] - tasks], nodes[self->before[1] - tasks]);
            }
        }
    }

    static void submit_frame(void* graph) {
        auto* self = static_cast<TaskflowGraph*>(graph);
        self->executor.run(self->flow).wait();
    }

    static void drive_from_outside(void* graph, driver_function* driver, void* state) {
        driver(state, submit_frame, graph);
    }

    static void corun_frame(void* graph) {
        auto* self = static_cast<TaskflowGraph*>(graph);
        self->executor.corun(self->flow);
    }

    // With the game's loop on one of its workers, Taskflow saves two wake-ups a frame.
    static void drive_from_worker(void* graph, driver_function* driver, void* state) {
        static_cast<TaskflowGraph*>(graph)->executor.async([=] { driver(state, corun_frame, graph); }).wait();
    }
};

struct TbbGraph {
    using Message = tbb::flow::continue_msg;

    tbb::task_arena arena;
    tbb::flow::graph flow;
    std::deque<tbb::flow::continue_node<Message>> nodes;
    int roots;

    TbbGraph(const workload* work, task* tasks) : arena(work->threads), roots(work->width) {
        arena.execute([this] { flow.reset(); }); // Ties the graph to the arena.
        for (int i = 0; i < work->layers * work->width; i++) {
            task* self = &tasks[i];
            nodes.emplace_back(flow, [self](const Message&) { run_task(self); });
            if (self->before[0] != nullptr) {
                tbb::flow::make_edge(nodes[self->before[0] - tasks], nodes.back());
                tbb::flow::make_edge(nodes[self->before[1] - tasks], nodes.back());
            }
        }
    }

    static void run_frame(void* graph) {
        auto* self = static_cast<TbbGraph*>(graph);
        for (int i = 0; i < self->roots; i++) {
            self->nodes[i].try_put(Message());
        }
        self->flow.wait_for_all();
    }

    static void drive(void* graph, driver_function* driver, void* state) {
        static_cast<TbbGraph*>(graph)->arena.execute([=] { driver(state, run_frame, graph); });
    }
};

template <typename Graph> void* create(const workload* work, task* tasks) {
    return new Graph(work, tasks);
}

template <typename Graph> void destroy(void* graph) {
    delete static_cast<Graph*>(graph);
}

} // namespace

const contender taskflow_contender = {"Taskflow, run", create<TaskflowGraph>, TaskflowGraph::drive_from_outside,
                                      destroy<TaskflowGraph>};
const contender taskflow_corun_contender = {"Taskflow, corun", create<TaskflowGraph>, TaskflowGraph::drive_from_worker,
                                            destroy<TaskflowGraph>};
const contender tbb_contender = {"oneTBB", create<TbbGraph>, TbbGraph::drive, destroy<TbbGraph>};
