// Jolt's jobs on our pool. For the length of a step, each of the pool's threads serves one queue.
#pragma once

#include "physics/jolt_binding.hpp"

#include <Jolt/Core/JobSystem.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

namespace khora {

class pool_jobs final : public JPH::JobSystem {
public:
    // Calls `work`, which may make jobs, with the pool's help.
    template <typename function> void run(khora_pool* pool, const function& work) {
        struct call {
            pool_jobs* jobs;
            const function* work;
        } state = {this, &work};
        threads = std::min(khora_pool_threads(pool), most_threads);
        open = true;
        auto take_part = [](void* argument, size_t begin, size_t /*end*/) {
            auto* shared = static_cast<call*>(argument);
            if (begin == 0) {
                (*shared->work)();
                shared->jobs->close();
            } else {
                shared->jobs->serve([&] { return !shared->jobs->open; });
            }
        };
        khora_parallel_for(pool, threads, 1, take_part, &state);
        for (size_t i = 0; i < made; i++) {
            storage[i].reset();
        }
        made = 0;
    }

    [[nodiscard]] int GetMaxConcurrency() const override {
        return threads;
    }

    JobHandle CreateJob(const char* name, JPH::ColorArg color, const JobFunction& function,
                        JPH::uint32 dependencies) override {
        std::unique_lock lock(mutex);
        if (made == storage.size()) {
            storage.emplace_back();
        }
        Job* job = &storage[made++].emplace(name, color, this, function, dependencies);
        JobHandle handle(job);
        unfinished++;
        lock.unlock();
        if (dependencies == 0) {
            QueueJob(job);
        }
        return handle;
    }

    // A step waits once, for all its jobs, so the barrier need keep nothing.
    Barrier* CreateBarrier() override {
        return &barrier;
    }
    void DestroyBarrier(Barrier* /*barrier*/) override {
    }
    void WaitForJobs(Barrier* /*barrier*/) override {
        serve([this] { return unfinished == 0; });
    }

protected:
    void QueueJob(Job* job) override {
        QueueJobs(&job, 1);
    }

    void QueueJobs(Job** jobs, JPH::uint count) override {
        const std::scoped_lock lock(mutex);
        for (JPH::uint i = 0; i < count; i++) {
            auto* job = static_cast<queued_job*>(jobs[i]);
            (first != nullptr ? last->next : first) = job;
            last = job;
        }
        announce();
    }

    // Jobs last until the step ends.
    void FreeJob(Job* /*job*/) override {
    }

private:
    static constexpr int most_threads = 32; // Jolt divides its work no further.
    static constexpr int most_spins = 200;

    struct queued_job : Job {
        using Job::Job;
        queued_job* next = nullptr;
    };

    struct empty_barrier final : Barrier {
        void AddJob(const JobHandle& /*job*/) override {
        }
        void AddJobs(const JobHandle* /*jobs*/, JPH::uint /*count*/) override {
        }

    protected:
        void OnJobFinished(Job* /*job*/) override {
        }
    };

    void announce() {
        news.fetch_add(1, std::memory_order_relaxed);
        changed.notify_all();
    }

    void close() {
        const std::scoped_lock lock(mutex);
        open = false;
        announce();
    }

    // The gaps between a step's stages are shorter than a sleep and a wake.
    void await_news(std::unique_lock<std::mutex>& lock) {
        const unsigned seen = news.load(std::memory_order_relaxed);
        auto has_news = [&] { return news.load(std::memory_order_relaxed) != seen; };
        lock.unlock();
        for (int spin = 0; spin < most_spins && !has_news(); spin++) {
            std::this_thread::yield();
        }
        lock.lock();
        changed.wait(lock, has_news);
    }

    template <typename condition> void serve(const condition& is_done) {
        std::unique_lock lock(mutex);
        while (!is_done()) {
            queued_job* job = first;
            if (job == nullptr) {
                await_news(lock);
                continue;
            }
            first = job->next;
            lock.unlock();
            job->Execute();
            lock.lock();
            if (--unfinished == 0) {
                announce();
            }
        }
    }

    std::mutex mutex;
    std::condition_variable changed;
    std::atomic<unsigned> news = 0;
    std::deque<std::optional<queued_job>> storage;
    size_t made = 0;
    size_t unfinished = 0;
    queued_job* first = nullptr;
    queued_job* last = nullptr;
    bool open = false;
    int threads = 1;
    empty_barrier barrier;
};

} // namespace khora
