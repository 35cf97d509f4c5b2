/* The picture of a backtest: simulated over measured replicas, above the measured load. */
#pragma once

#include "sim/output/formats/gnuplot_script.h"
#include "sim/spec/observed.h"
#include "sim/study/fit/fit.h"

/* A gnuplot script that writes it to standard output. The fit must have a backtest. For the caller to free.
 */
char *fit_plot_script(const Fit *fit, const Observed *observed, PlotFormat format);
