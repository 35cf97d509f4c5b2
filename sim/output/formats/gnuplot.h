/* Starting gnuplot. It reads its script from a pipe and writes the picture to one, so it never sees a path,
 * and it reads no start-up file. The caller must ignore SIGPIPE. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool gnuplot_is_installed(void);

/* What the script writes to standard output; NULL, with an ERROR_SYSTEM, if gnuplot fails. */
GString *gnuplot_draw(const char *script, GError **error);

/* What tells these pictures from files of the user's; see file_mark.h. */
#define PLOT_MARK_SVG "<title>hpasim</title>"
#define PLOT_MARK_PNG "tEXtSoftware.hpasim"

/* gnuplot names the program in an SVG only. Returns `png`. */
GString *gnuplot_mark_png(GString *png);
