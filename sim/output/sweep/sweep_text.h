/* What the screen and the plots of a sweep both say. */
#pragma once

#include "sim/output/common/stat_text.h"
#include "sim/study/sweep/sweep.h"

enum {
    SWEEP_STAT_COUNT = 4
};
extern const StatKind SWEEP_STATS[SWEEP_STAT_COUNT];

/* Orders rows that ran: those that meet the expectations on more seeds first, then the cheaper. */
int sweep_row_order(const SweepRow *a, const SweepRow *b);
/* The first in that order, or NULL if none ran. */
const SweepRow *sweep_best(const Sweep *sweep);

/* The answer in a sentence, and how it was reached. For the caller to free. */
char *sweep_verdict(const Sweep *sweep);
char *sweep_method(const Sweep *sweep);
