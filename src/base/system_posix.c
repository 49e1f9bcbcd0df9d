#include "base/system.h"

#include "base/cpu_quota.h"

#include <khora/pool.h>

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS_PER_SECOND = 1000000000, HUGE_PAGE = 2 << 20 };

static struct timespec to_timespec(int64_t time) {
    return (struct timespec){.tv_sec = time / NANOSECONDS_PER_SECOND, .tv_nsec = time % NANOSECONDS_PER_SECOND};
}

static void* enter_thread(void* argument) {
    khora_thread* thread = argument;
    thread->run(thread->argument);
    return nullptr;
}

bool khora_thread_start(khora_thread* thread, void (*run)(void* argument), void* argument) {
    thread->run = run;
    thread->argument = argument;
    return pthread_create(&thread->handle, nullptr, enter_thread, thread) == 0;
}

void khora_thread_join(khora_thread* thread) {
    pthread_join(thread->handle, nullptr);
}

void khora_thread_yield() {
    sched_yield();
}

KHORA_EVERY_FRAME uintptr_t khora_thread_identity() {
    return (uintptr_t)pthread_self();
}

void khora_monitor_init(khora_monitor* monitor) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->condition, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&monitor->lock, nullptr);
}

void khora_monitor_destroy(khora_monitor* monitor) {
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->lock);
}

void khora_monitor_lock(khora_monitor* monitor) {
    pthread_mutex_lock(&monitor->lock);
}

void khora_monitor_unlock(khora_monitor* monitor) {
    pthread_mutex_unlock(&monitor->lock);
}

void khora_monitor_wake_one(khora_monitor* monitor) {
    pthread_cond_signal(&monitor->condition);
}

void khora_monitor_wake_all(khora_monitor* monitor) {
    pthread_cond_broadcast(&monitor->condition);
}

void khora_monitor_wait(khora_monitor* monitor, int64_t deadline) {
    if (deadline == KHORA_FOREVER) {
        pthread_cond_wait(&monitor->condition, &monitor->lock);
        return;
    }
    struct timespec until = to_timespec(deadline);
    pthread_cond_timedwait(&monitor->condition, &monitor->lock, &until);
}

KHORA_EVERY_FRAME int64_t khora_system_now() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((int64_t)now.tv_sec * NANOSECONDS_PER_SECOND) + now.tv_nsec;
}

void khora_system_sleep_until(int64_t time) {
    struct timespec until = to_timespec(time);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr) == EINTR) {
    }
}

void* khora_system_allocate(size_t size, size_t alignment) {
    void* memory = nullptr;
    if (posix_memalign(&memory, size >= HUGE_PAGE ? HUGE_PAGE : alignment, size) != 0) {
        return nullptr;
    }
#ifdef MADV_HUGEPAGE
    // Page faults are most of the cost of filling a large array, and TLB misses much of the cost of reading it.
    if (size >= HUGE_PAGE) {
        madvise(memory, size - size % HUGE_PAGE, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

void khora_system_release(void* memory) {
    free(memory);
}

uint64_t khora_resident_memory() {
    char text[128] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return 0;
    }
    const char* second_number = read(file, text, sizeof text - 1) > 0 ? strchr(text, ' ') : nullptr;
    close(file);
    return second_number != nullptr ? strtoull(second_number, nullptr, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

int khora_usable_cores() {
    int cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        cores = CPU_COUNT(&allowed);
    }
    cores = khora_limit_to_cpu_quota("", cores);
#endif
    if (cores > KHORA_MAX_THREADS) {
        return KHORA_MAX_THREADS;
    }
    return cores > 1 ? cores : 1;
}
