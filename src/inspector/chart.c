// The last seconds: frame times against the target, and quality.
#include "inspector/inspector_state.h"

typedef struct chart_series {
    float ms[SAMPLE_COUNT]; // The oldest first.
    float cpu_ms[SAMPLE_COUNT];
    float gpu_ms[SAMPLE_COUNT];
    float quality[SAMPLE_COUNT];
    history_sample recent; // Means over the last half second, with the frames of the whole chart.
    float fps;
    float top; // The time at the top of the chart.
} chart_series;

static int count_above(const chart_series* series, float ms) {
    int count = 0;
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        count += series->ms[i] > ms;
    }
    return count;
}

// Spikes run off the top, and do not flatten the rest. It doubles while frames are slow for longer.
static float find_top(const chart_series* series, float period_ms) {
    float top = 1.3f * period_ms;
    top *= series->recent.ms > top ? 2 : 1;
    while (top < 64 * period_ms && count_above(series, top) > SAMPLE_COUNT / 4) {
        top *= 2;
    }
    return top;
}

static void read_series(const frame_history* history, const khora_gorna_state* gorna, chart_series* series) {
    history_sample recent = {};
    float samples = 0;
    float frames = 0;
    for (int age = 0; age < SAMPLE_COUNT; age++) {
        const history_sample* sample = khora_history_sample(history, age);
        bool exists = sample->target_ms > 0;
        int i = SAMPLE_COUNT - 1 - age;
        series->ms[i] = exists ? sample->ms : NAN;
        series->cpu_ms[i] = exists ? sample->cpu_ms : NAN;
        series->gpu_ms[i] = sample->gpu_ms > 0 ? sample->gpu_ms : NAN;
        series->quality[i] = exists ? sample->quality : NAN;
        recent.frames += sample->frames;
        recent.late_frames += sample->late_frames;
        if (exists && age < SAMPLES_A_SECOND / 2) {
            recent.ms += sample->ms;
            recent.cpu_ms += sample->cpu_ms;
            recent.gpu_ms += sample->gpu_ms;
            recent.interval_ms += sample->interval_ms;
            frames += (float)sample->frames;
            samples++;
        }
    }
    recent.ms /= khora_max(samples, 1);
    recent.cpu_ms /= khora_max(samples, 1);
    recent.gpu_ms /= khora_max(samples, 1);
    series->recent = recent;
    series->fps = recent.interval_ms > 0 ? 1000 * frames / recent.interval_ms : 0;
    series->top = find_top(series, gorna->period_ms);
}

static void draw_figure(khora_ui* ui, const char* name, float value, int decimals, const char* unit, khora_rgba color) {
    khora_rect rect = khora_ui_next(ui, 34);
    khora_text_style caption = small_text(COLOR_FAINT, KHORA_TOP_LEFT);
    khora_ui_text(ui, rect, &caption, "%s", name);
    khora_text_style figure = {.size = 17, .color = color, .anchor = KHORA_BOTTOM_LEFT, .bold = true};
    khora_cut_left(&rect, khora_ui_text(ui, rect, &figure, "%.*f", decimals, value).width + 3);
    rect.height -= 2;
    caption.anchor = KHORA_BOTTOM_LEFT;
    khora_ui_text(ui, rect, &caption, "%s", unit);
}

static void draw_figures(khora_ui* ui, const chart_series* series, const khora_gorna_state* gorna) {
    const history_sample* recent = &series->recent;
    khora_ui_columns(ui, 4, nullptr);
    bool is_late = recent->ms > gorna->target_ms;
    draw_figure(ui, "Rate", series->fps, series->fps < 9.95f, "fps", is_late ? COLOR_BAD : 0);
    draw_figure(ui, "CPU", recent->cpu_ms, khora_decimals(recent->cpu_ms), "ms", COLOR_CPU);
    draw_figure(ui, "GPU", recent->gpu_ms, khora_decimals(recent->gpu_ms), "ms", COLOR_GPU);
    draw_figure(ui, "Quality", 100 * gorna->quality, 0, "%", COLOR_GOOD);
}

static void draw_level(khora_ui* ui, khora_rect area, float share, khora_rgba color) {
    float y = area.y + area.height * (1 - khora_min(share, 1));
    for (int dash = 0; (float)dash * 8 + 4 < area.width; dash++) {
        khora_ui_fill(ui, (khora_rect){area.x + (float)dash * 8 + 2, y, 4, 1}, 0, color);
    }
}

static void draw_marks(khora_inspector* inspector, khora_rect times, khora_rect quality) {
    float step = times.width / (SAMPLE_COUNT - 1);
    for (int age = 0; age < SAMPLE_COUNT; age++) {
        const history_sample* sample = khora_history_sample(&inspector->history, age);
        float x =
            khora_clamp(times.x + times.width - step * ((float)age + 0.5f), times.x, times.x + times.width - step);
        if (sample->ms > sample->target_ms) {
            khora_ui_fill(inspector->ui, (khora_rect){x, times.y, step, 4}, 0, COLOR_BAD);
        }
        if (sample->switched) {
            khora_ui_fill(inspector->ui, (khora_rect){x, quality.y - 5, step, 4}, 0, COLOR_WARNING);
        }
    }
}

static void draw_times(khora_ui* ui, khora_rect area, const chart_series* series, const khora_gorna_state* gorna) {
    khora_ui_fill(ui, area, 3, COLOR_WELL);
    khora_plot plot = {series->ms, SAMPLE_COUNT, .high = series->top, .color = 0xFFFFFF00, .fill = 0x9FB4E028};
    khora_ui_plot(ui, area, &plot);
    if (gorna->budget_ms < 0.99f * gorna->target_ms) {
        draw_level(ui, area, gorna->budget_ms / series->top, COLOR_WARNING);
    }
    draw_level(ui, area, gorna->target_ms / series->top, 0xFFFFFFA0);
    khora_ui_plot(ui, area, &(khora_plot){series->gpu_ms, SAMPLE_COUNT, .high = series->top, .color = COLOR_GPU});
    khora_ui_plot(ui, area, &(khora_plot){series->cpu_ms, SAMPLE_COUNT, .high = series->top, .color = COLOR_CPU});
}

void khora_draw_chart(khora_inspector* inspector, bool is_compact) {
    khora_ui* ui = inspector->ui;
    khora_gorna_state gorna = khora_read_gorna(inspector->runtime);
    chart_series series;
    read_series(&inspector->history, &gorna, &series);
    draw_figures(ui, &series, &gorna);

    khora_rect times = khora_ui_next(ui, is_compact ? 52 : 104);
    khora_rect quality = khora_ui_next(ui, is_compact ? 12 : 28);
    draw_times(ui, times, &series, &gorna);
    khora_ui_fill(ui, quality, 3, COLOR_WELL);
    khora_ui_plot(ui, quality,
                  &(khora_plot){series.quality, SAMPLE_COUNT, 0, 1, COLOR_GOOD, khora_rgba_fade(COLOR_GOOD, 0.2f)});
    draw_marks(inspector, times, quality);

    khora_rect legend = khora_ui_next(ui, 12);
    khora_text_style late = small_text(series.recent.late_frames > 0 ? COLOR_BAD : COLOR_FAINT, KHORA_RIGHT);
    khora_rect taken =
        khora_ui_text(ui, legend, &late, "%d late in %d s", series.recent.late_frames, SAMPLE_COUNT / SAMPLES_A_SECOND);
    khora_cut_right(&legend, taken.width + 6);
    khora_text_style style = small_text(COLOR_FAINT, KHORA_LEFT);
    khora_cut_left(&legend, khora_ui_text(ui, legend, &style, "╌ target %.1f ms", gorna.target_ms).width + 10);
    if (gorna.budget_ms < 0.99f * gorna.target_ms) {
        style.color = COLOR_WARNING;
        khora_ui_text(ui, legend, &style, "╌ budget %.1f ms", gorna.budget_ms);
    }
}
