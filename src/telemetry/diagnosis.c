#include "telemetry/diagnosis.h"

#include <math.h>

static const char* const processor_names[] = {"CPU", "GPU"};

typedef struct evidence {
    const khora_line_fields* frame;
    const khora_part* parts;
    size_t count;
    bool counts[KHORA_PROCESSORS]; // Whether that processor's time is in the frame's.
    double outside[KHORA_PROCESSORS];
} evidence;

static double counted(const evidence* seen, const double* times) {
    return seen->counts[KHORA_ON_CPU] * times[KHORA_ON_CPU] + seen->counts[KHORA_ON_GPU] * times[KHORA_ON_GPU];
}

static const char* counted_processors(const evidence* seen) {
    return seen->counts[KHORA_ON_CPU] && seen->counts[KHORA_ON_GPU] ? "" : processor_names[seen->counts[KHORA_ON_GPU]];
}

static evidence gather(const khora_line_fields* frame, const khora_part* parts, size_t count) {
    evidence seen = {frame, parts, count, .outside = {frame->cpu_ms, frame->gpu_ms}};
    bool adds_up = frame->ms > fmax(frame->cpu_ms, frame->gpu_ms) + 1e-3;
    seen.counts[KHORA_ON_CPU] = adds_up || frame->cpu_ms >= frame->gpu_ms;
    seen.counts[KHORA_ON_GPU] = adds_up || frame->cpu_ms < frame->gpu_ms;
    for (size_t i = 0; i < count; i++) {
        seen.outside[KHORA_ON_CPU] -= parts[i].measured[KHORA_ON_CPU];
        seen.outside[KHORA_ON_GPU] -= parts[i].measured[KHORA_ON_GPU];
    }
    return seen;
}

// The agent with this hold that was expected to take longest, or null.
static const khora_part* dearest(const evidence* seen, khora_hold hold) {
    const khora_part* found = nullptr;
    for (const khora_part* part = seen->parts; part < seen->parts + seen->count; part++) {
        if (part->hold == hold &&
            (found == nullptr || counted(seen, part->predicted) > counted(seen, found->predicted))) {
            found = part;
        }
    }
    return found;
}

// GORNA knew that the frame would not fit, so something kept it from choosing less.
static khora_diagnosis explain_plan(const evidence* seen) {
    static const struct {
        khora_hold hold;
        const char* cause;
    } holds[] = {
        {KHORA_HOLD_MODE, "fixed"}, {KHORA_HOLD_PIN, "pin"}, {KHORA_HOLD_BOUND, "bound"}, {KHORA_HOLD_TRIAL, "trial"}};
    const khora_line_fields* frame = seen->frame;
    const char* processor = counted_processors(seen);
    for (int i = 0; i < KHORA_COUNT(holds); i++) {
        const khora_part* held = dearest(seen, holds[i].hold);
        // A hold is to blame only if the frame would fit without that agent.
        if (held != nullptr && (holds[i].hold == KHORA_HOLD_MODE ||
                                frame->predicted_ms - counted(seen, held->predicted) < frame->target_ms)) {
            return (khora_diagnosis){holds[i].cause, processor, held, counted(seen, held->measured),
                                     counted(seen, held->predicted)};
        }
    }
    if (frame->floor_ms > frame->target_ms) {
        return (khora_diagnosis){"unreachable", processor, nullptr, frame->ms, frame->floor_ms};
    }
    if (frame->period_ms > 1.01 * frame->target_ms) {
        return (khora_diagnosis){"rate", processor, nullptr, frame->ms, frame->period_ms};
    }
    return (khora_diagnosis){"planned", processor, nullptr, frame->ms, frame->predicted_ms};
}

// Whatever went furthest beyond what was expected of it: an agent on one processor, or the time outside the agents.
static khora_diagnosis find_overrun(const evidence* seen, const khora_diagnostician* diagnostician) {
    khora_diagnosis worst = {.expected = INFINITY};
    for (int on = 0; on < KHORA_PROCESSORS; on++) {
        for (size_t i = 0; i <= seen->count && seen->counts[on]; i++) {
            const khora_part* part = i < seen->count ? &seen->parts[i] : nullptr;
            double took = part != nullptr ? part->measured[on] : seen->outside[on];
            double expected = part != nullptr ? part->predicted[on] : diagnostician->usual_outside[on];
            if (took - expected > worst.took - worst.expected) {
                worst =
                    (khora_diagnosis){part != nullptr ? "overrun" : "hitch", processor_names[on], part, took, expected};
            }
        }
    }
    // Agents that run side by side make the time outside them seem less than it is, and even negative.
    double shortfall = fmax(-worst.expected, 0);
    worst.took += shortfall;
    worst.expected += shortfall;
    return worst;
}

// All the agents that matter were slow alike, and together they explain more than the worst of them does.
static bool find_slowdown(const evidence* seen, khora_diagnosis* worst) {
    khora_diagnosis all = {"slowdown", counted_processors(seen)};
    for (const khora_part* part = seen->parts; part < seen->parts + seen->count; part++) {
        double took = counted(seen, part->measured);
        double expected = counted(seen, part->predicted);
        if (expected > 0.03 * seen->frame->target_ms) {
            if (took < 1.15 * expected) {
                return false;
            }
            all.took += took;
            all.expected += expected;
        }
    }
    bool is_general = worst->took - worst->expected < 0.8 * (all.took - all.expected) &&
                      worst->took / worst->expected < 1.5 * all.took / all.expected;
    *worst = is_general ? all : *worst;
    return is_general;
}

static const char* excuse_of(const khora_part* part, const khora_line_fields* frame) {
    if (part->hold == KHORA_HOLD_TRIAL) {
        return "trial";
    }
    if (part->predicted[KHORA_ON_CPU] + part->predicted[KHORA_ON_GPU] == 0) {
        return "unpriced";
    }
    if (part->is_first_use || part->has_switched) {
        return part->is_first_use ? "first-use" : "switch";
    }
    // After a frame that took twice as long, twice as many fixed steps are due. They explain no more than that.
    double lateness = frame->interval_ms / frame->period_ms;
    bool is_in_proportion = part->measured[KHORA_ON_CPU] < 1.5 * lateness * part->predicted[KHORA_ON_CPU];
    return part->runs > 1 && lateness > 1.25 && is_in_proportion ? "catch-up" : "overrun";
}

static khora_diagnosis explain(const evidence* seen, const khora_diagnostician* diagnostician) {
    const khora_line_fields* frame = seen->frame;
    if (diagnostician->frames == 0 && frame->frame == 0) {
        return (khora_diagnosis){"start", counted_processors(seen), nullptr, frame->ms, frame->predicted_ms};
    }
    if (frame->cpu_ms == 0 && frame->gpu_ms == 0) {
        return (khora_diagnosis){"unknown", "", nullptr, frame->ms, frame->predicted_ms};
    }
    double surprise = frame->ms - frame->predicted_ms;
    double foreseen = frame->predicted_ms - frame->target_ms;
    if (foreseen > 0 && surprise < fmax(foreseen, 0.25 * frame->predicted_ms)) {
        return explain_plan(seen);
    }
    khora_diagnosis worst = find_overrun(seen, diagnostician);
    if (surprise < 0.08 * frame->target_ms) {
        worst.cause = "margin";
    } else if (!find_slowdown(seen, &worst) && worst.culprit != nullptr) {
        worst.cause = excuse_of(worst.culprit, frame);
    }
    return worst;
}

khora_diagnosis khora_diagnose(khora_diagnostician* diagnostician, const khora_line_fields* frame,
                               const khora_part* parts, size_t count) {
    evidence seen = gather(frame, parts, count);
    khora_diagnosis found = frame->ms > frame->target_ms ? explain(&seen, diagnostician) : (khora_diagnosis){};
    // A hitch moves what is usual only a little.
    for (int on = 0; on < KHORA_PROCESSORS; on++) {
        double limit = found.cause != nullptr ? 0.1 * frame->target_ms : INFINITY;
        double change = seen.outside[on] - diagnostician->usual_outside[on];
        diagnostician->usual_outside[on] += 0.1 * fmin(fmax(change, -limit), limit);
    }
    diagnostician->frames++;
    return found;
}
