#include "sim/input/live/pod_history.h"

#include <math.h>
#include <string.h>

#include "sim/input/live/promql.h"

#define MOST_SPAN_ROWS 1500
/* A rate reads samples from before and after its row, so a span also has the pods of this long around it. */
#define SPAN_SLACK_S 1800
#define INTERVAL_PROBES 8 /* in a span */

static const PodLabels USUAL_LABELS = {"namespace", "pod"};
static const char *const CLUSTER_LABELS[] = {"cluster", "cluster_name", "k8s_cluster_name", NULL};

static HistorySpan *span_at(const PodHistory *history, guint index)
{
    return &g_array_index(history->spans, HistorySpan, index);
}

static int64_t time_of_row(const PodHistory *history, size_t row)
{
    return history->rows.first_unix_s + (int64_t)row * history->rows.step_s;
}

static char *scoped_names(const char *scope, const char *label, const GPtrArray *names)
{
    g_autofree char *matcher = names->len > 0 ? promql_one_of(label, names) : NULL;
    return matcher ? g_strconcat(scope, ",", matcher, NULL) : NULL;
}

/* NULL if the span has nothing that the query could match. */
static char *expand(const PodHistory *history, const HistorySpan *span, HistoryQuery query, int64_t span_s)
{
    const PodLabels *labels = query.labels ? query.labels : &USUAL_LABELS;
    const CollectTarget *target = history->target;
    g_autofree char *in_namespace = promql_equals(labels->namespace_name, target->namespace_name);
    g_autofree char *scope = g_strconcat(history->cluster, in_namespace, NULL);
    g_autofree char *pods = scoped_names(scope, labels->pod, span->pods);
    g_autofree char *replica_sets = scoped_names(scope, "replicaset", span->replica_sets);
    if ((!pods && strstr(query.pattern, "$pods")) ||
        (!replica_sets && strstr(query.pattern, "$replicasets"))) {
        return NULL;
    }
    g_autofree char *namespace_name = promql_escape(target->namespace_name);
    g_autofree char *workload = promql_escape(target->name);
    g_autofree char *kind = promql_escape(target->kind);
    g_autofree char *window = g_strdup_printf("%" G_GINT64_FORMAT "s", history->window_s);
    g_autofree char *length = g_strdup_printf("%" G_GINT64_FORMAT "s", span_s);
    return promql_expand(query.pattern,
                         (const char *[]){"namespace", namespace_name, "workload", workload, "kind", kind,
                                          "scope", scope, "pods", pods, "replicasets", replica_sets,
                                          "podlabel", labels->pod, "window", window, "span", length, NULL});
}

static json_t *ask_over(PodHistory *history, const HistorySpan *span, HistoryQuery query, int64_t from_unix_s,
                        int64_t to_unix_s)
{
    g_autofree char *promql =
        to_unix_s > from_unix_s ? expand(history, span, query, to_unix_s - from_unix_s) : NULL;
    return promql ? query_instant(&history->queries, promql, to_unix_s) : NULL;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void note_cluster(PodHistory *history, const json_t *series)
{
    const char *const *label = CLUSTER_LABELS;
    while (*label && !*query_label(series, *label)) {
        label++;
    }
    g_autofree char *pair = *label ? g_strconcat(*label, "=", query_label(series, *label), NULL) : NULL;
    g_autofree char *text = pair ? http_printable(history->queries.client, pair) : NULL;
    if (text && !g_ptr_array_find_with_equal_func(history->clusters, text, g_str_equal, NULL)) {
        g_ptr_array_add(history->clusters, g_steal_pointer(&text));
    }
}

/* Adds to `names` the `label` of each series of `selector` in the span. */
static void list_owned(PodHistory *history, const HistorySpan *span, const char *selector, const char *label,
                       GPtrArray *names)
{
    g_autofree char *clusters = g_strjoinv(",", (char **)CLUSTER_LABELS);
    g_autofree char *pattern =
        g_strdup_printf("count by (%s,%s) (count_over_time(%s[$span]))", label, clusters, selector);
    g_autoptr(json_t) found = ask_over(history, span, (HistoryQuery){.pattern = pattern},
                                       time_of_row(history, span->first_row) - SPAN_SLACK_S,
                                       time_of_row(history, span->first_row + span->rows) + SPAN_SLACK_S);
    for (size_t i = 0; i < json_array_size(found); i++) {
        const json_t *series = json_array_get(found, i);
        if (*query_label(series, label)) {
            g_ptr_array_add(names, g_strdup(query_label(series, label)));
            note_cluster(history, series);
        }
    }
    g_ptr_array_sort(names, compare_names);
}

static void find_pods(PodHistory *history, HistorySpan *span)
{
    list_owned(history, span, "kube_replicaset_owner{$scope,owner_kind=\"$kind\",owner_name=\"$workload\"}",
               "replicaset", span->replica_sets);
    g_autofree char *owners =
        span->replica_sets->len > 0 ? promql_one_of("owner_name", span->replica_sets) : NULL;
    g_autofree char *selector =
        owners ? g_strdup_printf("kube_pod_owner{$scope,owner_kind=\"ReplicaSet\",%s}", owners)
               : g_strdup("kube_pod_owner{$scope,owner_kind=\"$kind\",owner_name=\"$workload\"}");
    list_owned(history, span, selector, "pod", span->pods);
}

void pod_history_find(PodHistory *history)
{
    history->spans = g_array_new(FALSE, FALSE, sizeof(HistorySpan));
    history->clusters = g_ptr_array_new_with_free_func(g_free);
    const size_t rows = history->rows.count, count = (rows + MOST_SPAN_ROWS - 1) / MOST_SPAN_ROWS;
    for (size_t i = 0; i < count; i++) {
        HistorySpan span = {.first_row = rows * i / count,
                            .rows = rows * (i + 1) / count - rows * i / count,
                            .replica_sets = g_ptr_array_new_with_free_func(g_free),
                            .pods = g_ptr_array_new_with_free_func(g_free)};
        find_pods(history, &span);
        history->pod_count += span.pods->len;
        g_array_append_val(history->spans, span);
    }
}

void pod_history_clear(PodHistory *history)
{
    for (guint i = 0; i < history->spans->len; i++) {
        g_ptr_array_unref(span_at(history, i)->replica_sets);
        g_ptr_array_unref(span_at(history, i)->pods);
    }
    g_array_unref(history->spans);
    g_ptr_array_unref(history->clusters);
    g_clear_error(&history->queries.error);
}

typedef struct {
    QuerySink sink;
    void *context;
    size_t first_row;
} SpanSink;

static void pass_on(void *context, const json_t *series, size_t index, double value)
{
    const SpanSink *span = context;
    span->sink(span->context, series, span->first_row + index, value);
}

void pod_history_range(PodHistory *history, HistoryQuery query, QuerySink sink, void *context)
{
    for (guint i = 0; i < history->spans->len; i++) {
        const HistorySpan *span = span_at(history, i);
        g_autofree char *promql = expand(history, span, query, (int64_t)span->rows * history->rows.step_s);
        const QueryRange range = {time_of_row(history, span->first_row) + query.later_s, history->rows.step_s,
                                  span->rows};
        if (promql) {
            query_range(&history->queries, promql, range, pass_on,
                        &(SpanSink){sink, context, span->first_row});
        }
    }
}

double *pod_history_new_values(const PodHistory *history)
{
    double *values = g_new(double, history->rows.count);
    for (size_t row = 0; row < history->rows.count; row++) {
        values[row] = NAN;
    }
    return values;
}

static void set_value(void *values, G_GNUC_UNUSED const json_t *series, size_t row, double value)
{
    ((double *)values)[row] = value;
}

double *pod_history_values(PodHistory *history, HistoryQuery query)
{
    double *values = pod_history_new_values(history);
    pod_history_range(history, query, set_value, values);
    return values;
}

json_t *pod_history_by_span(PodHistory *history, HistoryQuery query, int64_t from_unix_s, int64_t to_unix_s)
{
    json_t *all = json_array();
    for (guint i = 0; i < history->spans->len; i++) {
        const HistorySpan *span = span_at(history, i);
        g_autoptr(json_t) found =
            ask_over(history, span, query, MAX(from_unix_s, time_of_row(history, span->first_row)),
                     MIN(to_unix_s, time_of_row(history, span->first_row + span->rows)));
        json_array_extend(all, found);
    }
    return all;
}

static void append_value(void *values, G_GNUC_UNUSED const json_t *series, G_GNUC_UNUSED size_t index,
                         double value)
{
    g_array_append_val((GArray *)values, value);
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double pod_history_scrape_interval_s(PodHistory *history, const char *selector, const PodLabels *labels)
{
    /* The last increase over its rate is the time between the last two samples. */
    g_autofree char *pattern =
        g_strdup_printf("quantile(0.5, idelta(%s[$span]) / irate(%s[$span]) > 0)", selector, selector);
    g_autoptr(GArray) intervals_s = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < history->spans->len; i++) {
        const HistorySpan *span = span_at(history, i);
        const int64_t apart_s = (int64_t)span->rows * history->rows.step_s / INTERVAL_PROBES;
        g_autofree char *promql = expand(history, span, (HistoryQuery){pattern, labels, 0}, SPAN_SLACK_S);
        const QueryRange probes = {time_of_row(history, span->first_row) + apart_s, apart_s, INTERVAL_PROBES};
        if (promql) {
            query_range(&history->queries, promql, probes, append_value, intervals_s);
        }
    }
    g_array_sort(intervals_s, compare_numbers);
    return intervals_s->len > 0 ? g_array_index(intervals_s, double, intervals_s->len / 2) : NAN;
}
