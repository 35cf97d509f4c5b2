#include "sim/output/fit/fit_plot.h"

#include "sim/output/fit/fit_words.h"
#include "sim/output/formats/gnuplot.h"
#include "sim/output/formats/plain_text.h"
#include "sim/output/formats/plot_axis.h"
#include "sim/output/formats/time_axis.h"

enum {
    WIDTH = 1100,
    HEIGHT = 620,
    MOST_TIME_MARKS = 12,
};

static void add_label(GString *text, const char *label, double y, const char *style)
{
    g_string_append(text, "set label ");
    gnuplot_append_quoted(text, label);
    g_string_append_printf(text, " at screen 0.024, screen %.4f %s\n", 1 - y / HEIGHT, style);
}

static void add_time_axis(GString *text, double duration_s, bool labelled)
{
    const double step_s = time_axis_step_s(duration_s, MOST_TIME_MARKS);
    g_string_append_printf(text, "set xrange [0:%.9g]\nset xtics (", duration_s);
    for (int i = 0; i * step_s <= duration_s; i++) {
        g_string_append_printf(text, "%s'%s' %.9g", i > 0 ? ", " : "",
                               labelled ? words_time(i * step_s).text : "", i * step_s);
    }
    g_string_append(text, ")\n");
}

static void add_value_axis(GString *text, Scale scale, double most)
{
    const Axis axis = most > 0 ? plot_axis(scale, most, most) : plot_axis(scale, NAN, NAN);
    g_string_append_printf(text, "set yrange [%.9g:%.9g]\nset ytics (", axis.low, axis.high * 1.03);
    for (size_t i = 0; i < axis.mark_count; i++) {
        g_string_append_printf(text, "%s'%s' %.9g", i > 0 ? ", " : "", axis.labels[i].text, axis.marks[i]);
    }
    g_string_append(text, ")\n");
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
    add_label(text, "Replicas", 92, "font 'Arial Bold,13' tc rgb '#1f2933'");
    add_value_axis(text, SCALE_COUNT, most);
    add_time_axis(text, fit->duration_s, false);
    g_string_append(
        text, "set tmargin at screen 0.82\nset bmargin at screen 0.36\n"
              "set key at screen 0.97, screen 0.87 right top horizontal maxrows 1 Left reverse samplen 2\n"
              "plot $replicas using 1:4:5 with filledcurves fs transparent solid 0.2 noborder "
              "lc rgb '#d9730d' title 'range of the seeds', "
              "$replicas using 1:2 with lines lw 3 lc rgb '#1f2933' title 'measured', "
              "$replicas using 1:3 with lines lw 1.6 lc rgb '#d9730d' title 'simulated (mean)'\n");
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
    add_label(text, "Measured load (requests/s)", 428, "font 'Arial Bold,13' tc rgb '#1f2933'");
    add_value_axis(text, SCALE_NUMBER, most);
    add_time_axis(text, fit->duration_s, true);
    g_string_append(text, "set tmargin at screen 0.28\nset bmargin at screen 0.07\n"
                          "plot $load using 1:2 with lines lw 1.6 lc rgb '#1f6fb2'\n");
}

char *fit_plot_script(const Fit *fit, const Observed *observed, PlotFormat format)
{
    GString *text = g_string_new(NULL);
    g_autofree char *name = plain_text_within(fit->workload, 70);
    g_autofree char *title =
        g_strdup_printf("Backtest of %s: a %s fit", name, fit_quality_name(fit->quality));
    g_autofree char *errors = fit_backtest_words(&fit->backtest);
    plot_script_begin(text, format, WIDTH, HEIGHT);
    g_string_append(text, "set multiplot\nset lmargin at screen 0.07\nset rmargin at screen 0.97\n");
    add_label(text, title, 29, "font 'Arial Bold,17' tc rgb '#1f2933'");
    add_label(text, errors, 54, "tc rgb '#616e7c'");
    add_replicas(text, fit, observed->step_s);
    add_load(text, fit, observed);
    g_string_append(text, "unset multiplot\n");
    return g_string_free(text, FALSE);
}
