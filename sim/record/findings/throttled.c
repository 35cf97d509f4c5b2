/* Pods get less CPU than they want: from their own limit, or from their neighbours on a node. */
#include "sim/record/findings/detector.h"
#include "sim/record/findings/node_advice.h"

/* Of what the limit allows. Below it, a limit slows requests down but builds no line. */
#define AT_LIMIT_SHARE 0.9

typedef struct {
    Spell spell;
    const WorkloadSpec *workload; /* the version in force */
    double pod_rps;               /* the most that a pod was offered */
} Squeeze;

typedef struct {
    Squeeze by_limit, by_node;
    bool slowed_start; /* a node has */
} Throttling;

/* The limit that lets the fewest requests through. */
typedef struct {
    size_t scope; /* a container, or WHOLE_POD */
    double cores, idle_cores, cpu_per_request_s;
    double rps; /* INFINITY if there is none */
} Bottleneck;

static double cpu_per_request_s(const WorkloadSpec *workload, size_t container)
{
    return container == workload->pod.main ? workload->app.service.cpu_per_request.mean_s
                                           : workload->app.containers[container].cpu_per_request_s;
}

static Bottleneck tightest_limit(const WorkloadSpec *workload)
{
    const PodTemplate *pod = &workload->pod;
    Bottleneck tightest = {.rps = INFINITY};
    for (size_t i = 0; i <= pod->container_count; i++) {
        const bool whole = i == pod->container_count;
        const size_t container = whole ? pod->main : i;
        Bottleneck limit = {
            .scope = whole ? WHOLE_POD : i,
            .cores = (double)(whole ? pod->limits : pod->containers[i].limits).of[RESOURCE_CPU] / 1000,
            .idle_cores = workload->app.containers[container].idle_cores,
            .cpu_per_request_s = cpu_per_request_s(workload, container)};
        if (limit.cores > 0 && limit.cpu_per_request_s > 0) {
            limit.rps = fmax(limit.cores - limit.idle_cores, 0) / limit.cpu_per_request_s;
            tightest = limit.rps < tightest.rps ? limit : tightest;
        }
    }
    return tightest;
}

static bool is_at_limit(const Interval *interval)
{
    const WorkloadSpec *workload = interval->now->spec;
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    /* Where the app's own threads run out first, the limit is not to blame. */
    const bool binds =
        capacity_cores(&pod) < pod.cores ||
        (workload->app.cores == 0 && isfinite(tightest_limit(workload).rps) && pod.cores < APP_DEFAULT_CORES);
    const double used_s = interval->now->traffic.cpu_s - interval->before->traffic.cpu_s;
    const double allowed_s = capacity_cores(&pod) * interval->span_s * fmax(interval->ready_pods, 1);
    /* Wasted work and cold pods fill any limit, and have findings of their own. */
    const double asked_s = interval->rps * interval->span_s * workload->app.service.cpu_per_request.mean_s;
    return binds && interval->ready_pods > 0 && fmin(used_s, asked_s) >= AT_LIMIT_SHARE * allowed_s;
}

static void squeeze(Squeeze *squeezed, const Interval *interval, double length_s)
{
    spell_add(&squeezed->spell, interval, length_s);
    squeezed->workload = interval->now->spec;
    const int32_t pods = MAX(interval->before->pods - interval->before->pending, 1);
    squeezed->pod_rps = fmax(squeezed->pod_rps, interval->rps / fmax(fmin(interval->ready_pods, pods), 1));
}

static void note(void *state, const Interval *interval)
{
    Throttling *throttling = state;
    if (is_at_limit(interval)) {
        squeeze(&throttling->by_limit, interval, interval->span_s);
    }
    const double crowded_s = interval->now->crowded_s - interval->before->crowded_s;
    if (crowded_s > 0) {
        /* The pods' own capacity says nothing here, so look at the line. */
        Interval slowed = *interval;
        slowed.overloaded |= interval->now->traffic.waiting > fmax(interval->rps, 1);
        squeeze(&throttling->by_node, &slowed, crowded_s);
    }
}

static void note_start(void *state, const WorkloadSpec *workload G_GNUC_UNUSED, const Happening *happening)
{
    ((Throttling *)state)->slowed_start |= happening->starved_cores > 0;
}

static int64_t roomy_milli(double cores)
{
    return llround(fmin(ceil(10 * cores), 1e9)) * 100;
}

/* Too few pods run into any limit. Only where the limit itself blinds the HPA is it still the cause. */
static bool has_other_cause(const Report *report)
{
    return !report_has(report, "target-unreachable") &&
           (report_explains_overload(report) || report_has_wasted_work(report) ||
            report_has(report, "readiness-cascade"));
}

static void suggest_limit(Report *report, const WorkloadSpec *workload, const Bottleneck *limit,
                          double wanted)
{
    const int64_t node_milli = largest_node_milli(&report->spec->cluster, &workload->pod);
    const int64_t milli = MIN(roomy_milli(fmax(wanted, limit->cores) / SUGGESTED_SHARE), node_milli);
    if (1000 * wanted > (double)node_milli) {
        report_fix(report, "The largest node has %s for pods, so it takes more pods or larger nodes.",
                   words_cpu((double)node_milli / 1000).text);
    }
    if (milli > llround(1000 * limit->cores)) {
        report_set_resource(report, limit->scope, "limits", RESOURCE_CPU, milli);
    }
}

static void report_limit(Report *report, const Squeeze *squeezed)
{
    const WorkloadSpec *workload = squeezed->workload;
    const Bottleneck limit = tightest_limit(workload);
    const double wanted = limit.idle_cores + squeezed->pod_rps * limit.cpu_per_request_s;
    const bool symptom = has_other_cause(report);
    report_raise(
        report, "throttled", symptom ? LEVEL_INFO : spell_level(&squeezed->spell),
        "The CPU limit of %s, %s, held the pods back for %s, first by %s. It lets a pod serve %s requests a "
        "second; one was offered up to %s, which takes %s. Metrics show only the CPU that was used.",
        words_container(&workload->pod, limit.scope).text, words_cpu(limit.cores).text,
        words_duration(squeezed->spell.total_s).text, words_time(squeezed->spell.first_s).text,
        words_number(limit.rps).text, words_number(squeezed->pod_rps).text, words_cpu(wanted).text);
    if (symptom) {
        report_fix(
            report,
            "Mend the cause of the overload first: another finding names it. A higher limit only adds room.");
        return;
    }
    report_harm(report, &squeezed->spell);
    report_fix(report, "Raise the limit or remove it.");
    if (workload->app.cores > 0 &&
        squeezed->pod_rps * workload->app.service.cpu_per_request.mean_s > workload->app.cores) {
        report_fix(report, "The app can use only %s (app.cores), so it also needs more pods.",
                   words_count(workload->app.cores, "core").text);
    }
    suggest_limit(report, workload, &limit, wanted);
}

static void report_crowding(Report *report, const Squeeze *squeezed, bool slowed_start)
{
    const WorkloadSpec *workload = squeezed->workload;
    const PodTemplate *pod = &workload->pod;
    const TrafficPodState alone = workload_pod_state(&workload->app, pod);
    const AppSpec *app = &workload->app;
    /* Cold pods and abandoned work burn more than the new requests alone would. */
    const double stretch = (app->warmup_ms > 0 ? app->warmup_slowdown : 1) *
                           (app->service.serves_abandoned ? app->service.retries + 1.0 : 1);
    const double rps = fmin(stretch * squeezed->pod_rps, capacity_rps(&app->service, &alone));
    double wanted = 0;
    for (size_t i = 0; i < pod->container_count; i++) {
        wanted += workload->app.containers[i].idle_cores + rps * cpu_per_request_s(workload, i);
    }
    const double request = (double)pod_template_requests(pod).of[RESOURCE_CPU] / 1000;
    /* A pod within its request gets what it wants, so if the load fits, it was a start that had not ended. */
    const double startup = fmin(app->startup_cores, pod_template_limit_cores(pod, pod->main));
    const bool by_start = startup > wanted && (slowed_start || wanted <= request);
    wanted = by_start ? startup : wanted;
    report_raise(
        report, "throttled", spell_level(&squeezed->spell),
        "A crowded node held pods below the CPU that they wanted for %s, first by %s. It shares its CPU "
        "by requests: a pod requests %s, and %s %s.",
        words_duration(squeezed->spell.total_s).text, words_time(squeezed->spell.first_s).text,
        words_cpu(request).text, by_start ? "starts slowly with less than" : "its load called for up to",
        words_cpu(wanted).text);
    report_harm(report, &squeezed->spell);
    report_fix(report,
               "Request the CPU that a pod uses, so that the scheduler spreads the pods. That may take more "
               "nodes%s.",
               workload_is_autoscaled(workload) ? ", and it moves a Utilization target" : "");
    const int64_t node_milli = largest_node_milli(&report->spec->cluster, pod);
    const int64_t milli = MIN(roomy_milli(1.1 * fmax(wanted, request)), node_milli);
    if (1000 * wanted > (double)node_milli) {
        report_fix(report, "No node has that much, so it also takes more pods or larger nodes.");
    }
    report_nodes_for(report, pod, milli);
    report_raise_request(report, pod, RESOURCE_CPU, milli);
}

static void report_throttling(const void *state, Report *report)
{
    const Throttling *throttling = state;
    if (throttling->by_limit.spell.total_s >= NOTABLE_S) {
        report_limit(report, &throttling->by_limit);
    }
    if (throttling->by_node.spell.total_s >= NOTABLE_S) {
        report_crowding(report, &throttling->by_node, throttling->slowed_start);
    }
}

const Detector DETECT_THROTTLED = {.state_size = sizeof(Throttling),
                                   .interval_passed = note,
                                   .happened = note_start,
                                   .report = report_throttling};
