#include "sim/output/run/chart.h"

#include <string.h>

#include "sim/output/common/verdict.h"
#include "sim/output/formats/plain_text.h"
#include "sim/output/formats/time_axis.h"

enum {
    AXIS_COLUMN = 16,
    CELLS_PER_MARK = 10,
};

typedef struct {
    Screen *screen;
    const Result *result;
    const GArray *timeline;
    int columns;
    ChartHeight height;
} Chart;

typedef struct {
    const char *label;
    size_t field; /* in Snapshot */
    int rows;
    Style style;
    ShortText (*in_words)(double);
    const char *unit;
} Strip;

static ShortText whole(double number)
{
    return format_number(number >= 10 ? round(number) : number);
}

static const Strip LOAD = {"load", offsetof(Snapshot, rps), 3, STYLE_LOAD, whole, "/s"};
static const Strip PODS = {"pods", offsetof(Snapshot, ready), 3, STYLE_PODS, whole, ""};
static const Strip BACKLOG = {"queue", offsetof(Snapshot, backlog), 2, STYLE_LOAD, whole, ""};
static const Strip NODES = {"nodes", offsetof(Snapshot, nodes), 2, STYLE_PODS, whole, ""};
static const Strip LATENCY = {"p95", offsetof(Snapshot, p95_s), 2, STYLE_LATENCY, format_duration, ""};
static const Strip FAILED = {"failed", offsetof(Snapshot, failed_rps), 1, STYLE_BAD, whole, "/s"};

static int column_at(const Chart *chart, double t_s)
{
    return MIN(chart->columns - 1, (int)(t_s * chart->columns / chart->result->duration_s));
}

/* The highest value in each column, and 0 where there is none. For the caller to free. */
static double *column_peaks(const Chart *chart, size_t field)
{
    double *peaks = g_new0(double, (size_t)chart->columns);
    for (size_t i = 0; i < chart->timeline->len; i++) {
        const Snapshot *row = &g_array_index(chart->timeline, Snapshot, i);
        const double value = snapshot_get(row, &(SnapshotColumn){.offset = field});
        const int first = column_at(chart, row->t);
        const int end =
            (int)((row->t + chart->result->sample_s) * chart->columns / chart->result->duration_s);
        for (int column = first; column < CLAMP(end, first + 1, chart->columns); column++) {
            peaks[column] = fmax(peaks[column], value);
        }
    }
    return peaks;
}

static double highest(const Chart *chart, const double *peaks)
{
    double top = 0;
    for (int column = 0; column < chart->columns; column++) {
        top = fmax(top, peaks[column]);
    }
    return top;
}

/* How much of one cell a bar fills. A value that counts at all shows. */
static int eighths(double value, double top, int rows, int row)
{
    const int height = value > top * 1e-4 ? MAX(1, (int)lround(value / top * rows * 8)) : 0;
    return CLAMP(height - row * 8, 0, 8);
}

static void draw_label(const Chart *chart, const Strip *strip, double top)
{
    g_autoptr(GString) scale = g_string_new(strip->in_words(top).text);
    g_string_append(scale, strip->unit);
    screen_put(chart->screen, STYLE_PLAIN, "  %s", strip->label);
    if (chart->screen->column + plain_text_width(scale->str) >= AXIS_COLUMN - 1) {
        g_string_replace(scale, ",", "", 0);
    }
    screen_move_to(chart->screen, AXIS_COLUMN - 1 - plain_text_width(scale->str));
    screen_put(chart->screen, STYLE_FAINT, "%s", scale->str);
}

static void draw_strip(const Chart *chart, const Strip *strip)
{
    static const char *const BLOCKS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    g_autofree double *peaks = column_peaks(chart, strip->field);
    const double top = highest(chart, peaks);
    const int rows = chart->height == CHART_LOW ? (strip->rows + 1) / 2 : strip->rows;
    for (int row = rows - 1; row >= 0; row--) {
        g_autoptr(GString) bars = g_string_new(NULL);
        for (int column = 0; column < chart->columns; column++) {
            g_string_append(bars, BLOCKS[eighths(peaks[column], top, rows, row)]);
        }
        if (row == rows - 1) {
            draw_label(chart, strip, top);
        }
        screen_move_to(chart->screen, AXIS_COLUMN);
        screen_put(chart->screen, STYLE_FAINT, "%s", row == rows - 1 ? "┐" : "│");
        screen_put(chart->screen, strip->style, "%s", bars->str);
        screen_end_line(chart->screen);
    }
}

/* The line is heavy under the worst five minutes. */
static void draw_axis(const Chart *chart, const WorkloadResult *workload, double step_s)
{
    const int worst_from = workload->has_worst ? column_at(chart, workload->worst.start_s) : -1;
    const int worst_to = workload->has_worst ? column_at(chart, workload->worst.end_s - 0.001) : -1;
    screen_move_to(chart->screen, AXIS_COLUMN);
    screen_put(chart->screen, STYLE_FAINT, "└");
    int marks = 0;
    for (int column = 0; column < chart->columns; column++) {
        const bool mark =
            column_at(chart, marks * step_s) == column && marks * step_s <= chart->result->duration_s;
        marks += mark;
        if (column >= worst_from && column <= worst_to) {
            screen_put(chart->screen, STYLE_WARNING, "%s", mark ? "┯" : "━");
        } else {
            screen_put(chart->screen, STYLE_FAINT, "%s", mark ? "┬" : "─");
        }
    }
    screen_end_line(chart->screen);
}

static void draw_times(const Chart *chart, const WorkloadResult *workload, double step_s)
{
    Screen *screen = chart->screen;
    if (workload->has_worst) {
        screen_put(screen, STYLE_WARNING, "  ━");
        screen_put(screen, STYLE_FAINT, " worst");
    }
    for (int mark = 0; mark * step_s <= chart->result->duration_s; mark++) {
        const ShortText time = format_time(mark * step_s);
        const int width = (int)strlen(time.text);
        const int column = MIN(AXIS_COLUMN + 1 + column_at(chart, mark * step_s) - (width - 1) / 2,
                               screen->style.width - width);
        if (column > screen->column) {
            screen_move_to(screen, column);
            screen_put(screen, STYLE_FAINT, "%s", time.text);
        }
    }
    screen_end_line(screen);
}

void chart_draw(Screen *screen, const Result *result, const WorkloadResult *workload, ChartHeight height)
{
    const Chart chart = {screen, result, workload->timeline, screen->style.width - AXIS_COLUMN - 1, height};
    draw_strip(&chart, &LOAD);
    if (workload->is_queue) {
        draw_strip(&chart, &BACKLOG);
    }
    draw_strip(&chart, &PODS);
    if (result->spec->cluster.present) {
        draw_strip(&chart, &NODES);
    }
    if (workload->served > 0) {
        draw_strip(&chart, &LATENCY);
    }
    if (workload->failed > 0) {
        draw_strip(&chart, &FAILED);
    }
    const double step_s = time_axis_step_s(result->duration_s, chart.columns / CELLS_PER_MARK);
    draw_axis(&chart, workload, step_s);
    draw_times(&chart, workload, step_s);
}
