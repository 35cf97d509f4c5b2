#include "sim/output/formats/gnuplot_script.h"

#include <math.h>

#include "sim/output/formats/plain_text.h"
#include "sim/output/formats/time_axis.h"

#define PNG_SCALE 1.5
#define POINTS_PER_PIXEL 0.75

void gnuplot_begin(GString *script, PlotFormat format, int width, double height)
{
    g_string_assign(script, "set encoding utf8\n");
    if (format == PLOT_SVG) {
        g_string_append_printf(script, "set terminal svg size %d,%.0f dynamic name 'hpasim'", width, height);
    } else {
        g_string_append_printf(
            script, "set terminal pngcairo size %.0f,%.0f fontscale %g linewidth %g dashlength %g",
            width * PNG_SCALE, height * PNG_SCALE, PNG_SCALE * POINTS_PER_PIXEL, PNG_SCALE, PNG_SCALE);
    }
    g_string_append(script, " noenhanced font 'Arial,13' background '#ffffff'\n"
                            "unset key\n"
                            "set border 1 lc rgb '" MUTED_COLOUR "'\n"
                            "set tics nomirror out scale 0 " LABEL_FAINT "\n"
                            "set grid xtics ytics lt 1 lw 0.8 lc rgb '#e4e7eb'\n");
}

/* gnuplot runs what stands between backticks, expands @ and reads escapes, all before it decodes octal. So
 * only letters are written as they are: not digits, as it takes a fourth into an escape that starts with 0.
 */
void gnuplot_append_quoted(GString *script, const char *text)
{
    g_autofree char *plain = plain_text(text);
    g_autoptr(GString) safe = g_string_new(plain);
    /* gnuplot would copy these two into the SVG as they are, where they are markup. */
    g_string_replace(safe, "]]>", "]] >", 0);
    g_string_replace(safe, "&#", "& #", 0);
    g_string_append_c(script, '"');
    for (const char *at = safe->str; *at; at++) {
        g_string_append_printf(script, g_ascii_isalpha(*at) || *at == ' ' ? "%c" : "\\%03o",
                               (unsigned char)*at);
    }
    g_string_append_c(script, '"');
}

void gnuplot_label(GString *script, const char *text, double x, double y, const char *style)
{
    g_string_append(script, "set label ");
    gnuplot_append_quoted(script, text);
    g_string_append_printf(script, " at screen %.5f, screen %.5f %s\n", x, 1 - y, style);
}

/* gnuplot takes a mark's label for a printf format. */
void gnuplot_mark(GString *script, bool first, const char *label, double at)
{
    g_autoptr(GString) format = g_string_new(label);
    g_string_replace(format, "%", "%%", 0);
    g_string_append(script, first ? "" : ", ");
    gnuplot_append_quoted(script, format->str);
    g_string_append_printf(script, " %.15g", at);
}

void gnuplot_value_axis(GString *script, const Axis *axis)
{
    g_string_append_printf(script, "unset logscale y\nset yrange [%.10g:%.10g]\n%sset ytics (", axis->low,
                           axis->high, axis->logarithmic ? "set logscale y\n" : "");
    for (size_t i = 0; i < axis->mark_count; i++) {
        gnuplot_mark(script, i == 0, axis->labels[i].text, axis->marks[i]);
    }
    g_string_append(script, ")\n");
}

void gnuplot_time_axis(GString *script, double from_s, double to_s, int marks_most, bool labelled)
{
    g_string_append_printf(script, "set xrange [%.10g:%.10g]\nset xtics (", from_s, to_s);
    const double step_s = time_axis_step_s(to_s - from_s, marks_most);
    const int first = (int)ceil(from_s / step_s);
    for (int mark = first; mark * step_s <= to_s; mark++) {
        gnuplot_mark(script, mark == first, labelled ? format_time(mark * step_s).text : " ", mark * step_s);
    }
    g_string_append(script, ")\n");
}
