#include "chart.h"

#include <math.h>
#include <stdio.h>

#define COLUMNS 3
#define WIDTH 300
#define HEIGHT 220
#define LEFT 56
#define TOP 76
#define GAP 62

#define QUALITY_BELOW 0.08 // The range shown, around ours.
#define QUALITY_ABOVE 0.04
#define DECADES 3

static const char* const colours[CURVES] = {"#d1335b", "#2a7fb8", "#3a9d5d", "#e08a1e", "#8559b5", "#8a8a8a", "#111"};

static double x_of(const panel* shown, double quality) {
    return WIDTH * (quality - shown->ours.quality + QUALITY_BELOW) / (QUALITY_BELOW + QUALITY_ABOVE);
}

static double y_of(double missed) {
    return HEIGHT * (1 - log10(1 + missed / COST_FLOOR) / DECADES);
}

static void draw_axes(FILE* file, const panel* shown) {
    static const double marks[] = {0, 0.1, 0.3, 1, 3, 10, 30};
    fprintf(file, "<text y='-8' font-weight='bold' font-size='14'>%s</text>\n", shown->name);
    for (int i = 0; i < KHORA_COUNT(marks); i++) {
        fprintf(file, "<path d='M0 %.1fH%d' stroke='#e4e4e4'/><text x='-5' y='%.1f' text-anchor='end'>%g%%</text>\n",
                y_of(marks[i]), WIDTH, y_of(marks[i]) + 4, marks[i]);
    }
    for (int percent = 0; percent <= 100; percent += 2) {
        double x = x_of(shown, percent / 100.0);
        if (x >= 0 && x <= WIDTH) {
            fprintf(file, "<text x='%.1f' y='%d' text-anchor='middle'>%.2f</text>\n", x, HEIGHT + 16, percent / 100.0);
        }
    }
}

static void draw_panel(FILE* file, const panel* shown) {
    draw_axes(file, shown);
    fprintf(file, "<svg width='%d' height='%d'>\n", WIDTH, HEIGHT + 5);
    for (int c = CURVES - 1; c >= 0; c--) {
        const curve* line = &shown->curves[c];
        fprintf(file, "<polyline fill='none' stroke='%s' stroke-width='%g' points='", colours[c], c == OURS ? 3 : 1.5);
        for (int i = 0; i < line->count; i++) {
            fprintf(file, "%.1f,%.1f ", x_of(shown, line->points[i].quality), y_of(line->points[i].missed));
        }
        fputs("'/>\n", file);
        if (c == OURS || c == ORACLE) {
            const score* point = c == OURS ? &shown->ours : &line->points[0];
            fprintf(file, "<circle cx='%.1f' cy='%.1f' r='4.5' fill='%s'/>\n", x_of(shown, point->quality),
                    y_of(point->missed), colours[c]);
        }
    }
    fputs("</svg>\n", file);
}

bool draw_chart(const char* path, const panel* panels, int count) {
    FILE* file = fopen(path, "w");
    if (file == NULL) {
        return false;
    }
    int width = LEFT + COLUMNS * (WIDTH + GAP) - GAP / 2;
    int height = TOP + (count + COLUMNS - 1) / COLUMNS * (HEIGHT + GAP) - GAP / 2;
    fprintf(file,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='11'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n"
            "<text x='%d' y='20' font-size='13'>Frames missed against mean quality; lower right is better. The rivals "
            "are re-implementations, at their best tunings.</text>\n",
            width, height, LEFT);
    for (int c = 0; c < CURVES; c++) {
        fprintf(file, "<text x='%d' y='42' font-size='13' font-weight='bold' fill='%s'>%s</text>\n", LEFT + 150 * c,
                colours[c], panels[0].curves[c].name);
    }
    for (int i = 0; i < count; i++) {
        fprintf(file, "<g transform='translate(%d %d)'>\n", LEFT + i % COLUMNS * (WIDTH + GAP),
                TOP + i / COLUMNS * (HEIGHT + GAP));
        draw_panel(file, &panels[i]);
        fputs("</g>\n", file);
    }
    fputs("</svg>\n", file);
    return fclose(file) == 0;
}
