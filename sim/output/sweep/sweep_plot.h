/* The picture of a sweep: a panel for each stat, with a line for one setting and a heat map for two. With
 * more, it is the heat map of the first two through the best combination. */
#pragma once

#include "sim/output/formats/gnuplot_script.h"
#include "sim/study/sweep/sweep.h"

/* A gnuplot script that writes it to standard output; NULL if no combination ran. For the caller to free. */
char *sweep_plot_script(const Sweep *sweep, PlotFormat format);
