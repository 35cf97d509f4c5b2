#include "sim/output/fit/fit_plot.h"

#include <math.h>

#include "sim/output/fit/fit_text.h"
#include "sim/output/formats/plain_text.h"

enum {
    WIDTH = 1100,
    HEIGHT = 620,
    MOST_TIME_MARKS = 12,
    MOST_NAMED_DIVERGENCES = 2,
};

static void add_label(GString *text, const char *label, double y, const char *style)
{
    gnuplot_label(text, label, LABEL_INDENT, y / HEIGHT, style);
}

static void add_value_axis(GString *text, Scale scale, double most)
{
    Axis axis = most > 0 ? plot_axis(scale, most, most) : plot_axis(scale, NAN, NAN);
    axis.high *= 1.03; /* a margin for the width of a line at the top */
    gnuplot_value_axis(text, &axis);
}

/* The shading lasts through both panels. Returns the times of the longest, for the caller to free. */
static char *add_divergences(GString *text, const Fit *fit)
{
    const GArray *all = fit->backtest.divergences;
    GString *caption = g_string_new(NULL);
    for (guint i = 0; i < all->len; i++) {
        const Divergence *divergence = &g_array_index(all, Divergence, i);
        g_string_append_printf(
            text,
            "set object rectangle from first %.10g, graph 0 to first %.10g, graph 1 behind "
            "fc rgb '#fdeaea' fs solid noborder\n",
            divergence->start_s, divergence->end_s);
        if (fit_divergence_is_long(fit, i, MOST_NAMED_DIVERGENCES)) {
            g_autofree char *times = fit_divergence_times(fit, divergence);
            g_string_append_printf(caption, "%s%s",
                                   caption->len > 0 ? "; " : "The cluster diverges (shaded): ", times);
        }
    }
    if (all->len > MOST_NAMED_DIVERGENCES) {
        g_string_append_printf(caption, "; and %u more", all->len - MOST_NAMED_DIVERGENCES);
    }
    return g_string_free(caption, FALSE);
}

/* Each value is written at both ends of its step, so that lines and areas alike are drawn as stairs. */
static void add_replicas(GString *text, const Fit *fit, double step_s)
{
    const GArray *points = fit->backtest.points;
    double most = 1;
    g_string_append(text, "$replicas << EOD\n");
    for (guint i = 0; i < points->len; i++) {
        const BacktestPoint *point = &g_array_index(points, BacktestPoint, i);
        const double ends_s[] = {point->t_s, i + 1 < points->len ? point[1].t_s : point->t_s + step_s};
        for (size_t end = 0; end < G_N_ELEMENTS(ends_s); end++) {
            g_string_append_printf(text, "%.9g %.6g %.6g %.6g %.6g\n", ends_s[end], point->measured,
                                   point->simulated, point->lowest, point->highest);
        }
        most = fmax(most, fmax(point->measured, point->highest));
    }
    g_string_append(text, "EOD\n");
    add_label(text, "Replicas", 96, LABEL_BOLD(13));
    add_value_axis(text, SCALE_COUNT, most);
    gnuplot_time_axis(text, 0, fit->duration_s, MOST_TIME_MARKS, false);
    g_string_append(
        text, "set tmargin at screen 0.82\nset bmargin at screen 0.36\n"
              "set key at screen 0.97, screen 0.87 right top horizontal maxrows 1 Left reverse samplen 2\n"
              "plot $replicas using 1:4:5 with filledcurves fs transparent solid 0.2 noborder "
              "lc rgb '" ACCENT_COLOUR "' title 'range of the seeds', "
              "$replicas using 1:2 with lines lw 3 lc rgb '" TEXT_COLOUR "' title 'measured', "
              "$replicas using 1:3 with lines lw 1.6 lc rgb '" ACCENT_COLOUR "' title 'simulated (mean)'\n");
}

static void add_load(GString *text, const Fit *fit, const Observed *observed)
{
    double most = 0;
    g_string_append(text, "unset label\nunset key\n$load << EOD\n");
    for (size_t row = 0; row < observed->count; row++) {
        const double rps = observed->series[OBSERVED_RPS][row];
        g_string_append_printf(text, "%.9g %.6g\n%.9g %.6g\n", (double)row * observed->step_s, rps,
                               (double)(row + 1) * observed->step_s, rps);
        most = fmax(most, rps);
    }
    g_string_append(text, "EOD\n");
    add_label(text, "Measured load (requests/s)", 428, LABEL_BOLD(13));
    add_value_axis(text, SCALE_NUMBER, most);
    gnuplot_time_axis(text, 0, fit->duration_s, MOST_TIME_MARKS, true);
    g_string_append(text, "set tmargin at screen 0.28\nset bmargin at screen 0.07\n"
                          "plot $load using 1:2 with lines lw 1.6 lc rgb '" LINE_COLOUR "'\n");
}

char *fit_plot_script(const Fit *fit, const Observed *observed, PlotFormat format)
{
    GString *text = g_string_new(NULL);
    g_autofree char *name = plain_text_within(fit->workload, 70);
    g_autofree char *title =
        g_strdup_printf("Backtest of %s: a %s fit", name, fit_quality_name(fit->quality));
    g_autofree char *errors = fit_backtest_text(&fit->backtest);
    gnuplot_begin(text, format, WIDTH, HEIGHT);
    g_string_append(text, "set multiplot\nset lmargin at screen 0.07\nset rmargin at screen 0.97\n");
    add_label(text, title, 29, LABEL_TITLE);
    add_label(text, errors, 54, LABEL_FAINT);
    g_autofree char *diverges = add_divergences(text, fit);
    add_label(text, diverges, 72, "tc rgb '" BAD_COLOUR "'");
    add_replicas(text, fit, observed->step_s);
    add_load(text, fit, observed);
    g_string_append(text, "unset multiplot\n");
    return g_string_free(text, FALSE);
}
