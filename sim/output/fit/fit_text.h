/* What the screen, the JSON and the plot of a fit all say. */
#pragma once

#include "sim/study/fit/fit.h"

/* The errors, as a sentence for the caller to free. */
char *fit_backtest_text(const Backtest *backtest);
