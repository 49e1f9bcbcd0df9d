// Missed frames against quality, as SVG.
#pragma once

#include "frontier.h"

#include <stdio.h>

constexpr int PANEL_WIDTH = 300;
constexpr int PANEL_HEIGHT = 220;
constexpr int CHART_LEFT = 56;
constexpr int CHART_TOP = 76;

typedef struct panel {
    const char* name;
    score ours; // With the default settings.
    curve curves[CURVES];
} panel;

extern const char* const curve_colours[CURVES];

// Starts a chart, with the names of the first `curves` under its caption. Null on failure.
FILE* open_chart(const char* path, int width, int height, const char* caption, int curves);
bool close_chart(FILE* file);

void draw_panel(FILE* file, const panel* shown, int x, int y);

// A whole chart of panels.
bool draw_chart(const char* path, const panel* panels, int count);
