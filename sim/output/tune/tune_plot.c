#include "sim/output/tune/tune_plot.h"

#include "sim/output/common/names.h"
#include "sim/output/common/verdict.h"
#include "sim/output/tune/tune_text.h"
#include "sim/study/tune/tune_goal.h"

enum {
    WIDTH = 1000,
    HEIGHT = 620,
    CEILING_TIMES = 4, /* a few overloaded candidates must not flatten the rest */
};

static double mean_of(const Candidate *candidate, StatKind kind)
{
    return candidate_spread(candidate, kind).mean;
}

/* The chosen settings as the search saw them, or NULL. */
static const Candidate *chosen_in_search(const Tuning *tuning)
{
    const Value *settings = tuning->partial ? NULL : tuning_chosen(tuning)->settings;
    for (guint i = 1; value_count(settings) > 0 && i < tuning->candidates->len; i++) {
        const Candidate *candidate = tuning->candidates->pdata[i];
        if (candidate->settings && value_equal(candidate->settings, settings)) {
            return candidate;
        }
    }
    return NULL;
}

typedef struct {
    GString *text, *plot;
    StatKind upright; /* p95; or scale events, where nothing was served */
    double unit, ceiling;
    int layers;
} Drawing;

/* `style` ends with the title, which is never users' text. */
static void add_layer(Drawing *drawing, const Candidate *const *candidates, size_t count, const char *style)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const double height = candidates[i] ? mean_of(candidates[i], drawing->upright) : NAN;
        if (height <= drawing->ceiling) {
            g_string_append_printf(rows, "%.8g %.8g\n", mean_of(candidates[i], STAT_COST),
                                   height / drawing->unit);
        }
    }
    if (rows->len > 0) {
        g_string_append_printf(drawing->text, "$d%d << EOD\n%sEOD\n", drawing->layers, rows->str);
        g_string_append_printf(drawing->plot, "%s $d%d with %s", drawing->layers > 0 ? "," : "plot",
                               drawing->layers, style);
        drawing->layers++;
    }
}

static void add_by_goal(Drawing *drawing, const Tuning *tuning, bool meets, const char *style)
{
    g_autoptr(GPtrArray) some = g_ptr_array_new();
    for (guint i = 0; i < tuning->candidates->len; i++) {
        Candidate *candidate = tuning->candidates->pdata[i];
        if (candidate_meets(candidate) == meets) {
            g_ptr_array_add(some, candidate);
        }
    }
    add_layer(drawing, (const Candidate *const *)some->pdata, some->len, style);
}

static void add_frame(const Drawing *drawing, const Tuning *tuning)
{
    size_t left_out = 0;
    for (guint i = 0; i < tuning->candidates->len; i++) {
        const Candidate *candidate = tuning->candidates->pdata[i];
        left_out += !candidate->stopped && !(mean_of(candidate, drawing->upright) <= drawing->ceiling);
    }
    const bool latency = drawing->upright == STAT_P95;
    g_autoptr(GString) subtitle = g_string_new(NULL);
    g_string_printf(subtitle, "%s%u tried; means of %zu seed%s on the %s engine",
                    tuning->partial ? "PARTIAL: interrupted with " : "", tuning->candidates->len,
                    tuning->search_seeds, plural(tuning->search_seeds), engine_name(tuning->engine));
    if (tuning->stopped > 0) {
        g_string_append_printf(subtitle, "; %zu stopped early", tuning->stopped);
    }
    if (left_out > 0) {
        g_string_append_printf(subtitle, "; %zu off the chart", left_out);
    }
    if (tune_today(tuning)->spec->expect.window_ms > 0) {
        g_string_append_printf(subtitle, "; the goal must hold in every %s",
                               format_time((double)tune_today(tuning)->spec->expect.window_ms / 1000).text);
    }
    gnuplot_label(drawing->text, latency ? "Cost against latency" : "Cost against scale events", LABEL_INDENT,
                  29.0 / HEIGHT, LABEL_TITLE);
    gnuplot_label(drawing->text, subtitle->str, LABEL_INDENT, 54.0 / HEIGHT, LABEL_FAINT);
    g_string_append_printf(
        drawing->text,
        "set tmargin at screen 0.82\nset lmargin at screen 0.09\nset rmargin at screen 0.96\n"
        "set key at screen 0.02, screen 0.885 left top horizontal maxrows 1 Left reverse "
        "samplen 2 width -1\n"
        "set yrange [0:*]\nset offsets graph 0.02, graph 0.02, graph 0.04, 0\nset bmargin at screen 0.11\n"
        "set format x '$%%g'\nset xlabel 'cost of the run'\nset ylabel '%s'\n",
        !latency             ? "scale events"
        : drawing->unit == 1 ? "p95 of the run (s)"
                             : "p95 of the run (ms)");
}

/* NAN where the p95 that is drawn is of several workloads, since no bound is on that. */
static double p95_limit_s(const Spec *spec)
{
    const WorkloadSpec *shown = goal_shown_workload(spec);
    if (shown) {
        return spec_limit_for(spec, shown, STAT_P95);
    }
    return spec->workload_count == 1 && spec->expect.has[STAT_P95] ? spec->expect.limit[STAT_P95] : NAN;
}

char *tune_plot_script(const Tuning *tuning, PlotFormat format)
{
    const Candidate *today = tune_today(tuning);
    const Candidate *chosen = chosen_in_search(tuning);
    const double limit_s = p95_limit_s(today->spec);
    const double slower_s = fmax(mean_of(today, STAT_P95), chosen ? mean_of(chosen, STAT_P95) : NAN);
    const bool latency = !isnan(slower_s);
    g_autoptr(GString) plot = g_string_new(NULL);
    Drawing drawing = {.text = g_string_new(NULL),
                       .plot = plot,
                       .upright = STAT_SCALE_EVENTS,
                       .unit = 1,
                       .ceiling = INFINITY};
    if (latency) {
        drawing.upright = STAT_P95;
        drawing.ceiling = CEILING_TIMES * fmax(slower_s, limit_s);
        drawing.unit = drawing.ceiling < 5 ? 1e-3 : 1;
    }
    gnuplot_begin(drawing.text, format, WIDTH, HEIGHT);
    add_frame(&drawing, tuning);
    add_by_goal(&drawing, tuning, false,
                "points pt 2 ps 0.6 lc rgb '" MUTED_COLOUR "' title 'misses the goal'");
    add_by_goal(&drawing, tuning, true, "points pt 7 ps 0.6 lc rgb '" GOOD_COLOUR "' title 'meets the goal'");
    if (latency) {
        add_layer(&drawing, (const Candidate *const *)tuning->front->pdata, tuning->front->len,
                  "steps lw 1.6 lc rgb '" LINE_COLOUR "' title 'Pareto front'");
    }
    add_layer(&drawing, &today, 1, "points pt 4 ps 1.8 lw 2 lc rgb '" TEXT_COLOUR "' title 'today'");
    add_layer(&drawing, &chosen, 1,
              tuning->best ? "points pt 6 ps 2 lw 2.4 lc rgb '" ACCENT_COLOUR "' title 'tuned'"
                           : "points pt 6 ps 2 lw 2.4 lc rgb '" ACCENT_COLOUR "' title 'nearest miss'");
    if (latency && !isnan(limit_s)) {
        g_string_append_printf(
            plot, ", %.8g with lines lw 1.6 dt (5,4) lc rgb '" BAD_COLOUR "' title 'expectation'",
            limit_s / drawing.unit);
    }
    g_string_append_printf(drawing.text, "%s\n", plot->str);
    return g_string_free(drawing.text, FALSE);
}
