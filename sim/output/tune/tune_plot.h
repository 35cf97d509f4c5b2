/* Cost against latency for all that a tuning tried, with the Pareto front. The stats are the search's. */
#pragma once

#include "sim/output/formats/gnuplot_script.h"
#include "sim/study/tune/tune.h"

/* A gnuplot script that writes the picture to standard output. For the caller to free. */
char *tune_plot_script(const Tuning *tuning, PlotFormat format);
