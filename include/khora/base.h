// Results, errors, memory, logging and time: what every other header builds on.
//
// Conventions for the whole API:
// - A descriptor's zero means its default. Descriptors are copied, with their strings and arrays, unless a field
//   says that it is borrowed.
// - A call that can fail takes a last `khora_error*`, which may be null, and writes to it only if it fails. A failed
//   call changes nothing else.
// - Besides the errors that it names, such a call may give KHORA_ERROR_OUT_OF_MEMORY; KHORA_ERROR_MISUSE for an
//   argument or a moment that its comment rules out; KHORA_ERROR_LIMIT past a maximum that a header states, such as
//   KHORA_NAME_SIZE; and with a path, KHORA_ERROR_IO. A call that names no failure has none.
// - A pointer argument is used only during the call, and a returned pointer belongs to the object that was asked,
//   unless stated otherwise. No pointer may be null unless stated.
// - A `_create` function may be called from any thread, unless its header says otherwise.
// - A `_destroy` function accepts null.
// - Functions in this header may be called from any thread.
#pragma once

#if !defined(__cplusplus) && __STDC_VERSION__ < 202311L
#error "Khora needs C23: compile with -std=c23"
#endif

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define KHORA_BEGIN_DECLARATIONS extern "C" {
#define KHORA_END_DECLARATIONS }
#else
#define KHORA_BEGIN_DECLARATIONS
#define KHORA_END_DECLARATIONS
#endif

#if defined(_WIN32) && defined(KHORA_BUILDING_DLL)
#define KHORA_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define KHORA_API __attribute__((visibility("default")))
#else
#define KHORA_API
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define KHORA_PRINTF(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#elif defined(__GNUC__)
#define KHORA_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define KHORA_PRINTF(format_index)
#endif

#define KHORA_VERSION "0.1.0"

/// The number of elements in an array.
#define KHORA_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/// Room for the name of an agent, lane, strategy, slot, phase or mode, with its terminator.
#define KHORA_NAME_SIZE 64

KHORA_BEGIN_DECLARATIONS

typedef enum khora_result {
    KHORA_OK,
    KHORA_PENDING,               ///< Not an error: the work goes on.
    KHORA_ERROR_MISUSE,          ///< The caller's bug. Every other error is a run-time failure.
    KHORA_ERROR_OUT_OF_MEMORY,   ///< The allocator refused.
    KHORA_ERROR_LIMIT,           ///< The message names the limit, and how to raise it where that is possible.
    KHORA_ERROR_MISSING_SERVICE, ///< A lane did not find a service that it needs.
    KHORA_ERROR_MISSING_DATA,    ///< A lane did not find a slot that it needs.
    KHORA_ERROR_IO,              ///< A file could not be read or written.
    KHORA_ERROR_FORMAT,          ///< The input is damaged or invalid.
    KHORA_ERROR_UNSUPPORTED,     ///< The input is valid, but needs something that is not available.
    KHORA_ERROR_DEVICE,          ///< The GPU, the display or the audio device failed.
    KHORA_ERROR_FAILED,          ///< Any other failure.
} khora_result;

/// What went wrong, as one line for a person to read.
typedef struct khora_error {
    khora_result code;
    char message[1024];
} khora_error;

/// A few static words that describe `result`.
KHORA_API const char* khora_result_text(khora_result result);

/// Fills `error`, if there is one, and returns `code`. Control characters in the message become '?', so that a name
/// taken from a file cannot steer a terminal. The arguments may point into `error->message`.
KHORA_API khora_result khora_fail(khora_error* error, khora_result code, const char* format, ...) KHORA_PRINTF(3);

/// A source of memory; zero means the C library's. Both functions are called from any thread.
typedef struct khora_allocator {
    void* (*allocate)(void* context, size_t size, size_t alignment); ///< Null on failure.
    void (*release)(void* context, void* memory);                    ///< Never given null.
    void* context;
} khora_allocator;

/// `count` zeroed items aligned to a cache line, or null on failure or overflow. A null allocator is the default one.
/// The caller owns the result, and gives it to `khora_release`.
KHORA_API void* khora_allocate(const khora_allocator* allocator, size_t count, size_t item_size);

/// As `khora_allocate`, for a caller that is about to write every byte.
KHORA_API void* khora_allocate_uninitialized(const khora_allocator* allocator, size_t count, size_t item_size);

/// Frees memory from the same allocator. Accepts null.
KHORA_API void khora_release(const khora_allocator* allocator, void* memory);

/// Makes room for `count` items in a growing array. `items` is the address of the array's pointer. Existing items are
/// kept and new ones are zeroed. On failure it returns false and the array is as it was.
KHORA_API bool khora_reserve(const khora_allocator* allocator, void* items, size_t* capacity, size_t count,
                             size_t item_size);

/// `khora_reserve` for a pointer and a `size_t` capacity.
#define KHORA_RESERVE(allocator, items, capacity, count)                                                               \
    khora_reserve(allocator, (void*)&(items), &(capacity), (size_t)(count), sizeof(*(items)))

/// The bytes of physical memory that this process holds, or 0 where that is not known. Takes about 10 microseconds.
KHORA_API uint64_t khora_resident_memory();

typedef enum khora_log_level { KHORA_LOG_INFO, KHORA_LOG_WARNING, KHORA_LOG_ERROR } khora_log_level;

/// Where messages go; zero prints warnings and errors to standard error. `write` is called from any thread.
typedef struct khora_logger {
    void (*write)(void* context, khora_log_level level, const char* message);
    void* context;
} khora_logger;

/// Sends one line, made safe as in `khora_fail`. A null logger is the default one.
KHORA_API void khora_log(const khora_logger* logger, khora_log_level level, const char* format, ...) KHORA_PRINTF(3);

/// A monotonic clock in nanoseconds; zero means the system's. `now` is called from every thread of the runtime.
typedef struct khora_clock {
    int64_t (*now)(void* context);
    void (*sleep_until)(void* context, int64_t time); ///< Optional; without it the runtime never sleeps.
    void* context;
} khora_clock;

/// A clock that reads `*time` and sleeps by advancing it. The caller keeps `time` alive, and uses one thread.
KHORA_API khora_clock khora_manual_clock(int64_t* time);

/// The time in nanoseconds. A null clock is the system's.
KHORA_API int64_t khora_now(const khora_clock* clock);

/// Returns once `clock` has reached `time`. A null clock is the system's.
KHORA_API void khora_sleep_until(const khora_clock* clock, int64_t time);

/// A seeded generator that gives the same numbers on every platform. Any state is a valid seed. One thread at a time.
typedef struct khora_random {
    uint64_t state;
} khora_random;

/// 64 random bits.
KHORA_API uint64_t khora_random_bits(khora_random* random);

/// An integer from 0 to `bound` - 1.
KHORA_API int khora_random_below(khora_random* random, int bound);

/// A number from `low` to `high`.
KHORA_API float khora_random_between(khora_random* random, float low, float high);

/// A stable, non-cryptographic hash. Pass 0 as `seed`, or an earlier hash to chain them.
KHORA_API uint64_t khora_hash(uint64_t seed, const void* bytes, size_t size);

KHORA_END_DECLARATIONS
