/* Prometheus's HTTP API: instant and range queries, with retries, and what the server warned of. */
#pragma once

#include "sim/input/document/json.h"
#include "sim/input/live/http.h"

/* A sequence of queries on one thread. The first failure is kept, and later queries then do nothing. */
typedef struct {
    HttpClient *client;
    GPtrArray *notes; /* gets each warning once */
    bool partial;     /* a warning says that data may be missing */
    GError *error;    /* ERROR_SYSTEM; for the caller to take */
    bool bad_query;   /* the error is that the server refused the query itself */
} Queries;

/* Whether a Prometheus answers. It does not wait for one that cannot be reached. */
bool query_check_server(HttpClient *client, GError **error);

/* The list of series, each with `metric` and `value`. NULL on failure, which Jansson takes as empty. */
json_t *query_instant(Queries *queries, const char *promql, int64_t at_unix_s);

/* Of a series of an answer: "" for a label that it lacks, and NAN unless the value is finite and 0 or more.
 */
const char *query_label(const json_t *series, const char *name);
double query_value(const json_t *series);

typedef struct {
    int64_t first_unix_s, step_s;
    size_t count;
} QueryRange;

/* Gets each value that is finite and 0 or more. `index` counts the steps of the range. */
typedef void (*QuerySink)(void *context, const json_t *series, size_t index, double value);

/* A range that has too many points or samples for the server is asked for in parts. */
void query_range(Queries *queries, const char *promql, QueryRange range, QuerySink sink, void *context);
