/* Pods get less CPU than they want: from their own limit, or from their neighbours on a node. */
#include "sim/record/findings/detector.h"
#include "sim/record/findings/node_advice.h"

/* Of what the limit allows: a load that fills it. */
#define AT_LIMIT_SHARE 0.9

/* Throttling makes requests slow if it takes this share of their time, and more than a user would overlook.
 */
#define SLOWING_SHARE (1.0 / 3)
#define SLOWING_S 0.01

/* Over fewer periods, one costly request would decide. */
#define LEAST_PERIODS (NOTABLE_S / CPU_QUOTA_PERIOD_S)

/* The time during which pods were short of CPU in one way. */
typedef struct {
    IntervalStats intervals;
    const WorkloadSpec *workload; /* the version in force */
    double pod_rps;               /* the most that a pod was offered */
    double periods, throttled_periods, inflight_s, throttled_s;
} Shortage;

typedef struct {
    Shortage at_limit; /* the load fills the limit */
    Shortage slowed;   /* it fits on average, but not into single periods */
    Shortage by_node;
    bool slowed_start; /* a node has */
    /* The start of the periods that are yet to be judged. */
    WorkloadView pending;
    double pending_s;
} Throttling;

typedef struct {
    size_t container;
    size_t scope; /* that container, or WHOLE_POD */
    double cores;
} CpuLimit;

static double cpu_per_request_s(const WorkloadSpec *workload, size_t container)
{
    return container == workload->pod.main ? workload->app.model.cpu_per_request.mean_s
                                           : workload->app.containers[container].cpu_per_request_s;
}

static double wanted_cores(const WorkloadSpec *workload, size_t container, double rps)
{
    return workload->app.containers[container].idle_cores + rps * cpu_per_request_s(workload, container);
}

static CpuLimit limit_in_force(const WorkloadSpec *workload)
{
    const PodTemplate *pod = &workload->pod;
    const size_t container = workload_limiting_container(&workload->app, pod);
    const double own = (double)pod->containers[container].limits.of[RESOURCE_CPU] / 1000;
    const double cores = container == pod->main ? pod_template_limit_cores(pod, container) : own;
    return (CpuLimit){container, cores == own ? container : WHOLE_POD, cores};
}

static bool sizes_itself_to_limit(const AppSpec *app)
{
    return app->cores == 0 && app->node_cores == 0;
}

static bool is_at_limit(const Interval *interval)
{
    const WorkloadSpec *workload = interval->now->spec;
    const AppSpec *app = &workload->app;
    const TrafficPodState pod = workload_pod_state(app, &workload->pod);
    /* Where the app's own cores or workers run out about as soon, the limit is not to blame. */
    const TrafficPodState unlimited =
        capacity_unlimited_pod(sizes_itself_to_limit(app) ? MAX(pod.cores, APP_DEFAULT_CORES) : pod.cores);
    const bool binds = interval->pod_rps < OVERLOAD_SHARE * capacity_rps(&app->model, &unlimited);
    const double used_s = interval->now->traffic.cpu_s - interval->before->traffic.cpu_s;
    const double allowed_s = capacity_cores(&pod) * interval->span_s * fmax(interval->ready_pods, 1);
    /* Wasted work and cold pods fill any limit, and have findings of their own. */
    const double asked_s = interval->rps * interval->span_s * app->model.cpu_per_request.mean_s;
    return binds && interval->ready_pods > 0 && fmin(used_s, asked_s) >= AT_LIMIT_SHARE * allowed_s;
}

static bool is_slowed(const Interval *interval)
{
    const TrafficTotals *before = &interval->before->traffic, *now = &interval->now->traffic;
    const double throttled_s = now->throttled_s - before->throttled_s;
    return throttled_s > SLOWING_SHARE * (now->inflight_s - before->inflight_s) &&
           throttled_s > SLOWING_S * (now->requests - before->requests);
}

static void shortage_add(Shortage *shortage, const Interval *interval, double length_s)
{
    interval_stats_add(&shortage->intervals, interval, length_s);
    shortage->workload = interval->now->spec;
    const int32_t pods = MAX(interval->before->pods - interval->before->pending, 1);
    shortage->pod_rps = fmax(shortage->pod_rps, interval->rps / fmax(fmin(interval->ready_pods, pods), 1));
    const TrafficTotals *before = &interval->before->traffic, *now = &interval->now->traffic;
    shortage->periods += now->periods - before->periods;
    shortage->throttled_periods += now->throttled_periods - before->throttled_periods;
    shortage->inflight_s += now->inflight_s - before->inflight_s;
    shortage->throttled_s += now->throttled_s - before->throttled_s;
}

/* In an overload it is the queue that makes requests slow, whether the pod is throttled or not. */
static void note_periods(Throttling *throttling, const Interval *latest)
{
    WorkloadView *pending = &throttling->pending;
    if (!pending->spec || pending->traffic.periods == latest->before->traffic.periods) {
        *pending = *latest->before;
        throttling->pending_s = latest->start_s;
    }
    if (latest->overloaded || pending->spec != latest->now->spec) {
        pending->spec = NULL;
    } else if (latest->now->traffic.periods - pending->traffic.periods >= LEAST_PERIODS) {
        const Interval whole = interval_between(pending, time_from_s(throttling->pending_s), latest->now,
                                                time_from_s(latest->start_s + latest->span_s));
        if (is_slowed(&whole)) {
            shortage_add(&throttling->slowed, &whole, whole.span_s);
        }
        pending->spec = NULL;
    }
}

static void note(void *state, const Interval *interval)
{
    Throttling *throttling = state;
    if (is_at_limit(interval)) {
        shortage_add(&throttling->at_limit, interval, interval->span_s);
    }
    note_periods(throttling, interval);
    const double contended_s = interval->now->contended_s - interval->before->contended_s;
    if (contended_s > 0) {
        /* The pods' own capacity says nothing here, so look at the queue. */
        Interval slowed = *interval;
        slowed.overloaded |= interval->now->traffic.waiting > fmax(interval->rps, 1);
        shortage_add(&throttling->by_node, &slowed, contended_s);
    }
}

static void note_start(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Event *event)
{
    ((Throttling *)state)->slowed_start |= event->starved_cores > 0;
}

static int64_t rounded_up_milli(double cores)
{
    return llround(fmin(ceil(10 * cores), 1e9)) * 100;
}

/* What a container wants in a busy period. Beside one costly request, those that run in it are a Poisson
 * number, so their CPU has the mean n c and the variance n c^2 (1 + cv^2); allow three standard deviations.
 * No request takes more than the period, and the app no more than its cores and workers. */
static double burst_cores(const WorkloadSpec *workload, size_t container, double rps)
{
    const AppSpec *app = &workload->app;
    const Dist *cost = &app->model.cpu_per_request;
    const double others = rps * fmax(cost->mean_s, CPU_QUOTA_PERIOD_S);
    const double each = fmin(cost->mean_s / CPU_QUOTA_PERIOD_S, 1);
    const double cores =
        fmin(each * (1 + 3 * cost->cv), 1) + each * (others + 3 * sqrt(others * (1 + cost->cv * cost->cv)));
    const double usable = sizes_itself_to_limit(app) ? cores : workload_pod_state(app, &workload->pod).cores;
    return wanted_cores(workload, container, fmin(cores, fmin(usable, app->model.workers)) / cost->mean_s);
}

static void suggest_limit(Report *report, const Shortage *shortage, const CpuLimit *limit)
{
    const WorkloadSpec *workload = shortage->workload;
    const double wanted = wanted_cores(workload, limit->container, shortage->pod_rps);
    const double cores = fmax(fmax(wanted, limit->cores) / SUGGESTED_SHARE,
                              burst_cores(workload, limit->container, shortage->pod_rps));
    const int64_t node_milli = largest_node_milli(&report->spec->cluster, &workload->pod);
    const int64_t milli = MIN(rounded_up_milli(cores), node_milli);
    if (1000 * wanted > (double)node_milli) {
        report_fix_more(report, "The largest node has %s for pods, so it takes more pods or larger nodes.",
                        format_cpu((double)node_milli / 1000).text);
    }
    if (milli > llround(1000 * limit->cores)) {
        report_set_resource(report, limit->scope, "limits", RESOURCE_CPU, milli);
    }
}

static void report_limit(Report *report, const Shortage *shortage)
{
    const WorkloadSpec *workload = shortage->workload;
    const ServerModel *model = &workload->app.model;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const CpuLimit limit = limit_in_force(workload);
    report_raise(report, CODE_THROTTLED, interval_stats_level(&shortage->intervals),
                 "The CPU limit of %s, %s, held the pods back for %s, first at %s. It lets a pod serve %s "
                 "requests a second; one was offered up to %s, which takes %s.",
                 format_container(&workload->pod, limit.scope).text, format_cpu(limit.cores).text,
                 format_duration(shortage->intervals.total_s).text,
                 format_time(shortage->intervals.periods.first_s).text,
                 format_number(capacity_rps(model, &pod)).text, format_number(shortage->pod_rps).text,
                 format_cpu(wanted_cores(workload, limit.container, shortage->pod_rps)).text);
    if (shortage->throttled_periods > 0) {
        report_more(report, "%s of the CPU periods were throttled.",
                    format_percent(fmin(shortage->throttled_periods / shortage->periods, 1)).text);
    }
    report_more(report, "Metrics show only the CPU that was used.");
    report_harm(report, &shortage->intervals);
    report_fix(report, "Raise the CPU limit or remove it.");
    const TrafficPodState unlimited = capacity_unlimited_pod(pod.cores);
    if (!sizes_itself_to_limit(&workload->app) && shortage->pod_rps > capacity_rps(model, &unlimited)) {
        report_fix_more(report,
                        "The app's cores and workers allow only %s a second, so it also needs more pods.",
                        format_count(capacity_rps(model, &unlimited), "request").text);
    }
    suggest_limit(report, shortage, &limit);
}

static void report_slowed(Report *report, const Shortage *shortage)
{
    const WorkloadSpec *workload = shortage->workload;
    const CpuLimit limit = limit_in_force(workload);
    const double quota_s = limit.cores * CPU_QUOTA_PERIOD_S;
    const double cost_s = cpu_per_request_s(workload, limit.container);
    report_raise(
        report, CODE_THROTTLED, interval_stats_level(&shortage->intervals),
        "The CPU limit of %s, %s, made requests slow for %s, first at %s: %s of the CPU periods were "
        "throttled, and that took %s of the requests' time. The limit grants %s of CPU in each %s, "
        "and %s %s%s. A pod's mean use, at most %s, does not show this.",
        format_container(&workload->pod, limit.scope).text, format_cpu(limit.cores).text,
        format_duration(shortage->intervals.total_s).text,
        format_time(shortage->intervals.periods.first_s).text,
        format_percent(fmin(shortage->throttled_periods / shortage->periods, 1)).text,
        format_percent(shortage->throttled_s / shortage->inflight_s).text, format_duration(quota_s).text,
        format_duration(CPU_QUOTA_PERIOD_S).text, cost_s > quota_s ? "one request needs" : "requests of",
        format_duration(cost_s).text, cost_s > quota_s ? "" : " that come close together spend it early",
        format_cpu(wanted_cores(workload, limit.container, shortage->pod_rps)).text);
    report_during(report, &shortage->intervals);
    if (interval_stats_level(&shortage->intervals) == LEVEL_WARNING) {
        report_harm(report, &shortage->intervals);
    }
    report_fix(report, "Raise the CPU limit until a busy period fits into it, or remove it.");
    suggest_limit(report, shortage, &limit);
}

static void report_contention(Report *report, const Shortage *shortage, bool slowed_start)
{
    const WorkloadSpec *workload = shortage->workload;
    const PodTemplate *pod = &workload->pod;
    const TrafficPodState alone = workload_pod_state(&workload->app, pod);
    const AppSpec *app = &workload->app;
    /* Cold pods and abandoned work burn more than the new requests alone would. */
    const double stretch = (app->warmup_ms > 0 ? app->warmup_slowdown : 1) *
                           (app->model.serves_abandoned ? app->model.retries + 1.0 : 1);
    const double rps = fmin(stretch * shortage->pod_rps, capacity_rps(&app->model, &alone));
    double wanted = 0;
    for (size_t i = 0; i < pod->container_count; i++) {
        wanted += wanted_cores(workload, i, rps);
    }
    const double request = (double)pod_template_requests(pod).of[RESOURCE_CPU] / 1000;
    /* A pod within its request gets what it wants, so if the load fits, it was a start that had not ended. */
    const double startup = fmin(app->startup_cores, pod_template_limit_cores(pod, pod->main));
    const bool by_start = startup > wanted && (slowed_start || wanted <= request);
    wanted = by_start ? startup : wanted;
    report_raise(report, CODE_THROTTLED, interval_stats_level(&shortage->intervals),
                 "CPU contention on a node held pods below what they wanted for %s, first at %s. A node "
                 "shares its CPU "
                 "by requests: a pod requests %s, and %s %s.",
                 format_duration(shortage->intervals.total_s).text,
                 format_time(shortage->intervals.periods.first_s).text, format_cpu(request).text,
                 by_start ? "starts slowly with less than" : "its load called for up to",
                 format_cpu(wanted).text);
    report_harm(report, &shortage->intervals);
    report_latest(report)->kind.follows = NODES_FULL; /* more pods on the same nodes would only contend too */
    report_latest(report)->shared = g_strdup("nodes");
    report_fix(report,
               "Request the CPU that a pod uses, so that the scheduler spreads the pods. That may take more "
               "nodes%s.",
               workload_is_autoscaled(workload) ? ", and it moves a Utilization target" : "");
    const int64_t node_milli = largest_node_milli(&report->spec->cluster, pod);
    const int64_t milli = MIN(rounded_up_milli(1.1 * fmax(wanted, request)), node_milli);
    if (1000 * wanted > (double)node_milli) {
        report_fix_more(report, "No node has that much, so it also takes more pods or larger nodes.");
    }
    report_nodes_for(report, pod, milli);
    report_raise_request(report, pod, RESOURCE_CPU, milli);
}

static void report_throttling(const void *state, Report *report)
{
    const Throttling *throttling = state;
    if (throttling->at_limit.intervals.total_s >= NOTABLE_S) {
        report_limit(report, &throttling->at_limit);
    } else if (throttling->slowed.intervals.total_s >= NOTABLE_S) {
        report_slowed(report, &throttling->slowed);
    }
    if (throttling->by_node.intervals.total_s >= NOTABLE_S) {
        report_contention(report, &throttling->by_node, throttling->slowed_start);
    }
}

const Detector DETECT_THROTTLED = {.state_size = sizeof(Throttling),
                                   .interval_passed = note,
                                   .on_event = note_start,
                                   .report = report_throttling};
