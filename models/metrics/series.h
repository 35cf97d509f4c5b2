/* A time series as Prometheus keeps it, and the two queries that autoscalers make of one. It holds only the
 * samples that its window needs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "models/base/time.h"

typedef struct Series Series;

Series *series_new(TimeMs window_ms);
void series_free(Series *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Series, series_free)

void series_add(Series *series, TimeMs at_ms, double value);

/* The newest sample, if there is one from the last five minutes; else NAN. */
double series_latest(const Series *series, TimeMs now_ms);

/* rate() over the window, per second; NAN without two samples in it. A series that is younger than the window
 * reads low, by about its age over the window. */
double series_rate(const Series *series, TimeMs now_ms);
