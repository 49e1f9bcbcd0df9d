// The frame thread copies records into one batch while the writer's thread turns the other into text. They swap with
// one atomic flag, so a slow disk makes the batch longer and never the frame.
#include "telemetry/log_format.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_BATCH_SIZE ((size_t)1 << 18)
#define LARGEST_BATCH_SIZE ((size_t)1 << 28)
#define WRITER_NAP 20000000 // Nanoseconds.

typedef struct batch {
    char* bytes;
    size_t size;
    size_t capacity;
} batch;

struct khora_log_writer {
    batch filling;
    bool overflowed;
    batch writing;
    atomic_bool handed_over;
    atomic_bool closing;
    int failure; // An `errno`.
    FILE* file;
    bool holds_older_log; // Which stays until there is a frame to replace it with.
    bool has_header;
    pthread_t thread;
    khora_allocator allocator;
    khora_logger logger;
    char path[];
};

// The array that follows a record in a batch.
static size_t tail_size(const khora_record* record) {
    if (record->type == KHORA_RECORD_FRAME) {
        return sizeof(khora_frame_agent) * record->as.frame.agent_count;
    }
    return record->type == KHORA_RECORD_INPUT ? sizeof(float) * record->as.input.value_count : 0;
}

static void receive(void* state, const khora_record* record) {
    khora_log_writer* writer = state;
    batch* filling = &writer->filling;
    size_t tail = tail_size(record);
    size_t size = filling->size + sizeof *record + tail;
    // Replay cannot bridge a gap, so the log stops at the first.
    writer->overflowed = writer->overflowed || size > LARGEST_BATCH_SIZE ||
                         !KHORA_RESERVE(&writer->allocator, filling->bytes, filling->capacity, size);
    if (writer->overflowed) {
        return;
    }
    memcpy(filling->bytes + filling->size, record, sizeof *record);
    if (tail > 0) {
        bool is_frame = record->type == KHORA_RECORD_FRAME;
        memcpy(filling->bytes + size - tail, is_frame ? (const void*)record->as.frame.agents : record->as.input.values,
               tail);
    }
    filling->size = size;
    if (record->type == KHORA_RECORD_FRAME && !atomic_load_explicit(&writer->handed_over, memory_order_acquire)) {
        batch empty = writer->writing;
        writer->writing = *filling;
        *filling = empty;
        atomic_store_explicit(&writer->handed_over, true, memory_order_release);
    }
}

static void check(khora_log_writer* writer, bool succeeded) {
    if (!succeeded && writer->failure == 0) {
        writer->failure = errno;
        khora_log(&writer->logger, KHORA_LOG_ERROR, "%s: %s; the log stops here", writer->path, strerror(errno));
    }
}

static void begin_log(khora_log_writer* writer) {
    if (writer->holds_older_log) {
        check(writer, ftruncate(fileno(writer->file), 0) == 0);
    }
    check(writer, writer->failure != 0 || khora_write_header(writer->file));
    writer->has_header = true;
}

static void write_batch(khora_log_writer* writer, batch* records) {
    if (!writer->has_header) {
        begin_log(writer);
    }
    for (size_t offset = 0; offset < records->size && writer->failure == 0;) {
        khora_record record;
        memcpy(&record, records->bytes + offset, sizeof record);
        const void* tail = records->bytes + offset + sizeof record;
        if (record.type == KHORA_RECORD_FRAME) {
            record.as.frame.agents = tail;
        } else if (record.type == KHORA_RECORD_INPUT) {
            record.as.input.values = tail;
        }
        check(writer, khora_write_record(writer->file, &record));
        offset += sizeof record + tail_size(&record);
    }
    records->size = 0;
    check(writer, fflush(writer->file) == 0);
}

static void* run_writer(void* argument) {
    khora_log_writer* writer = argument;
    while (!atomic_load(&writer->closing)) {
        if (atomic_load_explicit(&writer->handed_over, memory_order_acquire)) {
            write_batch(writer, &writer->writing);
            atomic_store_explicit(&writer->handed_over, false, memory_order_release);
        }
        khora_sleep_until(NULL, khora_now(NULL) + WRITER_NAP);
    }
    return NULL;
}

static void release(khora_log_writer* writer) {
    khora_allocator allocator = writer->allocator;
    khora_release(&allocator, writer->filling.bytes);
    khora_release(&allocator, writer->writing.bytes);
    khora_release(&allocator, writer);
}

static khora_result start(khora_log_writer* writer, khora_runtime* runtime, khora_error* error) {
    if (!KHORA_RESERVE(&writer->allocator, writer->filling.bytes, writer->filling.capacity, FIRST_BATCH_SIZE) ||
        !KHORA_RESERVE(&writer->allocator, writer->writing.bytes, writer->writing.capacity, FIRST_BATCH_SIZE)) {
        return khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory for the log", writer->path);
    }
    khora_observer observer = {receive, writer};
    khora_result result = khora_add_observer(runtime, observer, error);
    if (result != KHORA_OK) {
        return result;
    }
    writer->file = fopen(writer->path, "ab");
    struct stat status = {0};
    int cause = writer->file != NULL && fstat(fileno(writer->file), &status) == 0 ? 0 : errno;
    writer->holds_older_log = S_ISREG(status.st_mode) && status.st_size > 0;
    cause = cause != 0 ? cause : pthread_create(&writer->thread, NULL, run_writer, writer);
    if (cause == 0) {
        return KHORA_OK;
    }
    khora_remove_observer(runtime, observer);
    if (writer->file != NULL) {
        fclose(writer->file);
    }
    return khora_fail(error, KHORA_ERROR_IO, "%s: %s", writer->path, strerror(cause));
}

khora_log_writer* khora_log_writer_open(khora_runtime* runtime, const char* path, khora_error* error) {
    const khora_engine_context* context = khora_runtime_context(runtime);
    size_t path_size = strlen(path) + 1;
    khora_log_writer* writer = khora_allocate(context->allocator, 1, sizeof *writer + path_size);
    if (writer == NULL) {
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "%s: out of memory for the log", path);
        return NULL;
    }
    writer->allocator = *context->allocator;
    writer->logger = *context->logger;
    memcpy(writer->path, path, path_size);
    if (start(writer, runtime, error) != KHORA_OK) {
        release(writer);
        return NULL;
    }
    return writer;
}

khora_result khora_log_writer_close(khora_log_writer* writer, khora_error* error) {
    if (writer == NULL) {
        return KHORA_OK;
    }
    atomic_store(&writer->closing, true);
    pthread_join(writer->thread, NULL);
    bool saw_a_frame = writer->has_header || atomic_load(&writer->handed_over);
    if (saw_a_frame || !writer->holds_older_log) {
        write_batch(writer, &writer->writing);
        write_batch(writer, &writer->filling);
        if (writer->failure == 0 && !writer->overflowed) {
            check(writer, khora_write_marker(writer->file, "end"));
        }
    }
    check(writer, fclose(writer->file) == 0);
    khora_result result = KHORA_OK;
    if (writer->failure != 0 || writer->overflowed) {
        result = khora_fail(error, KHORA_ERROR_IO, "%s: the log is incomplete%s", writer->path,
                            writer->failure != 0 ? "" : ": records came faster than they could be written");
    }
    release(writer);
    return result;
}
