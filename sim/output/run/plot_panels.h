/* Which panels the pictures of a run and of a comparison have. They borrow the timelines, which must exist.
 */
#pragma once

#include "sim/output/formats/plot.h"
#include "sim/study/compare.h"

Plot *plot_of_result(const Result *result);

/* The first seed of each candidate, one over the other. */
Plot *plot_of_comparison(const Comparison *comparison);
