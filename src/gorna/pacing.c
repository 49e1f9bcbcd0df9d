// Even delivery: frames start on a grid, and game time advances by whole periods although the wake-ups jitter.
#include "gorna/live.h"

constexpr int WAKE_JITTER = 4500000; // Nanoseconds between two wake-ups that are each up to 2 ms off.

static int64_t jitter_band(int64_t period) {
    int64_t band = period / 4 > WAKE_JITTER ? period / 4 : WAKE_JITTER;
    return band < period / 2 ? band : period / 2;
}

void khora_controller_pace(khora_controller* controller) {
    khora_pacer* pacer = &controller->pacer;
    const khora_clock* clock = &controller->desc->clock;
    // Where presenting paces the frames, a slightly faster timer only steps in if it stops doing so.
    int64_t period = pacer->display_paces ? pacer->period - pacer->period / 16 : pacer->period;
    // A frame that began a little late keeps the grid. After a longer delay, catching up would bunch frames.
    int64_t late = controller->began - pacer->due;
    bool on_grid = late >= 0 && late <= jitter_band(period) && !pacer->display_paces;
    pacer->due = (on_grid ? pacer->due : controller->began) + period;
    pacer->slept = khora_now(clock) < pacer->due;
    if (pacer->slept) {
        khora_sleep_until(clock, pacer->due);
    }
}

static int64_t magnitude(int64_t value) {
    return value < 0 ? -value : value;
}

KHORA_EVERY_FRAME int64_t khora_controller_smooth_delta(khora_controller* controller, int64_t measured) {
    khora_pacer* pacer = &controller->pacer;
    int64_t period = pacer->period;
    int64_t band = jitter_band(period);
    bool near = magnitude(measured - period) <= band;
    pacer->usual += near ? (measured - pacer->usual) / 32 : 0;
    bool paced = pacer->slept || pacer->vsync || magnitude(pacer->usual - period) < period / 50;
    pacer->slept = false;
    pacer->debt += measured;
    // Whatever is held back is paid out slowly, so game time never drifts from the clock.
    int64_t delta = near && paced ? period + (pacer->debt - period) / 32 : pacer->debt;
    if (magnitude(pacer->debt - delta) > 2 * band) {
        delta = pacer->debt;
    }
    delta = delta > 0 ? delta : 0;
    pacer->debt -= delta;
    return delta;
}
