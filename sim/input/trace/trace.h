/* Recorded traffic as a curve. Its first row is second 0; a value holds until the next row, the last one for
 * one more step, and after that the rate is 0. What had to be decided is told in `reading`, and what cannot
 * be decided is refused. */
#pragma once

#include "models/traffic/curve.h"
#include "sim/input/document/opened_files.h"
#include "sim/input/document/value.h"

typedef enum {
    TRACE_RATE,
    TRACE_COUNT,   /* for each interval */
    TRACE_COUNTER, /* a running total */
    TRACE_VALUES_UNSAID,
} TraceValues;

typedef enum {
    TRACE_GAPS_HOLD,
    TRACE_GAPS_ZERO,
    TRACE_GAPS_UNSAID,
} TraceGaps;

typedef enum {
    TRACE_DAY_FIRST,
    TRACE_MONTH_FIRST,
    TRACE_DATES_UNSAID,
} TraceDates;

typedef struct {
    const char *path;
    OpenedFiles *opened; /* borrowed; or NULL */
    const char *column;  /* or NULL */
    TraceValues values;
    TraceGaps gaps;
    TraceDates dates;
    double scale;
    double from_s; /* where to begin: after the first row, or a Unix time */
    bool from_is_date;
    const char *column_option; /* how the user picks a column, for messages */
    const char *bare_unit; /* of a measurement other than load, such as "seconds": its cells may have none */
} TraceOptions;

#define TRACE_OPTIONS(file)                                                                                  \
    ((TraceOptions){.path = (file),                                                                          \
                    .values = TRACE_VALUES_UNSAID,                                                           \
                    .gaps = TRACE_GAPS_UNSAID,                                                               \
                    .dates = TRACE_DATES_UNSAID,                                                             \
                    .scale = 1,                                                                              \
                    .column_option = "--load-column (in curve.trace, column = ...)"})

typedef struct {
    const Curve *curve;
    GPtrArray *series_names, *series_curves; /* what `curve` is the sum of */
    double length_s, step_s;
    bool dated;
    int64_t starts_at_unix_s;
    char *reading; /* a sentence for the assumptions */
} Trace;

Trace *trace_read(const TraceOptions *options, GError **error);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)
