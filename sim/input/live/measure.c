#include "sim/input/live/measure.h"

#include <math.h>
#include <string.h>

#include "sim/input/live/gaps_in_rows.h"
#include "sim/input/live/request_metrics.h"
#include "sim/spec/error.h"
#include "sim/spec/format.h"

/* cAdvisor stamps its own samples, unevenly, so rate() over a shorter window reads low. */
#define SCRAPES_IN_WINDOW 4
#define LEAST_WINDOW_S 120
#define MOST_WINDOW_S 1200
/* Read before and after the period, to see whether its first and last rates had a whole window. */
#define MARGIN_ROWS ((size_t)MOST_WINDOW_S / MEASURE_STEP_S)
#define LEAST_ROWS 10
#define PEAK_ROWS 5
#define LEAST_PODS_SEEN 0.9     /* of the ready pods, for a row's CPU to count */
#define LEAST_LOAD_COVERAGE 0.8 /* of the rows with CPU, for a counter to be the load */

/* cAdvisor also reports the pod as a whole, and its sandbox. */
#define CONTAINERS "{$pods,container!=\"\",container!=\"POD\"}"
#define CPU "container_cpu_usage_seconds_total" CONTAINERS
#define MEMORY "container_memory_working_set_bytes" CONTAINERS
/* A container has several series if it is scraped twice. */
#define EACH_CONTAINER(expression) "max by (pod,container) (" expression ")"
#define CONTAINER_RATE(selector) "sum by (container) (" EACH_CONTAINER("rate(" selector "[$window])") ")"

static const char PODS_WITH_CPU[] = "count(count by (pod) (rate(" CPU "[$window])))";
/* Prometheus repeats cAdvisor's last sample of a deleted container for five minutes. So this is evaluated a
 * window late, and counts a container only if another sample followed. */
static const char LIVE_MEMORY[] =
    "sum(" EACH_CONTAINER(MEMORY " offset $window and count_over_time(" MEMORY "[$window])") ")";
static const char BUSIEST_CPU[] = "max by (container) (rate(" CPU "[$window]))";
static const char CONTAINER_PEAKS[] = "max by (container) (max_over_time(" MEMORY "[$span]))";
static const char POD_PEAK[] = "max(sum by (pod) (" EACH_CONTAINER("max_over_time(" MEMORY "[$span])") "))";
static const char THROTTLED_SHARE[] =
    "max(" CONTAINER_RATE("container_cpu_cfs_throttled_periods_total" CONTAINERS) " / " CONTAINER_RATE(
        "container_cpu_cfs_periods_total" CONTAINERS) ")";

typedef struct {
    const char *kind, *metric, *replicas, *ready;
} ReplicaQueries;

#define OF_OBJECT(kind, label, replicas, ready)                                                              \
    {                                                                                                        \
        kind, replicas, "max(" replicas "{$scope," label "=\"$workload\"})",                                 \
            "max(" ready "{$scope," label "=\"$workload\"})"                                                 \
    }

/* The last is for any other kind, which is taken to own ReplicaSets as an Argo Rollout does. */
static const ReplicaQueries REPLICAS[] = {
    OF_OBJECT("Deployment", "deployment", "kube_deployment_spec_replicas",
              "kube_deployment_status_replicas_ready"),
    OF_OBJECT("StatefulSet", "statefulset", "kube_statefulset_replicas",
              "kube_statefulset_status_replicas_ready"),
    OF_OBJECT("ReplicaSet", "replicaset", "kube_replicaset_spec_replicas",
              "kube_replicaset_status_ready_replicas"),
    {NULL, "kube_replicaset_spec_replicas",
     "sum(max by (replicaset) (kube_replicaset_spec_replicas{$replicasets}))",
     "sum(max by (replicaset) (kube_replicaset_status_ready_replicas{$replicasets}))"},
};

typedef struct {
    const MeasureSource *source;
    PodHistory *history;
    Observed *all; /* with the margins */
    Collected *collected;
    size_t container_count;
    double *container_cores; /* for each row, those of each container in all pods */
} Measuring;

static size_t count_values(const Measuring *measuring, const double *values)
{
    return values ? rows_with_values(values + MARGIN_ROWS, measuring->all->count - 2 * MARGIN_ROWS) : 0;
}

/* It takes `values`, and keeps them unless there are too few. */
static bool keep(Measuring *measuring, ObservedKind kind, double *values, const char *from)
{
    if (count_values(measuring, values) < LEAST_ROWS) {
        g_free(values);
        return false;
    }
    measuring->all->series[kind] = values;
    sentences_add(measuring->all->readings, "%s: from %s.", observed_name(kind), from);
    return true;
}

static bool give_up(Measuring *measuring, const char *format, ...) G_GNUC_PRINTF(2, 3);

static bool give_up(Measuring *measuring, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    measuring->collected->why_not = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return false;
}

static bool check_pods(Measuring *measuring)
{
    const PodHistory *history = measuring->history;
    if (history->pod_count == 0) {
        return give_up(measuring,
                       "Prometheus has no pods of %s %s in namespace %s in this period; they are found by "
                       "kube_pod_owner and kube_replicaset_owner of kube-state-metrics%s",
                       history->target->kind, history->target->name, history->target->namespace_name,
                       *history->cluster ? ", with the label of --cluster-label" : "");
    }
    if (history->clusters->len > 1 && !*history->cluster) {
        g_autofree char *clusters = format_list(history->clusters, 4, "");
        return give_up(measuring, "Prometheus has it in several clusters, %s; pick one with --cluster-label",
                       clusters);
    }
    return true;
}

static bool measure_replicas(Measuring *measuring)
{
    PodHistory *history = measuring->history;
    const ReplicaQueries *queries = REPLICAS;
    while (queries->kind && !g_str_equal(queries->kind, history->target->kind)) {
        queries++;
    }
    if (!keep(measuring, OBSERVED_REPLICAS,
              pod_history_values(history, (HistoryQuery){.pattern = queries->replicas}), queries->metric)) {
        return give_up(measuring, "Prometheus has under %d minutes of its %s, from kube-state-metrics",
                       LEAST_ROWS, queries->metric);
    }
    keep(measuring, OBSERVED_READY, pod_history_values(history, (HistoryQuery){.pattern = queries->ready}),
         "kube-state-metrics");
    return true;
}

/* One window for all rates, so that they are smoothed alike. */
static bool choose_window(Measuring *measuring, const GArray *metrics)
{
    PodHistory *history = measuring->history;
    double interval_s = pod_history_scrape_interval_s(history, CPU, NULL);
    if (metrics->len > 0) {
        const RequestMetric *metric = &g_array_index(metrics, RequestMetric, 0);
        g_autofree char *selector = request_metric_selector(metric);
        interval_s = fmax(interval_s, pod_history_scrape_interval_s(history, selector, metric->labels));
    }
    interval_s = isnan(interval_s) ? MEASURE_STEP_S : interval_s;
    /* Whole multiples of the least, where jitter in the interval does not round up. */
    const double window_s =
        LEAST_WINDOW_S * fmax(1, ceil(SCRAPES_IN_WINDOW * interval_s / LEAST_WINDOW_S - 0.2));
    if (window_s > MOST_WINDOW_S) {
        return give_up(measuring, "its samples are %s apart; expected at most %s",
                       format_duration(interval_s).text,
                       format_duration((double)MOST_WINDOW_S / SCRAPES_IN_WINDOW).text);
    }
    history->window_s = (int64_t)window_s;
    sentences_add(measuring->all->readings, "Rates are averages over %s, which hides shorter bursts.",
                  format_duration(window_s).text);
    return true;
}

/* A rate looks back, so it is evaluated late enough for its window to be centred on the row's minute. */
static HistoryQuery centred(const Measuring *measuring, const char *pattern, const PodLabels *labels)
{
    return (HistoryQuery){pattern, labels, (measuring->history->window_s + MEASURE_STEP_S) / 2};
}

/* A sum over no pods is absent in PromQL, and is no gap. */
static double *zero_without_pods(const Measuring *measuring, double *values)
{
    const double *replicas = measuring->all->series[OBSERVED_REPLICAS];
    const double *ready = measuring->all->series[OBSERVED_READY];
    const bool measured = count_values(measuring, values) > 0;
    for (size_t row = 0; measured && row < measuring->all->count; row++) {
        if (isnan(values[row]) && (replicas[row] == 0 || (ready && ready[row] == 0))) {
            values[row] = 0;
        }
    }
    return values;
}

/* Next to a gap, part of a rate's window is empty, and the rate reads as a fall that never was. */
static double *whole_rates(const Measuring *measuring, double *values)
{
    const size_t reach = (size_t)measuring->history->window_s / MEASURE_STEP_S - 1;
    rows_widen_gaps(zero_without_pods(measuring, values), measuring->all->count, reach);
    return values;
}

/* The count of the containers if it is none of them. */
static size_t container_index(const Measuring *measuring, const json_t *series)
{
    size_t index = 0;
    while (index < measuring->container_count &&
           !g_str_equal(measuring->history->target->containers[index], query_label(series, "container"))) {
        index++;
    }
    return index;
}

typedef struct {
    Measuring *measuring;
    double *total_cores;
} CpuSink;

static void add_cpu(void *context, const json_t *series, size_t row, double cores)
{
    const CpuSink *sink = context;
    sink->total_cores[row] = cores + (isnan(sink->total_cores[row]) ? 0 : sink->total_cores[row]);
    const size_t index = container_index(sink->measuring, series), count = sink->measuring->container_count;
    if (index < count) {
        sink->measuring->container_cores[row * count + index] = cores;
    }
}

/* A node whose kubelet is not scraped would look like a fall in CPU. */
static void drop_rows_that_lack_pods(Measuring *measuring, double *cores)
{
    const double *ready = measuring->all->series[OBSERVED_READY];
    g_autofree double *seen =
        ready ? pod_history_values(measuring->history, centred(measuring, PODS_WITH_CPU, NULL)) : NULL;
    size_t dropped = 0;
    for (size_t row = MARGIN_ROWS; seen && row < measuring->all->count - MARGIN_ROWS; row++) {
        if (!isnan(cores[row]) && seen[row] < LEAST_PODS_SEEN * ready[row]) {
            cores[row] = NAN;
            dropped++;
        }
    }
    if (dropped > 0) {
        sentences_add(
            measuring->collected->notes,
            "For %s cAdvisor reported under %s of the ready pods, so the CPU of that time is not used.",
            format_duration((double)dropped * MEASURE_STEP_S).text, format_percent(LEAST_PODS_SEEN).text);
    }
}

static bool measure_cpu(Measuring *measuring)
{
    double *cores = pod_history_new_values(measuring->history);
    pod_history_range(measuring->history, centred(measuring, CONTAINER_RATE(CPU), NULL), add_cpu,
                      &(CpuSink){measuring, cores});
    drop_rows_that_lack_pods(measuring, whole_rates(measuring, cores));
    return keep(measuring, OBSERVED_CPU_CORES, cores, "container_cpu_usage_seconds_total") ||
           give_up(measuring,
                   "Prometheus has under %d minutes of its pods' container_cpu_usage_seconds_total, from "
                   "cAdvisor",
                   LEAST_ROWS);
}

static bool try_load(Measuring *measuring, const char *pattern, const PodLabels *labels, const char *name)
{
    g_autofree double *rps =
        whole_rates(measuring, pod_history_values(measuring->history, centred(measuring, pattern, labels)));
    const double *cores = measuring->all->series[OBSERVED_CPU_CORES];
    double with_cpu = 0, with_both = 0, most_rps = 0;
    for (size_t row = MARGIN_ROWS; row < measuring->all->count - MARGIN_ROWS; row++) {
        with_cpu += cores[row] > 0;
        with_both += cores[row] > 0 && !isnan(rps[row]);
        most_rps = fmax(most_rps, rps[row]);
    }
    if (most_rps == 0) {
        sentences_add(measuring->collected->notes, "%s shows no requests, so it is not the load.", name);
    } else if (with_both < LEAST_LOAD_COVERAGE * with_cpu) {
        sentences_add(measuring->collected->notes, "%s covers only %s of the time, so it is not the load.",
                      name, format_percent(with_both / with_cpu).text);
    } else if (keep(measuring, OBSERVED_RPS, g_steal_pointer(&rps), name)) {
        measuring->collected->requests_from = g_strdup(name);
    }
    return measuring->collected->requests_from != NULL;
}

static void measure_latency(Measuring *measuring, const RequestMetric *metric)
{
    g_autofree char *from = g_strconcat(metric->histogram, "_bucket, interpolated within its buckets", NULL);
    g_autofree char *p50 = request_metric_quantile_s(metric, "0.5");
    g_autofree char *p95 = request_metric_quantile_s(metric, "0.95");
    PodHistory *history = measuring->history;
    if (keep(measuring, OBSERVED_P50_S, pod_history_values(history, centred(measuring, p50, metric->labels)),
             from)) {
        keep(measuring, OBSERVED_P95_S, pod_history_values(history, centred(measuring, p95, metric->labels)),
             from);
    }
}

static void measure_own_query(Measuring *measuring, const char *query)
{
    Queries *queries = &measuring->history->queries;
    const bool failed_before = queries->error != NULL;
    g_autofree char *pattern = g_strdup_printf("sum(%s\n)", query); /* it may end in a comment */
    if (try_load(measuring, pattern, NULL, query) && !strstr(query, "$workload") && !strstr(query, "$pods")) {
        sentences_add(
            measuring->collected->notes,
            "--requests-query has neither $workload nor $pods, so every workload gets the same load.");
    }
    if (!failed_before && queries->error && queries->bad_query) {
        queries->error->code = ERROR_INPUT;
        g_prefix_error(&queries->error, "--requests-query: ");
    }
}

static void measure_load(Measuring *measuring, const GArray *metrics)
{
    if (measuring->source->requests_query) {
        measure_own_query(measuring, measuring->source->requests_query);
    } else if (measuring->source->counter && metrics->len == 0) {
        sentences_add(measuring->collected->notes, "Its pods have no %s.", measuring->source->counter);
    }
    for (guint i = 0; i < metrics->len && !measuring->collected->requests_from; i++) {
        const RequestMetric *metric = &g_array_index(metrics, RequestMetric, i);
        g_autofree char *pattern = request_metric_rate(metric);
        if (try_load(measuring, pattern, metric->labels, metric->counter) && metric->histogram) {
            measure_latency(measuring, metric);
        }
    }
}

static void measure_memory_and_throttling(Measuring *measuring)
{
    PodHistory *history = measuring->history;
    double *bytes = pod_history_values(history, (HistoryQuery){LIVE_MEMORY, NULL, history->window_s});
    if (!keep(measuring, OBSERVED_MEMORY_BYTES, zero_without_pods(measuring, bytes),
              "container_memory_working_set_bytes")) {
        sentences_add(measuring->collected->notes, "Its pods have no container_memory_working_set_bytes.");
    }
    keep(measuring, OBSERVED_THROTTLED_SHARE,
         pod_history_values(history, centred(measuring, THROTTLED_SHARE, NULL)),
         "container_cpu_cfs_throttled_periods_total, of the most throttled container");
}

static double mean_cores_in_a_pod(const Measuring *measuring, size_t container)
{
    double *const *series = measuring->all->series;
    const double *pods = series[OBSERVED_READY] ? series[OBSERVED_READY] : series[OBSERVED_REPLICAS];
    double cores = 0, pod_rows = 0;
    for (size_t row = MARGIN_ROWS; row < measuring->all->count - MARGIN_ROWS; row++) {
        if (!isnan(series[OBSERVED_CPU_CORES][row]) && !isnan(pods[row])) {
            cores += measuring->container_cores[row * measuring->container_count + container];
            pod_rows += pods[row];
        }
    }
    return cores > 0 && pod_rows > 0 ? cores / pod_rows : NAN;
}

typedef struct {
    const Measuring *measuring;
    double *cores; /* for each container, its rows */
} BusiestSink;

static void put_busiest(void *context, const json_t *series, size_t row, double cores)
{
    const BusiestSink *sink = context;
    const size_t index = container_index(sink->measuring, series);
    if (index < sink->measuring->container_count) {
        sink->cores[index * sink->measuring->all->count + row] = cores;
    }
}

/* Rows without a value are 0, and are left out. */
static void take_busiest(MeasuredUse *use, const double *cores, size_t rows)
{
    double latest[PEAK_ROWS] = {0}, total = 0;
    size_t seen = 0;
    for (size_t row = MARGIN_ROWS; row < rows - MARGIN_ROWS; row++) {
        if (cores[row] > 0) {
            total += latest[seen++ % PEAK_ROWS] = cores[row];
            double sum = 0;
            for (size_t i = 0; i < PEAK_ROWS; i++) {
                sum += latest[i];
            }
            use->peak_cpu_cores = fmax(use->peak_cpu_cores, sum / PEAK_ROWS);
            use->busiest_cpu_cores = total / (double)seen;
        }
    }
}

static void measure_busiest(Measuring *measuring)
{
    const size_t rows = measuring->all->count;
    g_autofree double *cores = g_new0(double, (measuring->container_count + 1) * rows);
    pod_history_range(measuring->history, centred(measuring, BUSIEST_CPU, NULL), put_busiest,
                      &(BusiestSink){measuring, cores});
    for (size_t i = 0; i < measuring->container_count; i++) {
        take_busiest(&measuring->collected->containers[i], cores + i * rows, rows);
    }
}

static void measure_containers(Measuring *measuring)
{
    Collected *collected = measuring->collected;
    collected->containers = g_new0(MeasuredUse, measuring->container_count + 1);
    for (size_t i = 0; i < measuring->container_count; i++) {
        collected->containers[i] = (MeasuredUse){NAN, mean_cores_in_a_pod(measuring, i), NAN, NAN};
    }
    measure_busiest(measuring);
    g_autoptr(json_t) peaks =
        pod_history_by_span(measuring->history, (HistoryQuery){.pattern = CONTAINER_PEAKS},
                            measuring->source->from_unix_s, measuring->source->to_unix_s);
    for (size_t i = 0; i < json_array_size(peaks); i++) {
        const json_t *series = json_array_get(peaks, i);
        const size_t index = container_index(measuring, series);
        if (index < measuring->container_count) {
            MeasuredUse *use = &collected->containers[index];
            use->peak_memory_bytes = fmax(use->peak_memory_bytes, query_value(series));
        }
    }
    g_autoptr(json_t) pod_peaks =
        pod_history_by_span(measuring->history, (HistoryQuery){.pattern = POD_PEAK},
                            measuring->source->from_unix_s, measuring->source->to_unix_s);
    for (size_t i = 0; i < json_array_size(pod_peaks); i++) {
        collected->peak_pod_memory_bytes =
            fmax(collected->peak_pod_memory_bytes, query_value(json_array_get(pod_peaks, i)));
    }
}

static bool is_whole(const Observed *all, size_t row)
{
    return !isnan(all->series[OBSERVED_CPU_CORES][row]) && !isnan(all->series[OBSERVED_REPLICAS][row]) &&
           !(all->series[OBSERVED_RPS] && isnan(all->series[OBSERVED_RPS][row]));
}

/* From the first row of the period that has load, CPU and replicas to the last. */
static bool trim(Measuring *measuring)
{
    const Observed *all = measuring->all;
    size_t first = MARGIN_ROWS, end = all->count - MARGIN_ROWS;
    while (first < end && !is_whole(all, first)) {
        first++;
    }
    while (end > first && !is_whole(all, end - 1)) {
        end--;
    }
    if (end - first < LEAST_ROWS) {
        return give_up(measuring, "Prometheus has its load, CPU and replicas together for under %d minutes",
                       LEAST_ROWS);
    }
    Observed *observed = measuring->collected->observed = observed_new(end - first, MEASURE_STEP_S);
    observed->dated = true;
    observed->starts_at_unix_s = measuring->history->rows.first_unix_s + (int64_t)first * MEASURE_STEP_S;
    g_ptr_array_unref(observed->readings);
    observed->readings = g_ptr_array_ref(all->readings);
    for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
        if (all->series[kind] && rows_with_values(all->series[kind] + first, observed->count) > 0) {
            observed->series[kind] = g_memdup2(all->series[kind] + first, observed->count * sizeof(double));
            rows_note_gaps(observed, kind, measuring->collected->notes);
        }
    }
    const double asked_s = (double)(measuring->source->to_unix_s - measuring->source->from_unix_s);
    const double found_s = (double)observed->count * MEASURE_STEP_S;
    if (asked_s - found_s > 2 * (double)measuring->history->window_s) {
        g_autofree char *from = rows_time_text(observed, 0);
        sentences_add(measuring->collected->notes, "Of the %s asked for, Prometheus has %s, from %s.",
                      format_duration(asked_s).text, format_duration(found_s).text, from);
    }
    return true;
}

static void measure(Measuring *measuring)
{
    if (!check_pods(measuring) || !measure_replicas(measuring)) {
        return;
    }
    g_autoptr(GArray) metrics = measuring->source->requests_query
                                    ? g_array_new(FALSE, FALSE, sizeof(RequestMetric))
                                    : request_metrics_find(measuring->history, measuring->source->counter);
    if (!choose_window(measuring, metrics) || !measure_cpu(measuring)) {
        return;
    }
    measure_load(measuring, metrics);
    measure_memory_and_throttling(measuring);
    if (trim(measuring)) {
        measure_containers(measuring);
    }
}

Collected *measure_workload(const MeasureSource *source, const CollectTarget *target, GError **error)
{
    g_autoptr(Collected) collected = g_new0(Collected, 1);
    collected->notes = g_ptr_array_new_with_free_func(g_free);
    collected->peak_pod_memory_bytes = NAN;
    const size_t rows = (size_t)(source->to_unix_s - source->from_unix_s) / MEASURE_STEP_S + 2 * MARGIN_ROWS;
    g_auto(PodHistory) history = {.queries = {.client = source->client, .notes = collected->notes},
                                  .target = target,
                                  .cluster = source->cluster,
                                  .rows = {source->from_unix_s - MOST_WINDOW_S, MEASURE_STEP_S, rows}};
    pod_history_find(&history);
    g_autoptr(Observed) all = observed_new(rows, MEASURE_STEP_S);
    const size_t container_count = target->containers ? g_strv_length((char **)target->containers) : 0;
    g_autofree double *container_cores = g_new0(double, rows *container_count);
    measure(&(Measuring){source, &history, all, collected, container_count, container_cores});
    if (history.queries.error) {
        g_propagate_error(error, g_steal_pointer(&history.queries.error));
        return NULL;
    }
    collected->partial = history.queries.partial;
    return g_steal_pointer(&collected);
}

void collected_free(Collected *collected)
{
    g_clear_pointer(&collected->observed, observed_free);
    g_free(collected->why_not);
    g_free(collected->requests_from);
    g_free(collected->containers);
    g_ptr_array_unref(collected->notes);
    g_free(collected);
}
