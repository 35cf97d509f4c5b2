/* The pods that a workload owned on each day of a period, and queries about just those pods.
 *
 * Owners are looked up first and the pods then named in each selector. A join in PromQL would instead read
 * the series of the whole namespace once for each workload. */
#pragma once

#include "sim/input/live/query.h"

/* About a day. */
typedef struct {
    size_t first_row, rows;
    GPtrArray *replica_sets, *pods; /* names, sorted */
} HistorySpan;

typedef struct {
    Queries queries;
    const CollectTarget *target; /* with its namespace */
    const char *cluster;         /* a matcher and a comma, or "" */
    QueryRange rows;
    int64_t window_s;    /* of rates */
    GArray *spans;       /* of HistorySpan */
    GPtrArray *clusters; /* NAME=VALUE for each cluster that the pods were in, if their series say */
    size_t pod_count;    /* of all spans, some of them more than once */
} PodHistory;

/* The caller sets the fields up to `rows`. */
void pod_history_find(PodHistory *history);
void pod_history_clear(PodHistory *history);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PodHistory, pod_history_clear)

/* What exporters call the namespace and the pod. */
typedef struct {
    const char *namespace_name, *pod;
} PodLabels;

/* A pattern may have these variables:
 *   $namespace, $workload, $kind  for the inside of a string
 *   $scope                        matchers of the cluster and the namespace
 *   $pods, $replicasets           those, and a matcher of the span's pods or ReplicaSets
 *   $podlabel                     the label of a pod's name
 *   $window, $span                durations: of rates, and of the span */
typedef struct {
    const char *pattern;
    const PodLabels *labels; /* NULL: `namespace` and `pod` */
    int64_t later_s;         /* how long after its row a value is evaluated */
} HistoryQuery;

/* `sink` gets rows of the whole period. Spans without the pods or ReplicaSets in question are passed over. */
void pod_history_range(PodHistory *history, HistoryQuery query, QuerySink sink, void *context);

/* The values of a query of one series, with NAN in rows without one. For the caller to free. */
double *pod_history_values(PodHistory *history, HistoryQuery query);

/* The series of an instant query at the end of each span, in one list. $span does not reach outside of the
 * times from `from_unix_s` to `to_unix_s`. */
json_t *pod_history_by_span(PodHistory *history, HistoryQuery query, int64_t from_unix_s, int64_t to_unix_s);

/* The median time between the samples of the counters that `selector`, a pattern, matches; NAN if none. */
double pod_history_scrape_interval_s(PodHistory *history, const char *selector, const PodLabels *labels);

/* An array of NAN, one for each row. */
double *pod_history_new_values(const PodHistory *history);
