/* The HPAs of a workload: at each sync they are shown its pods and metrics, and their decision is applied. */
#include "sim/engine/autoscaler.h"
#include "sim/engine/autoscalers/hpa_settle.h"
#include "sim/engine/autoscalers/keda.h"
#include "sim/engine/metrics/collector.h"
#include "sim/engine/metrics/outage.h"
#include "sim/engine/metrics/resource_metrics.h"
#include "sim/engine/pods/pod_prefetch.h"

typedef struct {
    Workload *workload;
    size_t index;
    Hpa *hpa;
    Timer timer;
    GPtrArray *collectors; /* by metric; NULL for those that metrics-server serves */
    GArray *readings;      /* of HpaReading, by metric */
    GArray *samples;       /* of HpaSample, by metric and pod */
    bool has_selector;     /* it has got as far as claiming the pods */
    AutoscalerReading last;
} HpaAdapter;

static const AttachedHpa *attached(const HpaAdapter *adapter)
{
    return &adapter->workload->spec->hpas[adapter->index];
}

static bool is_served_by_keda(const HpaAdapter *adapter, const HpaMetric *metric)
{
    return attached(adapter)->owner == &KEDA_AUTOSCALER && !hpa_metric_is_resource(metric);
}

static HpaReading whole_reading(double value)
{
    return isnan(value) ? (HpaReading){.failed = true}
                        : (HpaReading){.value_milli = collector_to_milli(value)};
}

static HpaReading read_metric(const HpaAdapter *adapter, size_t index, HpaSample *samples)
{
    const Workload *workload = adapter->workload;
    const HpaMetric *metric = &attached(adapter)->spec.metrics[index];
    Collector *collector = g_ptr_array_index(adapter->collectors, index);
    if (is_served_by_keda(adapter, metric)) {
        return whole_reading(keda_serve_metric(workload, index));
    }
    if (outage_hides(workload, hpa_metric_is_resource(metric) ? OUTAGE_RESOURCE : OUTAGE_EXTERNAL,
                     metric->name)) {
        return (HpaReading){.failed = true};
    }
    if (hpa_metric_is_resource(metric)) {
        resource_metrics_read(workload, metric, samples);
    } else if (metric->source == HPA_SOURCE_PODS) {
        collector_read_pods(collector, samples);
    } else {
        return whole_reading(collector_read(collector));
    }
    return (HpaReading){.samples = samples};
}

static bool another_has_selector(const HpaAdapter *adapter)
{
    const HpaAdapter *first = adapter - adapter->index;
    for (size_t i = 0; i < adapter->workload->spec->hpa_count; i++) {
        if (i != adapter->index && first[i].has_selector) {
            return true;
        }
    }
    return false;
}

static HpaInput gather(HpaAdapter *adapter)
{
    Workload *workload = adapter->workload;
    const guint metrics = adapter->readings->len;
    const guint pods = workload->pods->len;
    if (adapter->samples->len <= metrics * pods) {
        g_array_set_size(adapter->samples, 2 * metrics * pods + 1);
    }
    for (guint i = 0; i < metrics; i++) {
        g_array_index(adapter->readings, HpaReading, i) =
            read_metric(adapter, i, &g_array_index(adapter->samples, HpaSample, (size_t)i * pods));
    }
    return (HpaInput){.now_ms = workload_now_ms(workload),
                      .replicas = workload->replicas,
                      .status_replicas = workload->stats.active,
                      .pods = (const HpaPod *)(const void *)workload->hpa_pods->data,
                      .pod_count = pods,
                      .readings = (const HpaReading *)(const void *)adapter->readings->data,
                      .selector_shared = another_has_selector(adapter)};
}

static AutoscalerReading summarize(const HpaSpec *spec, const HpaDecision *decision)
{
    AutoscalerReading last = {NAN,
                              decision->outcome == HPA_OUTCOME_DECIDED ? (double)decision->proposed : NAN};
    const HpaProposal *first = decision->proposals;
    if (first && first->failure == HPA_FAILURE_NONE) {
        last.sees = spec->metrics[0].target_type == HPA_TARGET_UTILIZATION
                        ? first->utilization_percent / 100.0
                        : (double)first->value_milli / 1000;
    }
    return last;
}

static void run_sync(void *owner)
{
    HpaAdapter *adapter = owner;
    Workload *workload = adapter->workload;
    World *world = workload->world;
    const AttachedHpa *hpa = attached(adapter);
    const HpaFlags *flags = &world->spec->control.hpa;
    workload_advance(workload);
    workload_prefetch_on_cluster(workload);
    const HpaInput input = gather(adapter);
    const HpaDecision *decision = hpa_sync(adapter->hpa, &hpa->spec, flags, &world->spec->kubernetes, &input);
    adapter->has_selector |=
        decision->outcome != HPA_OUTCOME_DISABLED && decision->outcome != HPA_OUTCOME_OUT_OF_BOUNDS;
    adapter->last = summarize(&hpa->spec, decision);

    const HpaSyncReport report = {.workload = workload->index,
                                  .index = adapter->index,
                                  .hpa = hpa,
                                  .flags = flags,
                                  .decision = decision,
                                  .sees = adapter->last.sees};
    for (size_t i = 0; i < world->observer_count; i++) {
        if (world->observers[i].hpa_synced) {
            world->observers[i].hpa_synced(world->observers[i].context, world, &report);
        }
    }
    workload_scale(workload, decision->after, &HPA_AUTOSCALER, false);
    clock_set(&world->clock, &adapter->timer, input.now_ms + flags->sync_period_ms, PRIORITY_AUTOSCALERS,
              run_sync, adapter);
}

static void configure(HpaAdapter *adapter)
{
    const AttachedHpa *hpa = attached(adapter);
    g_ptr_array_set_size(adapter->collectors, (gint)hpa->spec.metric_count);
    g_array_set_size(adapter->readings, (guint)hpa->spec.metric_count);
    for (size_t i = 0; i < hpa->spec.metric_count; i++) {
        const HpaMetric *metric = &hpa->spec.metrics[i];
        Collector *old = g_steal_pointer(&adapter->collectors->pdata[i]);
        if (hpa_metric_is_resource(metric) || is_served_by_keda(adapter, metric)) {
            collector_free(old);
        } else {
            adapter->collectors->pdata[i] = collector_update(
                old, adapter->workload, metric->name, &hpa->sources[i], metric->source == HPA_SOURCE_PODS);
        }
    }
}

static void *start(Workload *workload)
{
    World *world = workload->world;
    resource_metrics_start(workload);
    HpaAdapter *adapters = g_new0(HpaAdapter, workload->spec->hpa_count);
    for (size_t i = 0; i < workload->spec->hpa_count; i++) {
        HpaAdapter *adapter = &adapters[i];
        *adapter = (HpaAdapter){.workload = workload,
                                .index = i,
                                .hpa = hpa_new(),
                                .collectors = g_ptr_array_new_with_free_func((GDestroyNotify)collector_free),
                                .readings = g_array_new(FALSE, FALSE, sizeof(HpaReading)),
                                .samples = g_array_new(FALSE, FALSE, sizeof(HpaSample)),
                                .last = {NAN, NAN}};
    }
    for (size_t i = 0; i < workload->spec->hpa_count; i++) {
        configure(&adapters[i]);
        clock_set(&world->clock, &adapters[i].timer, autoscaler_first_sync_ms(workload, i),
                  PRIORITY_AUTOSCALERS, run_sync, &adapters[i]);
    }
    return adapters;
}

static void reconfigure(void *state)
{
    HpaAdapter *adapters = state;
    for (size_t i = 0; i < adapters->workload->spec->hpa_count; i++) {
        configure(&adapters[i]);
    }
}

static void release(void *state)
{
    HpaAdapter *adapters = state;
    for (size_t i = 0; i < adapters->workload->spec->hpa_count; i++) {
        hpa_free(adapters[i].hpa);
        g_ptr_array_unref(adapters[i].collectors);
        g_array_unref(adapters[i].readings);
        g_array_unref(adapters[i].samples);
    }
    g_free(adapters);
}

static AutoscalerReading reading(const void *state)
{
    return ((const HpaAdapter *)state)->last;
}

const AutoscalerAdapter HPA_ADAPTER = {.manages = workload_has_hpa,
                                       .settle = hpa_settle,
                                       .start = start,
                                       .reconfigure = reconfigure,
                                       .free = release,
                                       .reading = reading};
