/* Traffic exported as JSON. Each format is known by a key of its outermost object. */
#pragma once

#include "sim/input/document/json.h"
#include "sim/input/trace/series.h"

typedef struct {
    const json_t *root;
    const TraceOptions *options;
    SeriesSet *set; /* `values` is already what the options say */
    Origin origin;
    GError **error;
} JsonTrace;

/* Reports bad input, and is false. */
bool json_trace_fail(const JsonTrace *trace, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool prometheus_read(const JsonTrace *trace);
bool cloudwatch_data_read(const JsonTrace *trace);
bool cloudwatch_statistics_read(const JsonTrace *trace);
