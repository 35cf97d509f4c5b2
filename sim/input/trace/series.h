/* What every trace reader yields: series of timed values, as they stand in the file. Sorting, gaps, counters
 * and sums are the same for all formats, and are left to trace.c. */
#pragma once

#include "sim/input/trace/trace.h"

typedef struct {
    double at_s; /* Unix time if the trace is dated */
    double value;
    int line; /* 0: unknown */
} Sample;

typedef struct {
    char *name;
    GArray *samples; /* of Sample, in any order; a missing value has none */
} Series;

typedef struct {
    GArray *series; /* of Series: those to be summed */
    TraceValues values;
    bool values_guessed; /* nothing in the file says what they are */
    double unit_s;       /* of a rate: 60 if it is per minute */
    double factor;       /* 1000 if the values are in thousands */
    bool dated;
    GString *remarks; /* what else the reader decided, each after "; " */
} SeriesSet;

/* The samples of a new series, which the set owns. */
GArray *series_set_add(SeriesSet *set, const char *name);
