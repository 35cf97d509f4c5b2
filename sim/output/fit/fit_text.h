/* What the screen, the JSON and the plot of a fit all say. */
#pragma once

#include "sim/study/fit/fit.h"

/* The errors, as a sentence for the caller to free. */
char *fit_backtest_text(const Backtest *backtest);

/* A moment of a dated fit in UTC, by a format of g_date_time_format(). For the caller to free. */
char *fit_clock_text(const Fit *fit, double t_s, const char *format);

/* "50m to 58m15s", or by the clock if the fit is dated; `explain --at` takes either. For the caller to free.
 */
char *fit_divergence_times(const Fit *fit, const Divergence *divergence);

/* Whether it is among the `most` longest. */
bool fit_divergence_is_long(const Fit *fit, guint index, guint most);
