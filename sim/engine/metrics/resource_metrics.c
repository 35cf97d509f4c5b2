#include "sim/engine/metrics/resource_metrics.h"

#include "sim/engine/metrics/outage.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/pods/pod_prefetch.h"
#include "sim/engine/pods/usage.h"

/* Sampling is played out from this many of its longest gaps before time 0, so that pods are out of step. */
enum {
    GAPS_BEFORE_RUN = 8
};

static TimeMs lead_in_ms(const ControlSpec *control)
{
    return GAPS_BEFORE_RUN * MAX(2 * control->housekeeping_ms, control->scrape_period_ms);
}

static void begin_sampling(Pod *pod)
{
    Workload *workload = pod->workload;
    const TimeMs first_ms = MAX(pod->process_start_ms, -lead_in_ms(&workload->world->spec->control));
    pod->samples.sampler = kubelet_sampler(first_ms, random_bits(&workload->random));
}

const Hooks RESOURCE_METRICS_HOOKS = {.process_started = begin_sampling};

static void scrape_pod(Pod *pod, const ControlSpec *control, TimeMs at_ms)
{
    PodSamples *samples = &pod->samples;
    kubelet_sample(&samples->sampler, control->housekeeping_ms, at_ms);
    const TimeMs sample_ms = samples->sampler.latest_ms;
    const StoreOutcome outcome =
        metrics_server_store(&samples->stored, sample_ms, pod->process_start_ms, control->scrape_period_ms);
    if (outcome == STORE_UNCHANGED) {
        return;
    }
    if (outcome == STORE_SINCE_START) {
        samples->counter =
            pod->process_start_ms < 0 ? usage_counter(pod, samples->stored.previous_ms) : (TrafficUsage){0};
    }
    const TrafficUsage counter = usage_counter(pod, sample_ms);
    samples->used =
        traffic_sample_usage(pod->workload->traffic, traffic_usage_since(counter, samples->counter));
    samples->counter = counter;
    for (size_t i = 0; pod->held && i < pod->template->container_count; i++) {
        samples->held[i] = pod->held[i].sampled;
    }
}

__attribute__((flatten)) static void scrape_pods(Workload *workload, TimeMs at_ms)
{
    const ControlSpec *control = &workload->world->spec->control;
    const bool down = outage_hides(workload, OUTAGE_RESOURCE, NULL);
    for (guint i = 0; i < workload->pods->len; i++) {
        Pod *pod = workload_pod_in_turn(workload, i);
        if (down) {
            pod->samples.stored = (StoredSamples){0};
        } else if (pod_is_running(pod) && pod->process_start_ms <= at_ms) {
            scrape_pod(pod, control, at_ms);
        }
    }
}

static void tell_observers(const Workload *workload, TimeMs at_ms)
{
    const World *world = workload->world;
    for (size_t i = 0; i < world->observer_count; i++) {
        if (world->observers[i].scraped) {
            world->observers[i].scraped(world->observers[i].context, world, workload->index, at_ms);
        }
    }
}

static void scrape(void *owner)
{
    Workload *workload = owner;
    World *world = workload->world;
    workload_advance(workload);
    workload_prefetch_on_cluster(workload);
    scrape_pods(workload, world->clock.now_ms);
    workload->scraped_ms = world->clock.now_ms;
    tell_observers(workload, world->clock.now_ms);
    clock_set(&world->clock, &workload->scrape_timer,
              world->clock.now_ms + world->spec->control.scrape_period_ms, PRIORITY_METRICS, scrape,
              workload);
}

void resource_metrics_start(Workload *workload)
{
    if (timer_is_set(&workload->scrape_timer)) {
        return;
    }
    World *world = workload->world;
    const ControlSpec *control = &world->spec->control;
    const TimeMs period_ms = control->scrape_period_ms;
    const TimeMs first_ms =
        world_phase_ms(world, control->scrape_phase_ms, period_ms, "metrics-server", "phase");
    const int64_t earlier = lead_in_ms(control) / period_ms / 2;
    for (TimeMs at_ms = first_ms % period_ms - earlier * period_ms; at_ms < 0; at_ms += period_ms) {
        scrape_pods(workload, at_ms);
    }
    tell_observers(workload, first_ms % period_ms - period_ms);
    clock_set(&world->clock, &workload->scrape_timer, first_ms, PRIORITY_METRICS, scrape, workload);
}

/* The API rounds each container up to a thousandth. Rounding to millionths first keeps the slips of our own
 * arithmetic from tipping that. */
int64_t resource_metrics_container_milli(const Pod *pod, size_t container, ResourceKind resource)
{
    const PodSamples *samples = &pod->samples;
    if (resource == RESOURCE_CPU) {
        const double cores = usage_container_cores(pod, container, samples->used, samples->stored.previous_ms,
                                                   samples->stored.last_ms);
        return (int64_t)(((uint64_t)(int64_t)MIN(cores * 1e6 + 0.5, 0x1p53) + 999) / 1000);
    }
    const double held = samples->held ? samples->held[container] : 0;
    const double bytes = pod_memory_container_bytes(pod, container, held, samples->stored.last_ms);
    return (int64_t)fmin(bytes, 0x1p44) * 1000;
}

/* `container` is NULL for all of them. */
static HpaSample read_pod(const Pod *pod, ResourceKind resource, const char *container)
{
    const StoredSamples *stored = &pod->samples.stored;
    HpaSample sample = {.timestamp_ms = stored->last_ms, .window_ms = stored->last_ms - stored->previous_ms};
    if (!stored->has_pair || resource > RESOURCE_MEMORY) {
        return sample;
    }
    for (size_t i = 0; i < pod->template->container_count; i++) {
        if (!container || g_str_equal(container, pod->template->containers[i].name)) {
            sample.present = true;
            sample.value_milli += resource_metrics_container_milli(pod, i, resource);
        }
    }
    return sample;
}

__attribute__((flatten)) void resource_metrics_read(const Workload *workload, const HpaMetric *metric,
                                                    HpaSample *samples)
{
    const char *container = metric->source == HPA_SOURCE_RESOURCE ? NULL : metric->container;
    const bool usual = !container && metric->resource == RESOURCE_CPU; /* which gets a loop of its own */
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod_in_turn(workload, i);
        samples[i] = usual ? read_pod(pod, RESOURCE_CPU, NULL) : read_pod(pod, metric->resource, container);
    }
}

MetricSample resource_metrics_mean(const Workload *workload, const HpaMetric *metric)
{
    double used_milli = 0, requested_milli = 0, taken_ms = 0, pods = 0;
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        const HpaSample sample = read_pod(pod, metric->resource, NULL);
        if (sample.present && pod->ready && !pod->terminating) {
            used_milli += (double)sample.value_milli;
            requested_milli +=
                (double)pod->requests.of[metric->resource] * (metric->resource == RESOURCE_CPU ? 1 : 1000);
            taken_ms += (double)sample.timestamp_ms;
            pods++;
        }
    }
    const double whole = metric->target_type == HPA_TARGET_UTILIZATION ? requested_milli : 1000 * pods;
    return (MetricSample){whole > 0 ? used_milli / whole : NAN,
                          pods > 0 ? llround(taken_ms / pods) : TIME_NEVER};
}
