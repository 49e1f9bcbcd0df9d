// Survives the calls in which wgpu-native ends the process.
//
// It panics, which ends in abort(), when a submission, a wait or a surface meets a lost device or exhausted memory,
// and tells no callback first. By then it has returned from the driver and left its core, so only the thread is
// spoilt: it can never return, and wgpu would free nothing on it again. Such calls therefore run on a thread of their
// own, while the caller waits. A handler for SIGABRT puts that thread to sleep for good, and the next call gets
// another.
#pragma once

#ifndef _WIN32
#include <pthread.h>
#include <semaphore.h>
#endif

typedef void guarded_call(void* state);

// For one caller at a time.
typedef struct gpu_guard {
    bool running;
    bool aborted;
    int patience;       // Seconds after which a call is given up. Zero waits for ever.
    bool stuck;         // One was, and its thread may yet use this guard and the call's state.
    guarded_call* call; // Null ends the thread.
    void* state;
#ifndef _WIN32
    pthread_t thread;
    sem_t asked;
    sem_t answered;
#endif
} gpu_guard;

void khora_open_guard(gpu_guard* guard);
void khora_close_guard(gpu_guard* guard);

// False if the call aborted. On Windows, where Rust ends the process without a signal, it is a plain call.
bool khora_guard(gpu_guard* guard, guarded_call* call, void* state);

// The same at no cost, on any thread while a guard is open, for frequent calls that abort only if the driver cannot
// find a few bytes. The price of an abort is then that what this thread releases is never freed, and that wgpu may
// still hold locks of that device.
bool khora_guard_in_place(guarded_call* call, void* state);
