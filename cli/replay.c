// khora replay: decides again from a log.
#include "commands.h"

#include <khora/telemetry.h>

#include <inttypes.h>

khora_result khora_cli_replay(const khora_cli_options* options, khora_error* error) {
    khora_replay_summary summary = {0};
    khora_result result = khora_replay_log(options->file, &summary, error);
    if (result == KHORA_OK) {
        printf("All %" PRIu64 " decisions in %" PRIu64 " frames are the same.%s\n", summary.decisions, summary.frames,
               summary.cut_short ? " The log was cut short after them." : "");
    }
    return result;
}
