// A summary of any number of frames: a histogram of their times, and a tally for each strategy.
#include <khora/telemetry.h>

#include <math.h>
#include <string.h>

// Buckets 1% apart, from 100 ns to over two minutes.
constexpr double SHORTEST_MS = 1e-4;
constexpr double BUCKET_RATIO = 1.01;
constexpr int BUCKETS = 2100;
constexpr int FIRST_USES = 128;

struct khora_statistics {
    khora_summary summary;
    double quality;
    khora_strategy_use* uses; // In order of name.
    int use_count;
    size_t use_capacity;
    khora_allocator allocator;
    uint64_t buckets[BUCKETS];
};

static int compare_names(const khora_strategy_use* use, const khora_frame_agent* agent) {
    int order = strcmp(use->agent, agent->name);
    return order != 0 ? order : strcmp(use->strategy, agent->strategy);
}

// Null when out of memory.
static khora_strategy_use* find_use(khora_statistics* statistics, const khora_frame_agent* agent) {
    int low = 0;
    for (int high = statistics->use_count; low < high;) {
        int middle = (low + high) / 2;
        int order = compare_names(&statistics->uses[middle], agent);
        if (order == 0) {
            return &statistics->uses[middle];
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    if (!KHORA_RESERVE(&statistics->allocator, statistics->uses, statistics->use_capacity, statistics->use_count + 1)) {
        return nullptr;
    }
    khora_strategy_use* use = &statistics->uses[low];
    memmove(use + 1, use, sizeof *use * (statistics->use_count++ - low));
    *use = (khora_strategy_use){};
    memcpy(use->agent, agent->name, sizeof use->agent);
    memcpy(use->strategy, agent->strategy, sizeof use->strategy);
    return use;
}

static void receive(void* state, const khora_record* record) {
    khora_statistics* statistics = state;
    khora_summary* summary = &statistics->summary;
    summary->decisions += record->type == KHORA_RECORD_DECISION;
    if (record->type != KHORA_RECORD_FRAME) {
        return;
    }
    const khora_frame_record* frame = &record->as.frame;
    // A frame lasts until the next is due, or until it is done if that is later.
    double seconds = fmax(frame->t + fmaxf(frame->period_ms, frame->ms) / 1000.0 - summary->seconds, 0);
    summary->frames++;
    summary->missed += frame->ms > frame->target_ms;
    summary->seconds += seconds;
    summary->target_ms = frame->target_ms;
    summary->max_ms = fmaxf(summary->max_ms, frame->ms);
    statistics->quality += frame->quality;
    double bucket = log(fmax(frame->ms / SHORTEST_MS, 1)) / log(BUCKET_RATIO);
    statistics->buckets[(int)fmin(bucket, BUCKETS - 1)]++;
    for (int i = 0; i < frame->agent_count; i++) {
        khora_strategy_use* use = find_use(statistics, &frame->agents[i]);
        if (use != nullptr) {
            use->frames++;
            use->seconds += seconds;
        }
    }
}

khora_statistics* khora_statistics_create(khora_runtime* runtime, khora_error* error) {
    const khora_allocator* allocator = khora_runtime_context(runtime)->allocator;
    khora_statistics* statistics = khora_allocate(allocator, 1, sizeof *statistics);
    if (statistics == nullptr || !KHORA_RESERVE(allocator, statistics->uses, statistics->use_capacity, FIRST_USES)) {
        khora_release(allocator, statistics);
        khora_fail(error, KHORA_ERROR_OUT_OF_MEMORY, "out of memory for the statistics");
        return nullptr;
    }
    statistics->allocator = *allocator;
    if (khora_add_observer(runtime, (khora_observer){receive, statistics}, error) != KHORA_OK) {
        khora_statistics_destroy(statistics);
        return nullptr;
    }
    return statistics;
}

void khora_statistics_destroy(khora_statistics* statistics) {
    if (statistics != nullptr) {
        khora_allocator allocator = statistics->allocator;
        khora_release(&allocator, statistics->uses);
        khora_release(&allocator, statistics);
    }
}

static float percentile(const khora_statistics* statistics, double share) {
    double wanted = share * (double)statistics->summary.frames;
    uint64_t seen = statistics->buckets[0];
    int bucket = 0;
    while ((double)seen < wanted && bucket < BUCKETS - 1) {
        seen += statistics->buckets[++bucket];
    }
    return fminf((float)(SHORTEST_MS * pow(BUCKET_RATIO, bucket + 0.5)), statistics->summary.max_ms);
}

khora_summary khora_read_summary(const khora_statistics* statistics) {
    khora_summary summary = statistics->summary;
    if (summary.frames > 0) {
        summary.mean_quality = (float)(statistics->quality / (double)summary.frames);
        summary.median_ms = percentile(statistics, 0.5);
        summary.p95_ms = percentile(statistics, 0.95);
        summary.p99_ms = percentile(statistics, 0.99);
    }
    return summary;
}

// How many of the same agent's strategies come before this one.
static int rank_of(const khora_strategy_use* uses, int first, int end, int index) {
    int rank = 0;
    for (int i = first; i < end; i++) {
        rank += uses[i].seconds > uses[index].seconds || (uses[i].seconds == uses[index].seconds && i < index);
    }
    return rank;
}

int khora_read_strategy_use(const khora_statistics* statistics, khora_strategy_use* uses, int capacity) {
    const khora_strategy_use* all = statistics->uses;
    for (int first = 0, end = 0; first < statistics->use_count; first = end) {
        while (end < statistics->use_count && strcmp(all[end].agent, all[first].agent) == 0) {
            end++;
        }
        for (int i = first; i < end; i++) {
            int place = first + rank_of(all, first, end, i);
            if (place < capacity) {
                uses[place] = all[i];
            }
        }
    }
    return statistics->use_count;
}
