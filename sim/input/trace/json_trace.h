/* Traffic exported as JSON. Each format is known by a key that only it has. */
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

/* Reports the error that a server sent in place of data, and is false. */
bool json_trace_refuse_error(const JsonTrace *trace);

/* `path` is a key, or else keys with points between them. NULL if nothing is there. */
const json_t *json_trace_at(const json_t *object, const char *path);
/* Empty if no text is there. */
const char *json_trace_text(const json_t *object, const char *path);
/* Of a number, also one in quotes; else NAN. */
double json_trace_number(const json_t *value);

/* Appends a sample, if it has a Unix time and a value of 0 or more. */
bool json_trace_add(const JsonTrace *trace, GArray *samples, double at_s, double value);
/* Refuses a sum over two metrics. */
bool json_trace_check_one_metric(const JsonTrace *trace, const char *first, const char *other);
/* Refuses a set without series. `names` are those of the file, and end with NULL. */
bool json_trace_check_picked(const JsonTrace *trace, const GPtrArray *names);

bool prometheus_read(const JsonTrace *trace);
bool cloudwatch_data_read(const JsonTrace *trace);
bool cloudwatch_statistics_read(const JsonTrace *trace);
bool google_series_read(const JsonTrace *trace);
bool datadog_v1_read(const JsonTrace *trace);
bool datadog_v2_read(const JsonTrace *trace);
bool new_relic_read(const JsonTrace *trace);
