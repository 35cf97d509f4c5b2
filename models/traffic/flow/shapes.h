/* Distributions of times, written into histograms with a total weight of 1. The histogram that is filled must
 * be empty. */
#pragma once

#include "models/base/histogram.h"
#include "models/traffic/service.h"

/* `dist`, scaled to a mean of `mean_s`. */
void shape_of_dist(Histogram *into, const Dist *dist, double mean_s);

/* The beta distribution on [0, `limit_s`] with this mean and variance; without a limit, the gamma. */
void shape_of_wait(Histogram *into, double mean_s, double variance_s2, double limit_s);

/* That of the sum of two independent times. */
void shape_of_sum(Histogram *into, const Histogram *one, const Histogram *other);
