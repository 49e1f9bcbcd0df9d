// Every system call that the core makes. A port to another system implements this header, with
// `khora_usable_cores` and `khora_resident_memory`.
#pragma once

#include <khora/base.h>

#ifdef _WIN32
typedef struct khora_monitor {
    void* lock;
    void* condition;
} khora_monitor;
typedef void* khora_thread_handle;
#else
#include <pthread.h>
typedef struct khora_monitor {
    pthread_mutex_t lock;
    pthread_cond_t condition;
} khora_monitor;
typedef pthread_t khora_thread_handle;
#endif

constexpr int KHORA_CACHE_LINE = 64;

// Marks a function that every frame runs. The linker puts these side by side, so that a frame that starts on a cold
// core has few pages of code to find. The other mark keeps a function, and the branches to it, out of their way.
#define KHORA_EVERY_FRAME [[gnu::hot]]
#define KHORA_RARELY [[gnu::cold, gnu::noinline]]

constexpr int64_t KHORA_FOREVER = INT64_MAX;

// Must stay at one address until it is joined.
typedef struct khora_thread {
    khora_thread_handle handle;
    void (*run)(void* argument);
    void* argument;
} khora_thread;

bool khora_thread_start(khora_thread* thread, void (*run)(void* argument), void* argument);
void khora_thread_join(khora_thread* thread);
void khora_thread_yield();

// Differs between any two live threads.
uintptr_t khora_thread_identity();

// A monitor is a lock with one condition variable.
void khora_monitor_init(khora_monitor* monitor);
void khora_monitor_destroy(khora_monitor* monitor);
void khora_monitor_lock(khora_monitor* monitor);
void khora_monitor_unlock(khora_monitor* monitor);
void khora_monitor_wake_one(khora_monitor* monitor);
void khora_monitor_wake_all(khora_monitor* monitor);

// Call with the lock held. Returns when woken, at `deadline` on the system clock, or for no reason.
void khora_monitor_wait(khora_monitor* monitor, int64_t deadline);

int64_t khora_system_now();
void khora_system_sleep_until(int64_t time);
void* khora_system_allocate(size_t size, size_t alignment);
void khora_system_release(void* memory);

// Starts fetching the memory at `address`, which need not be valid.
static inline void khora_prefetch(const void* address) {
    __builtin_prefetch(address);
}

// Tells the processor that this is a spin loop.
static inline void khora_spin_pause() {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}
