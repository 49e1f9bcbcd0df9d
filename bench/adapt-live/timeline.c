#include "timeline.h"

#include "demo/demo.h"

#include <math.h>

constexpr int WIDTH = 660;
constexpr int TIME_HEIGHT = 120;
constexpr int QUALITY_HEIGHT = 110;
constexpr int GAP = 34;

constexpr double LONGEST = 1.6; // Budgets. A longer frame is drawn at the top.
constexpr double LOWEST_QUALITY = 0.5;

static double x_of(const script* play, int frame) {
    return WIDTH * (frame + 0.5) / play->frames;
}

static double y_of_time(const script* play, double ms) {
    return TIME_HEIGHT * (1 - fmin(ms / play->budget_ms / LONGEST, 1));
}

static double y_of_quality(double quality) {
    return QUALITY_HEIGHT * fmin((1 - quality) / (1 - LOWEST_QUALITY), 1);
}

static void draw_rule(FILE* file, double y, const char* style, double label, const char* unit) {
    fprintf(file, "<path d='M0 %.1fH%d' %s/><text x='-5' y='%.1f' text-anchor='end'>%.3g%s</text>\n", y, WIDTH, style,
            y + 4, label, unit);
}

static void draw_cuts(FILE* file, const script* play, int height) {
    for (int frame = 0; frame < play->frames - 1; frame++) {
        if (play->moments[frame].cut) {
            fprintf(file, "<path d='M%.1f 0V%d' stroke='#e4e4e4'/>\n", x_of(play, frame), height);
        }
    }
}

static void draw_times(FILE* file, const script* play, const lap* shown, int who, int y) {
    const char* colour = curve_colours[who];
    fprintf(file, "<g transform='translate(%d %d)'>\n", CHART_LEFT, y);
    fprintf(file, "<text y='-8' font-weight='bold' font-size='14' fill='%s'>%s: %.0f of %d frames late</text>\n",
            colour, contenders[who].name, shown->result.missed * play->frames / 100, play->frames);
    draw_cuts(file, play, TIME_HEIGHT);
    draw_rule(file, TIME_HEIGHT, "stroke='#e4e4e4'", 0, "");
    draw_rule(file, y_of_time(play, play->budget_ms), "stroke='#111' stroke-dasharray='4 3'", play->budget_ms, " ms");
    fprintf(file, "<polyline fill='none' stroke='%s' stroke-width='0.8' stroke-linejoin='round' points='", colour);
    for (int frame = 0; frame < play->frames; frame++) {
        fprintf(file, "%.1f,%.0f ", x_of(play, frame), y_of_time(play, shown->frames[frame].ms));
    }
    fputs("'/>\n", file);
    for (int frame = 0; frame < play->frames; frame++) {
        if (shown->frames[frame].ms > play->budget_ms) {
            fprintf(file, "<circle cx='%.1f' cy='%.1f' r='2'/>\n", x_of(play, frame),
                    y_of_time(play, shown->frames[frame].ms));
        }
    }
    fputs("</g>\n", file);
}

static void draw_quality(FILE* file, const script* play, const lap* shown, int who) {
    fprintf(file, "<path fill='none' stroke='%s' stroke-width='1.2' d='M0 %.1f", curve_colours[who],
            y_of_quality(shown->frames[0].quality));
    for (int frame = 1; frame < play->frames; frame++) {
        if (shown->frames[frame].quality != shown->frames[frame - 1].quality) {
            fprintf(file, "H%.1fV%.1f", x_of(play, frame), y_of_quality(shown->frames[frame].quality));
        }
    }
    fprintf(file, "H%d'/>\n", WIDTH);
}

static void draw_qualities(FILE* file, const script* play, const lap* ours, const lap* theirs, int rival, int y) {
    fprintf(file, "<g transform='translate(%d %d)'>\n", CHART_LEFT, y);
    fprintf(file, "<text y='-8' font-weight='bold' font-size='14'>Quality: %.3f and %.3f on average</text>\n",
            ours->result.quality, theirs->result.quality);
    draw_cuts(file, play, QUALITY_HEIGHT);
    for (int i = 0; i <= 2; i++) {
        double quality = 1 - (1 - LOWEST_QUALITY) * i / 2;
        draw_rule(file, y_of_quality(quality), "stroke='#e4e4e4'", quality, "");
    }
    draw_quality(file, play, theirs, rival);
    draw_quality(file, play, ours, OURS);
    for (int second = 0; second <= KHORA_DEMO_SECONDS; second += 10) {
        fprintf(file, "<text x='%d' y='%d' text-anchor='middle'>%d s</text>\n", WIDTH * second / KHORA_DEMO_SECONDS,
                QUALITY_HEIGHT + 16, second);
    }
    fputs("</g>\n", file);
}

bool draw_timeline(const char* path, const survey* known, const panel* results, const lap* ours, const lap* theirs,
                   int rival) {
    const venue* place = &known->place;
    char caption[256];
    snprintf(caption, sizeof caption,
             "The demo tour at %dx%d and %g frames a second, on a %s GPU. The rivals are re-implementations, tuned on "
             "this tour.",
             place->width, place->height, place->fps, known->play.shares_cores ? "software" : "hardware");
    int quality_top = CHART_TOP + 2 * (TIME_HEIGHT + GAP);
    int panel_left = 2 * CHART_LEFT + WIDTH + 16;
    FILE* file =
        open_chart(path, panel_left + PANEL_WIDTH + GAP, quality_top + QUALITY_HEIGHT + GAP, caption, RIVALS_END);
    if (file == nullptr) {
        return false;
    }
    draw_times(file, &known->play, ours, OURS, CHART_TOP);
    draw_times(file, &known->play, theirs, rival, CHART_TOP + TIME_HEIGHT + GAP);
    draw_qualities(file, &known->play, ours, theirs, rival, quality_top);
    draw_panel(file, results, panel_left, CHART_TOP);
    return close_chart(file);
}
