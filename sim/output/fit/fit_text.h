/* What the screen, the JSON and the plot of a fit all say. */
#pragma once

#include "sim/study/fit/fit.h"

/* Part of the public interface. */
const char *fit_quality_name(FitQuality quality);

/* The errors, as a sentence for the caller to free. */
char *fit_backtest_text(const Backtest *backtest);
