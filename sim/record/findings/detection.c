/* Runs the detectors: over a spec alone, or as an observer of a run. */
#include "sim/record/findings/causes.h"
#include "sim/record/findings/detector.h"
#include "sim/record/recorders.h"

#define ADDRESS_OF(detector) &(detector),
static const Detector *const DETECTORS[] = {EACH_DETECTOR(ADDRESS_OF)};

#define DETECTOR_COUNT G_N_ELEMENTS(DETECTORS)

typedef struct {
    void *states[DETECTOR_COUNT];
    WorkloadView at_sync, at_minute;
    TimeMs sync_ms, minute_ms;
    GHashTable *probed_out;  /* the numbers of the pods that had listened, and are out by a probe; or NULL */
    guint probed_out_before; /* as the interval under way began */
    bool lacked_pods;
} Watch;

/* The rows that have a certain function, as most have none. */
typedef struct {
    size_t count;
    size_t rows[DETECTOR_COUNT];
} Listeners;

typedef struct {
    Listeners synced, interval_passed, on_event, decided;
    const Spec *spec;
    GraphStats *graph; /* NULL without calls */
    Result *result;    /* NULL without a run */
    Watch watches[];   /* one for each workload */
} Detection;

static void list_if(Listeners *listeners, size_t row, bool listens)
{
    listeners->rows[listeners->count] = row;
    listeners->count += listens;
}

static Detection *detection_new(const Spec *spec, Result *result)
{
    Detection *detection = g_malloc0(sizeof(Detection) + spec->workload_count * sizeof(Watch));
    detection->spec = spec;
    detection->result = result;
    detection->graph = graph_stats_new(spec);
    for (size_t d = 0; d < DETECTOR_COUNT; d++) {
        list_if(&detection->synced, d, DETECTORS[d]->synced);
        list_if(&detection->interval_passed, d, DETECTORS[d]->interval_passed);
        list_if(&detection->decided, d, DETECTORS[d]->decided);
        list_if(&detection->on_event, d, DETECTORS[d]->on_event);
    }
    for (size_t i = 0; i < spec->workload_count; i++) {
        detection->watches[i].at_sync.spec = &spec->workloads[i];
        for (size_t d = 0; d < DETECTOR_COUNT; d++) {
            detection->watches[i].states[d] = g_malloc0(DETECTORS[d]->state_size);
        }
    }
    return detection;
}

static void detection_free(void *context)
{
    Detection *detection = context;
    for (size_t i = 0; i < detection->spec->workload_count; i++) {
        for (size_t d = 0; d < DETECTOR_COUNT; d++) {
            if (DETECTORS[d]->clear) {
                DETECTORS[d]->clear(detection->watches[i].states[d]);
            }
            g_free(detection->watches[i].states[d]);
        }
        g_clear_pointer(&detection->watches[i].probed_out, g_hash_table_unref);
    }
    g_clear_pointer(&detection->graph, graph_stats_free);
    g_free(detection);
}

static GPtrArray *conclude(const Detection *detection)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(finding_free);
    double failed = 0;
    for (size_t i = 0; i < detection->spec->workload_count; i++) {
        Report report = {.spec = detection->spec,
                         .workload = &detection->spec->workloads[i],
                         .result = detection->result,
                         .run = detection->result ? &detection->result->workloads[i] : NULL,
                         .lacked_pods = detection->watches[i].lacked_pods,
                         .findings = findings};
        for (size_t d = 0; d < DETECTOR_COUNT; d++) {
            DETECTORS[d]->report(detection->watches[i].states[d], &report);
        }
        const bool counts = !workload_is_internal(report.workload) || workload_is_queue(report.workload);
        failed += report.run && counts ? report.run->failed : 0;
    }
    causes_arrange(findings, failed);
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        finding_show_fix(finding, FIX_UNTRIED, finding->fixes->len > 0 ? finding->fixes->pdata[0] : NULL,
                         NULL);
    }
    return findings;
}

GPtrArray *findings_in_spec(const Spec *spec)
{
    Detection *detection = detection_new(spec, NULL);
    GPtrArray *findings = conclude(detection);
    detection_free(detection);
    return findings;
}

static void note_probes(Watch *watch, const Event *event)
{
    void *pod = GUINT_TO_POINTER(event->pod); /* NOLINT(performance-no-int-to-ptr) */
    const EventKind kind = event->kind;
    if (kind == EVENT_POD_UNREADY || (kind == EVENT_POD_PROBE_KILLED && event->listening)) {
        watch->probed_out = watch->probed_out ? watch->probed_out : g_hash_table_new(NULL, NULL);
        g_hash_table_add(watch->probed_out, pod);
    } else if (watch->probed_out && (kind == EVENT_POD_READY || kind == EVENT_POD_DELETED)) {
        g_hash_table_remove(watch->probed_out, pod);
    }
}

/* Probes also fail in pods that have room on average, and then they are the cause of what follows. */
static void note_lack(Watch *watch, const Interval *interval)
{
    const double pods =
        fmax(interval->ready_pods, (double)interval->before->ready + watch->probed_out_before);
    watch->lacked_pods |= interval->overloaded && pods > 0 && !interval_load_fits(interval, pods);
    /* Under CPU contention, what the pods could serve by themselves says nothing. */
    watch->lacked_pods |= interval->now->contended_s - interval->before->contended_s > interval->span_s / 2;
    watch->probed_out_before = watch->probed_out ? g_hash_table_size(watch->probed_out) : 0;
}

static void on_event(void *context, const Event *event)
{
    Detection *detection = context;
    if (event->workload == EVERY_WORKLOAD || event->at_ms < 0) {
        return;
    }
    Watch *watch = &detection->watches[event->workload];
    note_probes(watch, event);
    for (size_t i = 0; i < detection->on_event.count; i++) {
        const size_t d = detection->on_event.rows[i];
        DETECTORS[d]->on_event(watch->states[d], watch->at_sync.spec, event);
    }
}

static void decided(void *context, const World *world G_GNUC_UNUSED, const Decision *decision)
{
    Detection *detection = context;
    for (size_t i = 0; i < detection->decided.count; i++) {
        const size_t d = detection->decided.rows[i];
        DETECTORS[d]->decided(detection->watches[decision->workload].states[d], decision);
    }
}

static void pass_interval(const Detection *detection, Watch *watch, const Interval *interval)
{
    note_lack(watch, interval);
    for (size_t i = 0; i < detection->interval_passed.count && interval->span_s > 0; i++) {
        const size_t d = detection->interval_passed.rows[i];
        DETECTORS[d]->interval_passed(watch->states[d], interval);
    }
}

static void add_demand(const GraphStats *graph, size_t workload, Interval *interval)
{
    if (workload_is_internal(interval->now->spec)) {
        interval->demand_rps = fmax(interval->rps, graph_stats_service(graph, workload)->demand_rps);
    }
}

static void hpa_synced(void *context, const World *world, const HpaSyncReport *report)
{
    Detection *detection = context;
    const HpaDecision *decision = report->decision;
    if (report->index > 0 || decision->at_ms < 0) {
        return;
    }
    Watch *watch = &detection->watches[report->workload];
    const WorkloadView view = world_workload(world, report->workload);
    Sync sync = {
        .kubernetes = &detection->spec->kubernetes,
        .hpa = report->hpa,
        .flags = report->flags,
        .decision = decision,
        .winner = decision->outcome == HPA_OUTCOME_DECIDED ? &decision->proposals[decision->winner] : NULL,
        .since = interval_between(&watch->at_sync, watch->sync_ms, &view, decision->at_ms),
    };
    if (detection->graph) {
        interval_add_call_delay(&sync.since,
                                graph_stats_take_delay_s(detection->graph, world, report->workload));
        add_demand(detection->graph, report->workload, &sync.since);
    }
    for (size_t i = 0; i < detection->synced.count; i++) {
        const size_t d = detection->synced.rows[i];
        DETECTORS[d]->synced(watch->states[d], &sync);
    }
    pass_interval(detection, watch, &sync.since);
    watch->at_sync = view;
    watch->sync_ms = decision->at_ms;
}

static void pass_minute(Detection *detection, size_t workload, const WorkloadView *view, TimeMs now_ms)
{
    Watch *watch = &detection->watches[workload];
    Interval minute = interval_between(&watch->at_minute, watch->minute_ms, view, now_ms);
    if (detection->graph) {
        minute.calls = graph_stats_calls(detection->graph, workload);
        double delay_s = 0;
        for (size_t i = 0; i < view->spec->app.model.call_count; i++) {
            delay_s += minute.calls[i].delay_s;
        }
        interval_add_call_delay(&minute, delay_s);
        add_demand(detection->graph, workload, &minute);
    }
    for (size_t d = 0; d < DETECTOR_COUNT; d++) {
        if (DETECTORS[d]->minute_passed) {
            DETECTORS[d]->minute_passed(watch->states[d], &minute);
        }
    }
    if (view->spec->hpa_count == 0) {
        pass_interval(detection, watch, &minute);
        watch->at_sync = *view;
    }
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    Detection *detection = context;
    if (detection->graph) {
        graph_stats_update(detection->graph, world, now_ms);
    }
    for (size_t i = 0; i < detection->spec->workload_count; i++) {
        Watch *watch = &detection->watches[i];
        const WorkloadView view = world_workload(world, i);
        if (now_ms > 0) {
            pass_minute(detection, i, &view, now_ms);
        } else {
            watch->at_sync = view;
        }
        watch->at_minute = view;
        watch->minute_ms = now_ms;
    }
}

static void finish(void *context)
{
    Detection *detection = context;
    detection->result->findings = conclude(detection);
}

Recorder findings_recorder(Result *result)
{
    return (Recorder){.observer = {.context = detection_new(result->spec, result),
                                   .on_event = on_event,
                                   .hpa_synced = hpa_synced,
                                   .decided = decided,
                                   .tick_ms = MINUTE_MS,
                                   .tick = tick},
                      .release = detection_free,
                      .finish = finish};
}
