// khora replay and khora report: what can be done with a log.
#include "commands.h"

#include <khora/telemetry.h>

#include <inttypes.h>

static const char* ending_of(const khora_log_summary* summary) {
    return summary->cut_short ? " The log was cut short after them." : "";
}

khora_result khora_cli_replay(const khora_cli_options* options, khora_error* error) {
    khora_log_summary summary = {};
    khora_result result = khora_replay_log(options->file, &summary, error);
    if (result == KHORA_OK) {
        printf("All %" PRIu64 " decisions in %" PRIu64 " frames are the same.%s\n", summary.decisions, summary.frames,
               ending_of(&summary));
    }
    return result;
}

khora_result khora_cli_report(const khora_cli_options* options, khora_error* error) {
    khora_log_summary summary = {};
    khora_result result = khora_write_report(options->file, options->output, &summary, error);
    // The page itself may be going to standard output.
    if (result == KHORA_OK && !khora_cli_is_standard_output(options->output)) {
        printf("Reported on %" PRIu64 " frames, %" PRIu64 " of them missed, and %" PRIu64 " decisions.%s\n",
               summary.frames, summary.missed, summary.decisions, ending_of(&summary));
    }
    return result;
}
