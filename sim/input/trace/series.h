/* What every trace reader yields: series of timed values, as they stand in the file. Sorting is the same for
 * all formats, and is done here; gaps, counters and sums are left to trace.c. */
#pragma once

#include "sim/input/trace/trace.h"

/* An interval of more than this many steps is a gap. */
#define GAP_STEPS 1.5
/* A gap up to this long is never taken for a mistyped time. */
#define STRAY_GAP_S (12 * 3600.0)
/* The year 2128: a larger Unix time is not in seconds. */
#define LATEST_UNIX_S 5e9
/* The name of a series without labels, as PromQL prints it. */
#define SERIES_UNLABELLED "{}"
/* Ends a message about values that could be read in several ways. */
#define SAY_VALUES                                                                                           \
    "say what they are with --load-values rate (per second), count (per row) or counter (in curve.trace, "   \
    "values = ...)"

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
    double stated_step_s;           /* the interval that the file gives, where it may leave rows out; or 0 */
    bool whole_counts;              /* only a name makes them counts, so a fraction speaks against it */
    double hinted_unit_s;           /* what a name may mean that they are counted over; or 0 */
    GString *remarks;               /* what else the reader decided, each after "; " */
    double first_s, last_s, step_s; /* once sorted; the step is the median interval */
} SeriesSet;

SeriesSet series_set_new(TraceValues values);
void series_set_clear(SeriesSet *set); /* also takes one that is all zeros */

static inline const Series *series_set_at(const SeriesSet *set, guint index)
{
    return &g_array_index(set->series, Series, index);
}

/* The samples of a new series, which the set owns. */
GArray *series_set_add(SeriesSet *set, const char *name);

/* Puts each series in order of time. It refuses a repeated time, and a set without two values in a series. */
bool series_set_sort(SeriesSet *set, const char *path, GError **error);

/* Refuses a sorted set whose values or step speak against what its names were taken to mean. */
bool series_set_check_meaning(const SeriesSet *set, const char *path, GError **error);

/* Refuses two samples of one series that have the same time. */
bool samples_check_apart(const Sample *earlier, const Sample *later, const char *path, GError **error);

/* As when a metric with a point for each request is averaged instead of summed. False without samples. */
bool series_set_is_all_ones(const SeriesSet *set);

void series_set_remark_missing(SeriesSet *set, size_t count);

/* `load.csv: "rps" is read as `, for the caller to finish and free. */
GString *series_set_begin_sentence(const SeriesSet *set, const char *path);
