#include "summary.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_strategies(const khora_statistics* statistics, uint64_t frames) {
    int count = khora_read_strategy_use(statistics, nullptr, 0);
    khora_strategy_use* uses = khora_allocate(nullptr, (size_t)count, sizeof *uses);
    if (uses == nullptr) {
        return;
    }
    khora_read_strategy_use(statistics, uses, count);
    printf("\n%-11s %-28s %9s %8s\n", "agent", "strategy", "time", "frames");
    for (int i = 0; i < count; i++) {
        bool same_agent = i > 0 && strcmp(uses[i].agent, uses[i - 1].agent) == 0;
        printf("%-11s %-28s %7.1f s %7.1f%%\n", same_agent ? "" : uses[i].agent, uses[i].strategy, uses[i].seconds,
               100 * (double)uses[i].frames / (double)frames);
    }
    khora_release(nullptr, uses);
}

void khora_cli_print_summary(const khora_statistics* statistics, const char* adapter) {
    khora_summary summary = khora_read_summary(statistics);
    printf("adapter     %s\n", adapter);
    printf("frames      %" PRIu64 " in %.1f s\n", summary.frames, summary.seconds);
    if (summary.frames == 0) {
        return;
    }
    printf("frame time  p50 %.1f ms, p95 %.1f ms, p99 %.1f ms, max %.1f ms\n", summary.median_ms, summary.p95_ms,
           summary.p99_ms, summary.max_ms);
    printf("missed      %" PRIu64 " (%.1f%%) over the target of %.1f ms\n", summary.missed,
           100 * (double)summary.missed / (double)summary.frames, summary.target_ms);
    printf("quality     %.2f on average, with %" PRIu64 " switches\n", summary.mean_quality, summary.decisions);
    print_strategies(statistics, summary.frames);
}
