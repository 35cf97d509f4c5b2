/* Probes that make things worse: they kill a pod that is only slow, or take it out when it is needed most. */
#include "sim/record/findings/detector.h"
#include "sim/record/findings/kills.h"

typedef struct {
    Kills kills;
    int64_t starting, busy;       /* of those: before the app listened, and after */
    const WorkloadSpec *workload; /* the version in force at the latest kill before it listened */
    double starved_cores; /* the least CPU that a node left a start that was killed; 0 if none was slowed */
    bool busy_at_startup; /* the probe of the latest of the others */
} ProbeKills;

static void note_kill(void *state, const WorkloadSpec *workload, const Event *event)
{
    ProbeKills *killed = state;
    kills_note(&killed->kills, event, EVENT_POD_PROBE_KILLED);
    if (event->kind != EVENT_POD_PROBE_KILLED) {
        return;
    }
    if (event->listening) {
        killed->busy++;
        killed->busy_at_startup = g_str_equal(event->text, "startup");
    } else {
        killed->starting++;
        killed->workload = workload;
        if (event->starved_cores > 0 &&
            (killed->starved_cores == 0 || event->starved_cores < killed->starved_cores)) {
            killed->starved_cores = event->starved_cores;
        }
    }
}

static void report_impatience(Report *report, const ProbeKills *killed)
{
    const WorkloadSpec *workload = killed->workload ? killed->workload : report->workload;
    const Container *main = pod_template_main(&workload->pod);
    const Probe *probe = main->startup.present ? &main->startup : &main->liveness;
    const TimeMs startup_ms = workload_startup_ms(&workload->app, &workload->pod);
    /* Its first attempt comes up to a period after its delay. */
    const TimeMs latest_ms = probe->initial_delay_ms + probe->failure_threshold * probe->period_ms;
    const bool hopeless = probe->present && latest_ms <= startup_ms;
    if (!hopeless && killed->starting == 0) {
        return;
    }
    report_raise(report, CODE_PROBE_KILLED, hopeless ? LEVEL_ERROR : LEVEL_WARNING,
                 "The %s probe gives up %s to %s after the start, and container %s takes %s to listen%s.",
                 main->startup.present ? "startup" : "liveness", format_ms(latest_ms - probe->period_ms).text,
                 format_ms(latest_ms).text, main->name, format_ms(startup_ms).text,
                 hopeless ? ", so no new pod ever becomes ready" : "");
    if (startup_ms > workload->app.startup_ms) {
        report_more(report, "Its CPU limit stretches the start from %s.",
                    format_ms(workload->app.startup_ms).text);
    }
    double slowest_ms = (double)startup_ms;
    if (killed->starved_cores > 0) {
        slowest_ms = fmax(slowest_ms, (double)workload->app.startup_ms * workload->app.startup_cores /
                                          killed->starved_cores);
        report_more(report,
                    "CPU contention on its node left a start as little as %s of the %s that it wants "
                    "(app.startup_cpu), "
                    "and at that rate it takes %s.",
                    format_cpu(killed->starved_cores).text, format_cpu(workload->app.startup_cores).text,
                    format_duration(slowest_ms / 1000).text);
    }
    if (killed->starting > 0) {
        report_more(report, "It killed a starting container %s.",
                    format_count((double)killed->starting, "time").text);
        report_kills(report, &killed->kills);
    }
    const TimeMs period_ms = main->startup.present ? probe->period_ms : QUICK_PERIOD_S * SECOND_MS;
    const double attempts = fmin(ceil(2 * slowest_ms / (double)period_ms) + 1, INT32_MAX);
    if (main->startup.present) {
        report_fix(report, "Allow twice the start-up time.");
        report_set_in_container(report, workload->pod.main, "startupProbe.failureThreshold=%.0f", attempts);
    } else {
        report_fix(report, "Add a startup probe, on the app's own port, that allows twice that time. "
                           "Liveness waits for it.");
        report_set_in_container(
            report, workload->pod.main,
            "startupProbe={tcpSocket: {port: 8080}, periodSeconds: %d, failureThreshold: %.0f}",
            QUICK_PERIOD_S, attempts);
    }
    if (killed->starved_cores > 0) {
        report_fix(report,
                   "A higher CPU request would keep the start short, as a node shares its CPU by requests.");
    }
}

/* A TCP probe is answered by the kernel, however long the queue. */
static void spare_busy_pods(Report *report, const char *probe)
{
    const size_t main = report->workload->pod.main;
    report_fix(report, "Give the probe longer to answer than a caller waits.");
    report_set_in_container(report, main, "%s.timeoutSeconds=%.0f", probe,
                            ceil(fmin(fmax(2 * report->workload->app.model.timeout_s, 10), 300)));
    report_fix(report, "Make it a TCP probe, on the app's own port: that does not wait with the requests.");
    report_set_in_container(report, main, "%s.httpGet=null", probe);
    report_set_in_container(report, main, "%s.grpc=null", probe);
    report_set_in_container(report, main, "%s.tcpSocket={port: 8080}", probe);
    report_fix(report, "Have the app answer probes on a thread or port of their own.");
}

static void report_probe_kills(const void *state, Report *report)
{
    const ProbeKills *killed = state;
    report_impatience(report, killed);
    if (killed->busy == 0) {
        return;
    }
    report_raise(
        report, CODE_PROBE_KILLED, LEVEL_WARNING,
        "The %s probe killed a container %s when it was only busy: the probe waited behind the requests for "
        "longer than its timeout. Each kill took capacity away.",
        killed->busy_at_startup ? "startup" : "liveness", format_count((double)killed->busy, "time").text);
    report_follows_overload(report);
    report_kills(report, &killed->kills);
    spare_busy_pods(report, killed->busy_at_startup ? "startupProbe" : "livenessProbe");
}

const Detector DETECT_PROBE_KILLED = {
    .state_size = sizeof(ProbeKills), .on_event = note_kill, .report = report_probe_kills};

typedef struct {
    GHashTable *out; /* the numbers of the pods that are unready by their probe; NULL before the first */
    int64_t failures;
    guint most_out;
    int32_t most_hidden; /* of those, left out of a CPU metric */
    double first_s;
    Periods periods;
    double no_pod; /* requests that found none ready meanwhile */
    bool any_out;  /* in the interval under way */
} Cascade;

static void note_readiness(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    Cascade *cascade = state;
    void *pod = GUINT_TO_POINTER(event->pod); /* NOLINT(performance-no-int-to-ptr) */
    const EventKind kind = event->kind;
    if (kind == EVENT_POD_UNREADY) {
        if (cascade->failures++ == 0) {
            cascade->out = g_hash_table_new(NULL, NULL);
            cascade->first_s = time_to_s(time_floor(event->at_ms));
        }
        g_hash_table_add(cascade->out, pod);
        cascade->most_out = MAX(cascade->most_out, g_hash_table_size(cascade->out));
        cascade->any_out = true;
    } else if (cascade->out && (kind == EVENT_POD_READY || kind == EVENT_POD_DELETED ||
                                kind == EVENT_POD_OOM_KILLED || kind == EVENT_POD_PROBE_KILLED)) {
        g_hash_table_remove(cascade->out, pod);
    }
}

static void note_outage(void *state, const Interval *interval)
{
    Cascade *cascade = state;
    if (cascade->any_out) {
        periods_add_interval(&cascade->periods, interval);
        cascade->no_pod += interval_failed_by(interval, FAILURE_NO_READY_POD);
        cascade->any_out = g_hash_table_size(cascade->out) > 0;
    }
}

static void note_hidden(void *state, const Sync *sync)
{
    Cascade *cascade = state;
    if (cascade->out && sync->winner && hpa_metric_is_cpu(&sync->hpa->spec.metrics[sync->decision->winner])) {
        /* It also sets aside pods that are merely new. */
        const int32_t out = (int32_t)g_hash_table_size(cascade->out);
        const int32_t others = sync->since.now->pods - sync->since.now->ready - out;
        const int32_t hidden = MIN(sync->winner->unready - others, out);
        cascade->most_hidden = MAX(cascade->most_hidden, hidden);
    }
}

static void report_cascade(const void *state, Report *report)
{
    const Cascade *cascade = state;
    if (cascade->failures == 0 || workload_is_queue(report->workload)) {
        return;
    }
    const bool hurt = cascade->failures > 1 || cascade->no_pod >= SOME_REQUESTS;
    report_raise(
        report, CODE_READINESS_CASCADE, hurt ? LEVEL_WARNING : LEVEL_INFO,
        "Busy pods failed their readiness probe %s, first at %s, because it waits with the requests. "
        "That took out up to %s at once.",
        format_count((double)cascade->failures, "time").text, format_time(cascade->first_s).text,
        format_count(cascade->most_out, "pod").text);
    report_measured(report, &cascade->periods, (double)cascade->failures, cascade->no_pod);
    report_latest(report)->start_s = cascade->first_s;
    report_follows_overload(report);
    if (cascade->no_pod >= SOME_REQUESTS) {
        report_more(report, "About %s found no ready pod.", format_some_requests(cascade->no_pod).text);
    }
    if (cascade->most_hidden > 0) {
        report_more(report,
                    "The HPA left out the CPU of up to %s as unready, and so saw less load than there was.",
                    format_count(cascade->most_hidden, "pod").text);
    }
    spare_busy_pods(report, "readinessProbe");
}

static void clear_cascade(void *state)
{
    Cascade *cascade = state;
    g_clear_pointer(&cascade->out, g_hash_table_unref);
}

const Detector DETECT_READINESS_CASCADE = {.state_size = sizeof(Cascade),
                                           .synced = note_hidden,
                                           .interval_passed = note_outage,
                                           .on_event = note_readiness,
                                           .report = report_cascade,
                                           .clear = clear_cascade};
