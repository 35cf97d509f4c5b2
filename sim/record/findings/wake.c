/* What goes wrong behind a proxy that holds requests while the workload is at zero. */
#include "sim/record/findings/call_advice.h"
#include "sim/record/findings/detector.h"

/* A monitor or two, and no real use. */
#define TRICKLE_RPS 0.25
/* Of the requests in flight that fill a pod, so that pods are added before it is full. */
#define TARGET_SHARE 0.7
#define LEAST_SLOW_S 120.0

static void report_rival(Report *report)
{
    const WorkloadSpec *workload = report->workload;
    const WakeSpec *wake = &workload->wake;
    if (!wake->origin || workload->range.by == &WAKE_AUTOSCALER) {
        return;
    }
    g_autofree char *rival = workload_has_hpa(workload)
                                 ? g_strdup_printf("the HPA %s (%s)", workload_hpa(workload)->spec.name,
                                                   workload_hpa(workload)->origin)
                                 : g_strdup("another autoscaler");
    report_raise(report, CODE_TWO_AUTOSCALERS, LEVEL_ERROR,
                 "%s (%s) asks for scale-to-zero, and %s scales it too.",
                 wake->route ? wake->route : "app.wake", wake->origin, rival);
    if (wake->route) {
        report_more(report,
                    "An HPA that is added later keeps it above zero (ScaleToZeroHPAConflict); one that was "
                    "there first gets the opt-in refused (ScaleToZeroError).");
    } else {
        report_more(report, "The proxy brings its own HPA, so app.wake is refused and holds no request.");
    }
    report_fix(
        report,
        "Keep one of them. To let it scale to zero, delete the other autoscaler (in a policy: remove = { "
        "\"KIND/NAME\" }). To keep that one, take out %s.",
        wake->route ? "the route's itsh.dev/scale-to-zero annotations" : "`wake`");
    report_set(report, "app.wake=false");
}

static void report_unseen(Report *report)
{
    const WorkloadSpec *workload = report->workload;
    if (!workload->add_on.answers_at_once || workload->add_on.counts_arrivals || workload->range.min > 0 ||
        !workload->keda || workload->keda->trigger_count != 1) {
        return;
    }
    report_raise(report, CODE_NEVER_WAKES, LEVEL_ERROR,
                 "The InterceptorRoute's placeholder answers at once, so requests are hardly ever sampled as "
                 "concurrent, and nothing reliably activates the workload.");
    report_fix(report, "Add a request rate to its scalingMetric.");
    report_set(report, "http.scalingMetric.requestRate.targetValue=100");
}

static void report_setup(const void *state G_GNUC_UNUSED, Report *report)
{
    report_rival(report);
    report_unseen(report);
}

const Detector DETECT_WAKE_SETUP = {.report = report_setup};

typedef struct {
    double span_s, requests;
} SparseTraffic;

typedef struct {
    SparseTraffic current, longest;
} KeptUp;

static void note_trickle(void *state, const Interval *minute)
{
    KeptUp *kept = state;
    const WorkloadView *now = minute->now;
    if (minute->rps > TRICKLE_RPS || minute->before->replicas == 0 ||
        now->replica_s - minute->before->replica_s < minute->span_s - 1e-6) {
        kept->current = (SparseTraffic){0};
        return;
    }
    kept->current.span_s += minute->span_s;
    kept->current.requests += minute->rps * minute->span_s;
    if (kept->current.span_s > kept->longest.span_s) {
        kept->longest = kept->current;
    }
}

/* From the last request until it goes to zero; negative unless a proxy lets it scale to zero. */
static double idle_time_s(const Report *report)
{
    const WorkloadSpec *workload = report->workload;
    const bool proxied = workload_scales_to_zero(workload) && workload->app.model.hold_s > 0;
    const AutoscalerSetting idle = report_setting(report, SETTING_IDLE_TIME);
    /* An HPA's window passes during the idle time, and a delay of the autoscaler's own after it. */
    const double delay_s =
        workload_has_hpa(workload) ? 0 : report_setting(report, SETTING_SCALE_DOWN_WINDOW).value;
    return proxied && idle.path ? idle.value + delay_s : -1;
}

static void report_awake(const void *state, Report *report)
{
    const SparseTraffic *trickle = &((const KeptUp *)state)->longest;
    const double idle_s = idle_time_s(report);
    if (idle_s < 0 || !report->run || trickle->span_s < 3 * fmax(idle_s, 60) || trickle->requests <= 0) {
        return;
    }
    const double gap_s = trickle->span_s / trickle->requests;
    if (gap_s > idle_s) {
        return; /* not what kept it up */
    }
    const bool mostly = trickle->span_s > report->result->duration_s / 4;
    report_raise(
        report, CODE_KEPT_AWAKE, mostly ? LEVEL_WARNING : LEVEL_INFO,
        "It stayed above zero for %s on one request every %s. Any request restarts the %s of idle time, "
        "also one from an uptime monitor or a crawler.",
        format_duration(trickle->span_s).text, format_duration(gap_s).text, format_duration(idle_s).text);
    report_fix(report,
               "Have such requests answered in front of the proxy, or send them less often than every %s; "
               "each then costs a cold start.",
               format_duration(idle_s).text);
}

const Detector DETECT_KEPT_AWAKE = {
    .state_size = sizeof(KeptUp), .minute_passed = note_trickle, .report = report_awake};

typedef struct {
    bool activating;
    TimeMs since_ms;
    TimeMs slowest_ms;
    PodTimes slowest; /* of the first pod of that activation */
    Periods periods;  /* in which held requests failed */
} Activations;

static void note_held(void *state, const Interval *interval)
{
    if (interval_failed_by(interval, FAILURE_HELD_TOO_LONG) > 0) {
        periods_add_interval(&((Activations *)state)->periods, interval);
    }
}

static void note_activation(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    Activations *activations = state;
    if (event->kind == EVENT_SCALED && (event->from == 0 || event->to == 0)) {
        activations->activating = event->from == 0;
        activations->since_ms = event->at_ms;
    } else if (event->kind == EVENT_POD_READY && activations->activating) {
        activations->activating = false;
        if (event->at_ms - activations->since_ms > activations->slowest_ms) {
            activations->slowest_ms = event->at_ms - activations->since_ms;
            activations->slowest = *event->times;
        }
    }
}

static void report_longer_hold(Report *report, double hold_s)
{
    const HttpAddOn *add_on = &report->workload->add_on;
    const bool is_short = report->workload->app.model.hold_s < hold_s;
    if (is_short && report->workload->range.by == &WAKE_AUTOSCALER) {
        report_set(report, "app.wake.hold=%.0fs", hold_s);
    } else if (is_short && add_on->hold_path) {
        report_set(report, "http.%s=%.0f%s", add_on->hold_path, hold_s,
                   g_str_has_suffix(add_on->hold_path, "Seconds") ? "" : "s");
    }
    /* A caller's timer runs through the hold and the request. */
    const double timeout_s = hold_s + slowest_request_s(report->workload);
    report_raise_timeout(report, floor(timeout_s));
}

static void report_timeout(const void *state, Report *report)
{
    const Activations *activations = state;
    if (!report->run || report->run->failed_by[FAILURE_HELD_TOO_LONG] < SOME_REQUESTS) {
        return;
    }
    const ServerModel *model = &report->workload->app.model;
    const double hold_s = fmin(model->hold_s, model->timeout_s),
                 activation_s = time_to_s(activations->slowest_ms);
    report_raise(report, CODE_WAKE_TIMEOUT, LEVEL_WARNING,
                 "%s failed after being held for %s with no pod ready.",
                 format_count(round(report->run->failed_by[FAILURE_HELD_TOO_LONG]), "request").text,
                 format_duration(hold_s).text);
    report_measured(report, &activations->periods, 0, report->run->failed_by[FAILURE_HELD_TOO_LONG]);
    if (model->timeout_s < model->hold_s) {
        report_more(report, "It was the callers who gave up (app.timeout); the proxy would hold for %s.",
                    format_duration(model->hold_s).text);
    }
    /* Before the activation is a look at the counts, and after it the endpoint's way to the proxy. */
    const double needed_s = activation_s + 1 + time_to_s(report->spec->control.endpoint_delay_ms);
    if (activations->slowest_ms == 0 || needed_s < hold_s) {
        report_more(report,
                    "No finished activation took that long: its pods were lost, or never became ready.");
        report_fix(report, "See the other findings and the event log for what kept the pods away.");
        return;
    }
    const PodTimes *pod = &activations->slowest;
    report_more(report,
                "The slowest activation took %s: %s for a node, %s for the image, %s to start and %s for the "
                "readiness probe. A retry after that succeeds.",
                format_duration(activation_s).text, format_ms(pod->scheduled_ms - pod->created_ms).text,
                format_ms(pod->pulled_ms - pod->scheduled_ms).text,
                format_ms(MIN(pod->listening_ms, pod->ready_ms) - pod->pulled_ms).text,
                format_ms(pod->ready_ms - MIN(pod->listening_ms, pod->ready_ms)).text);
    report_fix(report,
               "Shorten the longest stage%s, let callers retry, or hold requests longer if callers "
               "wait that long.",
               pod->scheduled_ms > pod->created_ms + SECOND_MS ? " (keep spare capacity on a node)" : "");
    report_longer_hold(report, 10 * ceil(1.25 * needed_s / 10));
    report_fix(report, "Keep one pod.");
    report_keep_pods(report, 1);
}

const Detector DETECT_WAKE_TIMEOUT = {.state_size = sizeof(Activations),
                                      .interval_passed = note_held,
                                      .on_event = note_activation,
                                      .report = report_timeout};

typedef struct {
    IntervalStats slow;
    double inflight_s; /* the integral, for each pod */
    int64_t cuts;      /* scale-downs to fewer pods than the load needed */
    const WorkloadSpec *workload;
} Overfilled;

static void note_overfilled(void *state, const Sync *sync)
{
    Overfilled *overfilled = state;
    const Interval *since = &sync->since;
    const HpaDecision *decision = sync->decision;
    const WorkloadSpec *workload = since->now->spec;
    if (!sync->winner || sync->hpa->owner == &HPA_AUTOSCALER || workload->app.model.hold_s <= 0 ||
        sync->hpa->sources[0].signal != SIGNAL_INFLIGHT || since->ready_pods < 1) {
        return;
    }
    const double inflight_s =
        (since->now->traffic.inflight_s - since->before->traffic.inflight_s) / since->ready_pods;
    const double full = workload_inflight_when_full(workload);
    if ((double)sync->hpa->spec.metrics[0].target / 1000 <= full) {
        return;
    }
    overfilled->workload = workload;
    overfilled->cuts += decision->after < decision->before && since->rps > decision->after * since->pod_rps;
    if (since->overloaded && inflight_s > full * since->span_s && since->now->ready >= decision->before &&
        decision->before < sync->hpa->spec.max_replicas && decision->proposed <= decision->before) {
        interval_stats_add(&overfilled->slow, since, since->span_s);
        overfilled->inflight_s += inflight_s;
    }
}

static void report_overfilled(const void *state, Report *report)
{
    const Overfilled *overfilled = state;
    if (overfilled->slow.total_s < LEAST_SLOW_S && overfilled->cuts == 0) {
        return;
    }
    const HpaSpec *hpa = &workload_hpa(overfilled->workload)->spec;
    const double full = workload_inflight_when_full(overfilled->workload);
    report_raise(report, CODE_CONCURRENCY_TOO_HIGH, LEVEL_WARNING,
                 "A pod is full at about %s requests in flight, and the target is %s.",
                 format_number(full).text, format_number((double)hpa->metrics[0].target / 1000).text);
    if (overfilled->cuts > 0) {
        report_more(report,
                    "So the HPA went down to fewer pods than the load needed (%s), and came back only once "
                    "requests had queued.",
                    format_count((double)overfilled->cuts, "time").text);
    }
    if (overfilled->slow.total_s >= LEAST_SLOW_S) {
        report_more(report,
                    "For %s the pods held %s each: requests queued, and the HPA saw no reason to add a pod.",
                    format_duration(overfilled->slow.total_s).text,
                    format_number(overfilled->inflight_s / overfilled->slow.total_s).text);
        report_harm(report, &overfilled->slow);
    }
    report_fix(report, "Set the target below what fills a pod%s.",
               overfilled->workload->wake.route ? ", in itsh.dev/scale-to-zero-target-concurrency" : "");
    report_set_target(report, hpa, 0, 1000 * (int64_t)CLAMP(TARGET_SHARE * full, 1, WAKE_MOST_CONCURRENCY));
}

const Detector DETECT_CONCURRENCY_TOO_HIGH = {
    .state_size = sizeof(Overfilled), .synced = note_overfilled, .report = report_overfilled};
