#include "sim/input/live/request_metrics.h"

#include "sim/input/live/promql.h"

/* Series that differ only in these come from scrapes of the same target. */
#define SCRAPE_LABELS "job,prometheus,prometheus_replica,replica,__replica__"

#define COUNTED_HISTOGRAM(name, unit_s)                                                                      \
    {                                                                                                        \
        name "_count", "", name, unit_s, NULL                                                                \
    }

/* Meshes come first: they count every protocol and leave out probes, and their latency includes the time that
 * a request waits for the app. */
static const RequestMetric KNOWN[] = {
    {"istio_requests_total", ",reporter=\"destination\"", "istio_request_duration_milliseconds", 1e-3, NULL},
    /* Linkerd, without the proxy's own port. */
    {"request_total", ",direction=\"inbound\",target_addr!~\".*:4191\"", "response_latency_ms", 1e-3, NULL},
    COUNTED_HISTOGRAM("http_server_request_duration_seconds", 1), /* OpenTelemetry */
    COUNTED_HISTOGRAM("http_server_duration_milliseconds", 1e-3), /* its earlier name */
    COUNTED_HISTOGRAM("http_server_requests_seconds", 1),         /* Micrometer */
    {"http_requests_total", "", "http_request_duration_seconds", 1, NULL},
    COUNTED_HISTOGRAM("http_request_duration_seconds", 1),
    {"grpc_server_handled_total", "", "grpc_server_handling_seconds", 1, NULL},
    COUNTED_HISTOGRAM("flask_http_request_duration_seconds", 1),
    COUNTED_HISTOGRAM("django_http_requests_latency_including_middlewares_seconds", 1),
    {"nginx_http_requests_total", "", NULL, 1, NULL},
    {"nginx_ingress_controller_requests", "", "nginx_ingress_controller_request_duration_seconds", 1, NULL},
    {"traefik_entrypoint_requests_total", "", "traefik_entrypoint_request_duration_seconds", 1, NULL},
};

/* Of the Prometheus operator, of older scrape configurations, and of the OpenTelemetry collector. */
static const PodLabels LABELS[] = {{"namespace", "pod"},
                                   {"kubernetes_namespace", "kubernetes_pod_name"},
                                   {"k8s_namespace_name", "k8s_pod_name"}};

static GArray *list_candidates(const char *only)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(RequestMetric));
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++) {
        if (!only || g_str_equal(only, KNOWN[i].counter)) {
            g_array_append_val(candidates, KNOWN[i]);
        }
    }
    if (candidates->len == 0) {
        const RequestMetric other = {.counter = only, .matchers = ""};
        g_array_append_val(candidates, other);
    }
    return candidates;
}

static bool has_metric(const json_t *found, const char *name)
{
    for (size_t i = 0; i < json_array_size(found); i++) {
        if (g_str_equal(query_label(json_array_get(found, i), "__name__"), name)) {
            return true;
        }
    }
    return false;
}

GArray *request_metrics_find(PodHistory *history, const char *only)
{
    g_autoptr(GArray) candidates = list_candidates(only);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < candidates->len; i++) {
        g_ptr_array_add(names, (char *)g_array_index(candidates, RequestMetric, i).counter);
    }
    g_autofree char *named = promql_one_of("__name__", names);
    g_autofree char *pattern =
        g_strdup_printf("count by (__name__) (last_over_time({%s,$pods}[$span]))", named);
    GArray *present = g_array_new(FALSE, FALSE, sizeof(RequestMetric));
    for (size_t style = 0; style < G_N_ELEMENTS(LABELS) && present->len == 0; style++) {
        g_autoptr(json_t) found =
            pod_history_by_span(history, (HistoryQuery){pattern, &LABELS[style], 0}, 0, INT64_MAX);
        for (guint i = 0; i < candidates->len; i++) {
            RequestMetric metric = g_array_index(candidates, RequestMetric, i);
            metric.labels = &LABELS[style];
            if (has_metric(found, metric.counter)) {
                g_array_append_val(present, metric);
            }
        }
    }
    return present;
}

char *request_metric_selector(const RequestMetric *metric)
{
    return g_strdup_printf("%s{$pods%s}", metric->counter, metric->matchers);
}

char *request_metric_rate(const RequestMetric *metric)
{
    return g_strdup_printf("sum(max by ($podlabel) (sum by ($podlabel," SCRAPE_LABELS
                           ") (rate(%s{$pods%s}[$window]))))",
                           metric->counter, metric->matchers);
}

char *request_metric_quantile_s(const RequestMetric *metric, const char *quantile)
{
    /* A second scrape doubles every bucket, which moves no quantile. */
    char unit[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup_printf("histogram_quantile(%s, sum by (le) (rate(%s_bucket{$pods%s}[$window]))) * %s",
                           quantile, metric->histogram, metric->matchers,
                           g_ascii_formatd(unit, sizeof unit, "%g", metric->histogram_unit_s));
}
