/* The parts from which every gnuplot script is made, so that all pictures look alike. Any text given here can
 * only ever be text. Sizes are in pixels of the SVG; the PNG is the same picture, larger. */
#pragma once

#include <glib.h>

#include "sim/output/formats/plot_axis.h"

#define TEXT_COLOUR "#1f2933"
#define FAINT_COLOUR "#616e7c"
#define MUTED_COLOUR "#9aa5b1"
#define LINE_COLOUR "#1f6fb2"
#define ACCENT_COLOUR "#d9730d"
#define GOOD_COLOUR "#2f9e6b"
#define BAD_COLOUR "#c62828"

/* Styles of labels. */
#define LABEL_BOLD(points) "font 'Arial Bold," #points "' tc rgb '" TEXT_COLOUR "'"
#define LABEL_TITLE LABEL_BOLD(17)
#define LABEL_FAINT "tc rgb '" FAINT_COLOUR "'"
#define LABEL_INDENT 0.024 /* of headings, as a share of the width */

typedef enum {
    PLOT_SVG,
    PLOT_PNG,
} PlotFormat;

/* Sets `script` to the start of any script: the terminal and the look. */
void gnuplot_begin(GString *script, PlotFormat format, int width, double height);

/* Appends a string. */
void gnuplot_append_quoted(GString *script, const char *text);

/* `x` and `y` are shares of the picture, from its top left corner. */
void gnuplot_label(GString *script, const char *text, double x, double y, const char *style);

/* One entry in the brackets of `set xtics (...)`. */
void gnuplot_mark(GString *script, bool first, const char *label, double at);

/* Each sets the range and the marks. */
void gnuplot_value_axis(GString *script, const Axis *axis);
void gnuplot_time_axis(GString *script, double from_s, double to_s, int marks_most, bool labelled);
