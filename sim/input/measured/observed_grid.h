/* Measured series, each with its own times, put on the time grid of the load. */
#pragma once

#include "sim/input/trace/series.h"
#include "sim/spec/observed.h"

/* One kind of measurement, as its file has it. */
typedef struct {
    char *path;         /* NULL: it was not measured */
    char *column;       /* or NULL */
    SeriesSet set;      /* sorted; the load's `first_s` is where --load-from has it begin */
    bool gaps_are_zero; /* of the load */
} Measured;

/* `measured` has the load, the CPU and the replicas at least; `load` is the first of them as a trace. The
 * grid covers the time that load and replicas share. NULL on failure. */
Observed *observed_on_grid(const Measured measured[OBSERVED_KINDS], const Trace *load, GError **error);
