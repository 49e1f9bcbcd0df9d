#include "base/system.h"

#include <khora/pool.h>

#include <malloc.h>
#include <process.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <psapi.h>

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

static_assert(sizeof(SRWLOCK) == sizeof(void*) && sizeof(CONDITION_VARIABLE) == sizeof(void*),
              "khora_monitor holds both as pointers, to keep windows.h out of other files");

static unsigned __stdcall enter_thread(void* argument) {
    khora_thread* thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool khora_thread_start(khora_thread* thread, void (*run)(void* argument), void* argument) {
    thread->run = run;
    thread->argument = argument;
    thread->handle = (void*)_beginthreadex(nullptr, 0, enter_thread, thread, 0, nullptr);
    return thread->handle != nullptr;
}

void khora_thread_join(khora_thread* thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

void khora_thread_yield() {
    SwitchToThread();
}

uintptr_t khora_thread_identity() {
    return GetCurrentThreadId();
}

void khora_monitor_init(khora_monitor* monitor) {
    InitializeSRWLock((SRWLOCK*)&monitor->lock);
    InitializeConditionVariable((CONDITION_VARIABLE*)&monitor->condition);
}

void khora_monitor_destroy(khora_monitor* monitor) {
    (void)monitor; // Neither part holds a resource.
}

void khora_monitor_lock(khora_monitor* monitor) {
    AcquireSRWLockExclusive((SRWLOCK*)&monitor->lock);
}

void khora_monitor_unlock(khora_monitor* monitor) {
    ReleaseSRWLockExclusive((SRWLOCK*)&monitor->lock);
}

void khora_monitor_wake_one(khora_monitor* monitor) {
    WakeConditionVariable((CONDITION_VARIABLE*)&monitor->condition);
}

void khora_monitor_wake_all(khora_monitor* monitor) {
    WakeAllConditionVariable((CONDITION_VARIABLE*)&monitor->condition);
}

void khora_monitor_wait(khora_monitor* monitor, int64_t deadline) {
    DWORD milliseconds = INFINITE;
    if (deadline != KHORA_FOREVER) {
        int64_t left = deadline - khora_system_now();
        milliseconds = left > 0 ? (DWORD)((left + 999999) / 1000000) : 0;
    }
    SleepConditionVariableSRW((CONDITION_VARIABLE*)&monitor->condition, (SRWLOCK*)&monitor->lock, milliseconds, 0);
}

int64_t khora_system_now() {
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * 1000000000 + ticks.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart;
}

// Sleep() rounds to the scheduler's tick of up to 16 ms, which is a whole frame.
void khora_system_sleep_until(int64_t time) {
    HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    for (int64_t left = time - khora_system_now(); left > 0; left = time - khora_system_now()) {
        LARGE_INTEGER due = {.QuadPart = -((left + 99) / 100)};
        if (timer != nullptr && SetWaitableTimer(timer, &due, 0, nullptr, nullptr, FALSE)) {
            WaitForSingleObject(timer, INFINITE);
        } else {
            Sleep((DWORD)(left / 1000000));
        }
    }
    if (timer != nullptr) {
        CloseHandle(timer);
    }
}

void* khora_system_allocate(size_t size, size_t alignment) {
    return _aligned_malloc(size, alignment);
}

void khora_system_release(void* memory) {
    _aligned_free(memory);
}

uint64_t khora_resident_memory() {
    PROCESS_MEMORY_COUNTERS counters;
    return K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters) ? counters.WorkingSetSize : 0;
}

int khora_usable_cores() {
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    int cores = 0;
    for (; allowed != 0; allowed &= allowed - 1) {
        cores++;
    }
    return cores > 1 ? cores : 1;
}
