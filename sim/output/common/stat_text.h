/* Stats as every table and picture shows them. */
#pragma once

#include "sim/spec/format.h"
#include "sim/study/stats.h"

/* What stands in place of a difference that has no number to show: "-", "same" or "within noise". Else NULL.
 */
const char *difference_without_stat(Difference difference);

#define MONTH_HOURS 730
#define MONTH_BASIS G_STRINGIFY(MONTH_HOURS) " hours at this rate"

/* What a month would cost at the rate of a run. */
static inline double cost_per_month(double cost, double duration_s)
{
    return cost * MONTH_HOURS * 3600 / duration_s;
}
