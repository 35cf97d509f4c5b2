#include "sim/engine/metrics/collector.h"

#include "models/metrics/series.h"
#include "sim/engine/metrics/outage.h"
#include "sim/engine/metrics/signals.h"
#include "sim/engine/metrics/watch.h"

/* A rate that is "read afresh" still needs samples: this many in its window. */
enum {
    SAMPLES_IN_FRESH_WINDOW = 30
};

typedef struct {
    Series *series;
    TrafficUsage read; /* the traffic's counter at the last scrape, as `completed` */
    double counter;    /* as exported, with sampling noise */
} Track;

struct Collector {
    Workload *workload;
    const char *name;
    const MetricSource *source;
    bool per_pod;
    Timer timer;
    Track whole;
    Track latency_sum; /* where `whole` counts the requests served */
    GHashTable *pods;  /* Pod to Track, if each pod has a value of its own */
    Watch *watch;
};

static bool is_counter(const Collector *collector)
{
    return collector->source->signal == SIGNAL_RPS || collector->source->signal == SIGNAL_LATENCY;
}

static TimeMs period_ms(const Collector *collector)
{
    const MetricSource *source = collector->source;
    if (source->scrape_period_ms == 0 && !is_counter(collector)) {
        return 0;
    }
    const TimeMs wanted_ms =
        source->scrape_period_ms > 0 ? source->scrape_period_ms : source->window_ms / SAMPLES_IN_FRESH_WINDOW;
    return MAX(time_floor(wanted_ms), SECOND_MS);
}

static Track track_new(const Collector *collector)
{
    return (Track){.series = series_new(is_counter(collector) ? collector->source->window_ms : 0)};
}

static void free_pod_track(gpointer data)
{
    Track *track = data;
    series_free(track->series);
    g_free(track);
}

static Track *pod_track(Collector *collector, const Pod *pod)
{
    Track *track = g_hash_table_lookup(collector->pods, pod);
    if (!track) {
        track = g_new(Track, 1);
        *track = track_new(collector);
        g_hash_table_insert(collector->pods, (gpointer)pod, track);
    }
    return track;
}

static void count(Track *track, Traffic *traffic, TrafficUsage read, TimeMs at_ms)
{
    const double increase = traffic_sample_usage(traffic, traffic_usage_since(read, track->read)).completed;
    track->counter += MAX(increase, 0);
    track->read = read;
    series_add(track->series, at_ms, track->counter);
}

static void scrape_pod(Collector *collector, const Pod *pod, TimeMs now_ms)
{
    Traffic *traffic = collector->workload->traffic;
    Track *track = pod_track(collector, pod);
    if (collector->source->signal == SIGNAL_RPS) {
        count(track, traffic, traffic_pod_usage(traffic, pod->traffic, time_floor(now_ms)), now_ms);
        return;
    }
    const TrafficPodLoad load = traffic_sample_pod_load(traffic, pod->traffic);
    const double workers = collector->workload->spec->app.model.workers;
    const double value =
        collector->source->signal == SIGNAL_INFLIGHT ? load.inflight : fmin(load.busy_workers / workers, 1);
    series_add(track->series, now_ms, value * collector->source->scale);
}

/* The pods that export metrics. */
static int32_t listeners(const Workload *workload)
{
    int32_t listening = 0;
    for (guint i = 0; i < workload->pods->len; i++) {
        listening += pod_is_listening(workload_pod(workload, i));
    }
    return listening;
}

static double gauge(Collector *collector, const TrafficTotals *totals)
{
    const Workload *workload = collector->workload;
    const ServerModel *model = &workload->spec->app.model;
    const MetricSource *source = collector->source;
    if (source->signal == SIGNAL_SCRIPT) {
        return watch_call(collector->watch, source->script) * source->scale;
    }
    const bool by_pods =
        collector->per_pod || source->needs_pods || source->signal == SIGNAL_WORKER_UTILIZATION;
    Signals now = {.pods = by_pods ? listeners(workload) : 1,
                   .inflight = totals->inflight,
                   .backlog = signals_backlog(model, totals)};
    if (source->waiting_only) {
        now.backlog = totals->waiting;
    }
    for (guint i = 0; source->signal == SIGNAL_WORKER_UTILIZATION && i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        now.busy_workers +=
            pod_is_listening(pod) ? traffic_sample_pod_load(workload->traffic, pod->traffic).busy_workers : 0;
    }
    return signals_source_value(&now, model, source, collector->per_pod);
}

/* Nothing reports the requests that went to a dead node. */
static void leave_out_unreachable(const Workload *workload, TrafficTotals *totals)
{
    for (guint i = 0; workload->world->spec->cluster.present && i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        if (pod->unreachable && pod->has_traffic) {
            const TrafficPodLoad load = traffic_pod_load(workload->traffic, pod->traffic);
            totals->inflight = fmax(totals->inflight - load.inflight, 0);
            totals->waiting = fmax(totals->waiting - (load.inflight - load.busy_workers), 0);
        }
    }
}

static void scrape(Collector *collector)
{
    Workload *workload = collector->workload;
    const TimeMs now_ms = workload_now_ms(workload);
    workload_advance(workload);
    if (collector->pods) {
        for (guint i = 0; i < workload->pods->len; i++) {
            if (pod_is_listening(workload_pod(workload, i))) {
                scrape_pod(collector, workload_pod(workload, i), now_ms);
            }
        }
        return;
    }
    TrafficTotals totals = traffic_totals(workload->traffic);
    if (collector->source->signal == SIGNAL_RPS) {
        count(&collector->whole, workload->traffic, (TrafficUsage){.completed = totals.requests}, now_ms);
    } else if (collector->source->signal == SIGNAL_LATENCY) {
        count(&collector->whole, workload->traffic, (TrafficUsage){.completed = totals.served}, now_ms);
        count(&collector->latency_sum, workload->traffic, (TrafficUsage){.completed = totals.latency_sum_s},
              now_ms);
    } else {
        leave_out_unreachable(workload, &totals);
        series_add(collector->whole.series, now_ms, gauge(collector, &totals));
    }
}

bool collector_is_down(const Collector *collector)
{
    return outage_hides(collector->workload, OUTAGE_EXTERNAL, collector->name);
}

static void tick(void *owner)
{
    Collector *collector = owner;
    Clock *clock = &collector->workload->world->clock;
    if (!collector_is_down(collector)) {
        scrape(collector);
    }
    clock_set(clock, &collector->timer, clock->now_ms + period_ms(collector), PRIORITY_METRICS, tick,
              collector);
}

/* Fills in the scrapes before time 0, of a gauge at `value` or a counter that grew by that much a second. */
static void backfill(const Collector *collector, Track *track, double value, TimeMs first_ms, TimeMs age_ms)
{
    const TimeMs step_ms = period_ms(collector);
    const TimeMs last_ms = first_ms % step_ms - step_ms;
    if (!is_counter(collector)) {
        series_add(track->series, last_ms, value);
        return;
    }
    const TimeMs reach_ms = MIN(collector->source->window_ms + step_ms, age_ms + last_ms);
    for (TimeMs at_ms = last_ms - reach_ms / step_ms * step_ms; reach_ms >= 0 && at_ms < 0;
         at_ms += step_ms) {
        series_add(track->series, at_ms, value * time_to_s(age_ms + at_ms));
    }
    track->counter = value * time_to_s(age_ms);
}

static void backfill_all(Collector *collector, TimeMs first_ms)
{
    const Workload *workload = collector->workload;
    const Signals *before = &workload->before_run;
    const MetricSource *source = collector->source;
    const double value = signals_source_value(before, &workload->spec->app.model, source, collector->per_pod);
    const double exported = is_counter(collector) ? value / source->scale : value;
    if (collector->pods) {
        for (guint i = 0; i < workload->pods->len; i++) {
            const Pod *pod = workload_pod(workload, i);
            if (pod_is_listening(pod)) {
                backfill(collector, pod_track(collector, pod), exported, first_ms, pod->app->pod_age_ms);
            }
        }
        return;
    }
    const TimeMs age_ms = 2 * (source->window_ms + period_ms(collector));
    if (source->signal == SIGNAL_LATENCY) {
        backfill(collector, &collector->whole, before->served_rps, first_ms, age_ms);
        backfill(collector, &collector->latency_sum, before->served_rps * before->latency_s, first_ms,
                 age_ms);
    } else if (source->signal == SIGNAL_SCRIPT) {
        scrape(collector);
    } else if (!isnan(exported)) {
        backfill(collector, &collector->whole, exported, first_ms, age_ms);
    }
}

/* Its series end with it. */
static void process_ended(const Pod *pod)
{
    const GPtrArray *collectors = pod->workload->collectors;
    for (guint i = 0; i < collectors->len; i++) {
        const Collector *collector = g_ptr_array_index(collectors, i);
        if (collector->pods) {
            g_hash_table_remove(collector->pods, pod);
        }
    }
}

static const Hooks HOOKS = {.process_ended = process_ended};

static Collector *collector_new(Workload *workload, const char *name, const MetricSource *source,
                                bool per_pod)
{
    World *world = workload->world;
    Collector *collector = g_new(Collector, 1);
    *collector = (Collector){.workload = workload, .name = name, .source = source, .per_pod = per_pod};
    collector->whole = track_new(collector);
    collector->latency_sum = track_new(collector);
    if (per_pod && (source->signal == SIGNAL_RPS || source->signal == SIGNAL_INFLIGHT ||
                    source->signal == SIGNAL_WORKER_UTILIZATION)) {
        collector->pods = g_hash_table_new_full(NULL, NULL, NULL, free_pod_track);
        world_subscribe(world, &HOOKS);
    }
    if (source->signal == SIGNAL_SCRIPT) {
        collector->watch = watch_new(workload, name);
    }
    g_ptr_array_add(workload->collectors, collector);

    const TimeMs step_ms = period_ms(collector);
    if (step_ms > 0) {
        const TimeMs now_ms = world->clock.now_ms;
        const TimeMs phase_ms =
            world_phase_ms(world, world->spec->control.scrape_phase_ms, step_ms, workload->spec->name, name);
        const TimeMs first_ms = time_floor(now_ms + SECOND_MS - 1) + phase_ms % step_ms;
        if (now_ms == 0 && workload->spec->app.start != START_FRESH) {
            backfill_all(collector, first_ms);
        }
        clock_set(&world->clock, &collector->timer, first_ms, PRIORITY_METRICS, tick, collector);
    }
    return collector;
}

void collector_free(Collector *collector)
{
    if (!collector) {
        return;
    }
    clock_stop(&collector->workload->world->clock, &collector->timer);
    g_ptr_array_remove_fast(collector->workload->collectors, collector);
    series_free(collector->whole.series);
    series_free(collector->latency_sum.series);
    g_clear_pointer(&collector->pods, g_hash_table_unref);
    watch_free(collector->watch);
    g_free(collector);
}

Collector *collector_update(Collector *collector, Workload *workload, const char *name,
                            const MetricSource *source, bool per_pod)
{
    if (collector && g_str_equal(collector->name, name) && collector->per_pod == per_pod &&
        collector->source->signal == source->signal && collector->source->window_ms == source->window_ms &&
        collector->source->scrape_period_ms == source->scrape_period_ms) {
        collector->source = source;
        return collector;
    }
    collector_free(collector);
    return collector_new(workload, name, source, per_pod);
}

static double query(const Collector *collector, const Track *track)
{
    const TimeMs now_ms = workload_now_ms(collector->workload);
    if (!is_counter(collector)) {
        return series_latest(track->series, now_ms);
    }
    const double rate = series_rate(track->series, now_ms);
    if (collector->source->signal == SIGNAL_RPS || isnan(rate)) {
        return rate * collector->source->scale;
    }
    /* The adapter turns the NaN of a window without requests into 0. */
    return rate > 0 ? series_rate(collector->latency_sum.series, now_ms) / rate * collector->source->scale
                    : 0;
}

/* False if no query would be answered now. */
static bool prepare_query(Collector *collector)
{
    const Workload *workload = collector->workload;
    if (collector_is_down(collector)) {
        return false;
    }
    if (period_ms(collector) == 0) {
        scrape(collector);
    }
    return !collector->source->needs_pods || listeners(workload) > 0;
}

double collector_read(Collector *collector)
{
    g_assert(!collector->per_pod);
    return prepare_query(collector) ? query(collector, &collector->whole) : NAN;
}

int64_t collector_to_milli(double value)
{
    /* Truncated, after a nudge that keeps 99.99999999 from becoming 99.999. */
    return (int64_t)CLAMP(value * 1000 * (1 + 1e-9), -0x1p50, 0x1p50);
}

void collector_read_pods(Collector *collector, HpaSample *samples)
{
    g_assert(collector->per_pod);
    const Workload *workload = collector->workload;
    const bool answers = prepare_query(collector);
    const double shared = answers && !collector->pods ? query(collector, &collector->whole) : NAN;
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod(workload, i);
        const Track *track = answers && collector->pods ? g_hash_table_lookup(collector->pods, pod) : NULL;
        const double value = track ? query(collector, track) : shared;
        samples[i] = (HpaSample){.present = pod_is_listening(pod) && !isnan(value),
                                 .value_milli = isnan(value) ? 0 : collector_to_milli(value),
                                 .timestamp_ms = workload_now_ms(workload)};
    }
}
