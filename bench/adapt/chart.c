#include "chart.h"

#include <math.h>

constexpr int COLUMNS = 3;
constexpr int GAP = 62;
constexpr double QUALITY_BELOW = 0.08; // The range shown, around ours.
constexpr double QUALITY_ABOVE = 0.04;
constexpr int DECADES = 3;
constexpr int FEW_POINTS = 4; // Up to so many, each is marked.

const char* const curve_colours[CURVES] = {"#d1335b", "#2a7fb8", "#3a9d5d", "#e08a1e", "#8559b5", "#8a8a8a", "#111"};

static double x_of(const panel* shown, double quality) {
    return PANEL_WIDTH * (quality - shown->ours.quality + QUALITY_BELOW) / (QUALITY_BELOW + QUALITY_ABOVE);
}

static double y_of(double missed) {
    return PANEL_HEIGHT * (1 - log10(1 + missed / COST_FLOOR) / DECADES);
}

static void draw_axes(FILE* file, const panel* shown) {
    static const double marks[] = {0, 0.1, 0.3, 1, 3, 10, 30};
    fprintf(file, "<text y='-8' font-weight='bold' font-size='14'>%s</text>\n", shown->name);
    for (int i = 0; i < KHORA_COUNT(marks); i++) {
        fprintf(file, "<path d='M0 %.1fH%d' stroke='#e4e4e4'/><text x='-5' y='%.1f' text-anchor='end'>%g%%</text>\n",
                y_of(marks[i]), PANEL_WIDTH, y_of(marks[i]) + 4, marks[i]);
    }
    for (int percent = 0; percent <= 100; percent += 2) {
        double x = x_of(shown, percent / 100.0);
        if (x >= 0 && x <= PANEL_WIDTH) {
            fprintf(file, "<text x='%.1f' y='%d' text-anchor='middle'>%.2f</text>\n", x, PANEL_HEIGHT + 16,
                    percent / 100.0);
        }
    }
}

static void mark(FILE* file, const panel* shown, score result, const char* colour) {
    fprintf(file, "<circle cx='%.1f' cy='%.1f' r='4.5' fill='%s'/>\n", x_of(shown, result.quality), y_of(result.missed),
            colour);
}

void draw_panel(FILE* file, const panel* shown, int x, int y) {
    fprintf(file, "<g transform='translate(%d %d)'>\n", x, y);
    draw_axes(file, shown);
    fprintf(file, "<svg width='%d' height='%d'>\n", PANEL_WIDTH, PANEL_HEIGHT + 5);
    for (int c = CURVES - 1; c >= 0; c--) {
        const curve* line = &shown->curves[c];
        fprintf(file, "<polyline fill='none' stroke='%s' stroke-width='%g' points='", curve_colours[c],
                c == OURS ? 3 : 1.5);
        for (int i = 0; i < line->count; i++) {
            score result = line->points[i].result;
            fprintf(file, "%.1f,%.1f ", x_of(shown, result.quality), y_of(result.missed));
        }
        fputs("'/>\n", file);
        for (int i = 0; i < line->count && line->count <= FEW_POINTS && c != OURS; i++) {
            mark(file, shown, line->points[i].result, curve_colours[c]);
        }
    }
    mark(file, shown, shown->ours, curve_colours[OURS]);
    fputs("</svg></g>\n", file);
}

FILE* open_chart(const char* path, int width, int height, const char* caption, int curves) {
    FILE* file = fopen(path, "w");
    if (file == nullptr) {
        return nullptr;
    }
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='11'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n"
            "<text x='%d' y='20' font-size='13'>%s</text>\n",
            width, height, CHART_LEFT, caption);
    for (int c = 0; c < curves; c++) {
        fprintf(file, "<text x='%d' y='42' font-size='13' font-weight='bold' fill='%s'>%s</text>\n",
                CHART_LEFT + 150 * c, curve_colours[c], contenders[c].name);
    }
    return file;
}

bool close_chart(FILE* file) {
    fputs("</svg>\n", file);
    return fclose(file) == 0;
}

bool draw_chart(const char* path, const panel* panels, int count) {
    int width = CHART_LEFT + COLUMNS * (PANEL_WIDTH + GAP) - GAP / 2;
    int height = CHART_TOP + (count + COLUMNS - 1) / COLUMNS * (PANEL_HEIGHT + GAP) - GAP / 2;
    FILE* file = open_chart(path, width, height,
                            "Frames missed against mean quality; lower right is better. The rivals are "
                            "re-implementations, at their best tunings.",
                            CURVES);
    for (int i = 0; i < count && file != nullptr; i++) {
        draw_panel(file, &panels[i], CHART_LEFT + i % COLUMNS * (PANEL_WIDTH + GAP),
                   CHART_TOP + i / COLUMNS * (PANEL_HEIGHT + GAP));
    }
    return file != nullptr && close_chart(file);
}
