#include "telemetry/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t FIRST_BATCH_SIZE = (size_t)1 << 19;
constexpr size_t LARGEST_BATCH_SIZE = (size_t)1 << 28;
constexpr int NAP = 40000000; // Nanoseconds.

// Each item is its length in words, and then those words.
typedef struct batch {
    uint64_t* words;
    size_t count;
    size_t capacity;
} batch;

struct khora_spool {
    batch filling;
    bool overflowed;
    batch writing;
    atomic_bool handed_over;
    atomic_bool closing;
    const khora_spool_format* format;
    void* state;
    bool is_regular;
    bool holds_older_file;
    bool has_begun;
    bool has_complained;
    pthread_t thread;
    khora_allocator allocator;
    khora_logger logger;
    khora_output output;
    char path[];
};

static bool make_room(khora_spool* spool, batch* items, size_t size) {
    return size <= LARGEST_BATCH_SIZE &&
           KHORA_RESERVE(&spool->allocator, items->words, items->capacity, size / sizeof(uint64_t));
}

void* khora_spool_add(khora_spool* spool, size_t size) {
    batch* filling = &spool->filling;
    size_t length = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    size_t count = filling->count + 1 + length;
    spool->overflowed = spool->overflowed || !make_room(spool, filling, count * sizeof(uint64_t));
    if (spool->overflowed) {
        return nullptr;
    }
    uint64_t* item = &filling->words[filling->count];
    filling->count = count;
    *item = length;
    return item + 1;
}

void khora_spool_hand_over(khora_spool* spool) {
    if (!atomic_load_explicit(&spool->handed_over, memory_order_acquire)) {
        batch empty = spool->writing;
        spool->writing = spool->filling;
        spool->filling = empty;
        atomic_store_explicit(&spool->handed_over, true, memory_order_release);
    }
}

static void check(khora_spool* spool, bool succeeded) {
    khora_output* output = &spool->output;
    output->failure = output->failure != 0 || succeeded ? output->failure : errno;
    if (output->failure != 0 && !spool->has_complained) {
        spool->has_complained = true;
        khora_log(&spool->logger, KHORA_LOG_ERROR, "%s: %s; the %s stops here", spool->path, strerror(output->failure),
                  spool->format->noun);
    }
}

static void write_batch(khora_spool* spool, batch* items) {
    khora_output* output = &spool->output;
    if (!spool->has_begun) {
        spool->has_begun = true;
        check(spool, !spool->holds_older_file || ftruncate(output->file, 0) == 0);
        spool->format->begin(spool->state, output);
    }
    for (size_t at = 0; at < items->count && output->failure == 0; at += 1 + items->words[at]) {
        spool->format->write(spool->state, output, &items->words[at + 1]);
    }
    items->count = 0;
}

static void flush(khora_spool* spool) {
    const char* ending = spool->format->always_ends && spool->is_regular ? spool->format->ending : "";
    khora_put(&spool->output, ending);
    khora_output_flush(&spool->output);
    check(spool, *ending == '\0' || lseek(spool->output.file, -(off_t)strlen(ending), SEEK_CUR) >= 0);
}

static void* run_thread(void* argument) {
    khora_spool* spool = argument;
    while (!atomic_load(&spool->closing)) {
        if (atomic_load_explicit(&spool->handed_over, memory_order_acquire)) {
            write_batch(spool, &spool->writing);
            atomic_store_explicit(&spool->handed_over, false, memory_order_release);
            flush(spool);
        }
        khora_sleep_until(nullptr, khora_now(nullptr) + NAP);
    }
    return nullptr;
}

static void release(khora_spool* spool) {
    khora_allocator allocator = spool->allocator;
    khora_release(&allocator, spool->filling.words);
    khora_release(&allocator, spool->writing.words);
    khora_release(&allocator, spool);
}

// Returns an `errno`, or 0.
static int start(khora_spool* spool) {
    if (!make_room(spool, &spool->filling, FIRST_BATCH_SIZE) || !make_room(spool, &spool->writing, FIRST_BATCH_SIZE)) {
        return ENOMEM;
    }
    spool->output.file = open(spool->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (spool->output.file < 0) {
        return errno;
    }
    struct stat status;
    spool->is_regular = fstat(spool->output.file, &status) == 0 && S_ISREG(status.st_mode);
    spool->holds_older_file = spool->is_regular && status.st_size > 0;
    int cause = pthread_create(&spool->thread, nullptr, run_thread, spool);
    if (cause != 0) {
        close(spool->output.file);
    }
    return cause;
}

khora_spool* khora_spool_open(khora_runtime* runtime, const char* path, const khora_spool_format* format, void* state,
                              khora_error* error) {
    const khora_engine_context* context = khora_runtime_context(runtime);
    size_t path_size = strlen(path) + 1;
    khora_spool* spool = khora_allocate(context->allocator, 1, sizeof *spool + path_size);
    int cause = ENOMEM;
    if (spool != nullptr) {
        spool->allocator = *context->allocator;
        spool->logger = *context->logger;
        spool->format = format;
        spool->state = state;
        memcpy(spool->path, path, path_size);
        cause = start(spool);
        if (cause == 0) {
            return spool;
        }
        release(spool);
    }
    khora_fail(error, cause == ENOMEM ? KHORA_ERROR_OUT_OF_MEMORY : KHORA_ERROR_IO, "%s: %s", path, strerror(cause));
    return nullptr;
}

khora_result khora_spool_close(khora_spool* spool, khora_error* error) {
    if (spool == nullptr) {
        return KHORA_OK;
    }
    atomic_store(&spool->closing, true);
    pthread_join(spool->thread, nullptr);
    if (spool->has_begun || atomic_load(&spool->handed_over) || !spool->holds_older_file) {
        write_batch(spool, &spool->writing);
        write_batch(spool, &spool->filling);
        khora_put(&spool->output, !spool->overflowed || spool->format->always_ends ? spool->format->ending : "");
        khora_output_flush(&spool->output);
    }
    check(spool, close(spool->output.file) == 0);
    khora_result result = KHORA_OK;
    if (spool->output.failure != 0 || spool->overflowed) {
        result = khora_fail(error, KHORA_ERROR_IO, "%s: the %s is incomplete%s", spool->path, spool->format->noun,
                            spool->output.failure != 0 ? "" : ": records came faster than they could be written");
    }
    release(spool);
    return result;
}
