#include "sim/study/fit/divergence.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "sim/spec/format.h"

/* The HPA's tolerance of 10% each way lets two runs rest about 20% apart, and rounding adds a pod. */
#define APART_SHARE 0.2
#define APART_PODS 1
#define SLACK_S 60.0    /* by which scrapes and syncs of another phase may shift a decision */
#define LEAST_S 60.0    /* of rows that are far apart */
#define JOIN_S 120.0    /* two divergences this close are one */
#define HISTORY_S 300.0 /* the default scale-down window, in which a new HPA holds its first replicas */
#define CPU_FACTOR 1.3  /* beyond which measured CPU is not what the load explains */
#define LOOSE_CPU_ERROR 0.15
#define METRIC_WINDOW_S 60.0

/* Rows from `first` to before `end`. */
typedef struct {
    size_t first, end;
    int side; /* 1: the cluster had more replicas; -1: fewer */
} Span;

static const BacktestPoint *point_at(const Fit *fit, size_t row)
{
    return &g_array_index(fit->backtest.points, BacktestPoint, row);
}

static int side_of(double measured, double lowest, double highest, double share)
{
    if (measured > highest * (1 + share) + APART_PODS) {
        return 1;
    }
    return measured * (1 + share) + APART_PODS < lowest ? -1 : 0;
}

static int near_side(const Fit *fit, size_t row)
{
    const BacktestPoint *point = point_at(fit, row);
    return side_of(point->measured, point->lowest, point->highest, 0);
}

/* The replay lacks the bursts within a row, to which the cluster reacted. Their size is guessed from the
 * noise between rows: a second difference has sqrt(1.5) times its deviation, and a median size of 0.6745 of
 * that. */
static double burst_share(const Observed *observed)
{
    const double *rps = observed->series[OBSERVED_RPS];
    g_autofree double *bends = g_new(double, observed->count);
    size_t count = 0;
    for (size_t row = 1; row + 1 < observed->count; row++) {
        bends[count] = fabs(log(rps[row] / sqrt(rps[row - 1] * rps[row + 1])));
        count += isfinite(bends[count]) ? 1 : 0;
    }
    return gsl_stats_median(bends, 1, count) / (0.6745 * sqrt(1.5)) *
           sqrt(observed->step_s / METRIC_WINDOW_S);
}

static int far_side(const Fit *fit, size_t row, double step_s, double bursts)
{
    const size_t slack = (size_t)ceil(SLACK_S / step_s);
    double lowest = INFINITY, highest = 0;
    for (size_t i = row - MIN(row, slack); i <= row + slack && i < fit->backtest.points->len; i++) {
        lowest = fmin(lowest, point_at(fit, i)->lowest);
        highest = fmax(highest, point_at(fit, i)->highest);
    }
    const bool holds_start = point_at(fit, row)->t_s <= HISTORY_S + SLACK_S &&
                             point_at(fit, row)->highest <= point_at(fit, 0)->highest;
    const int side = side_of(point_at(fit, row)->measured, lowest, highest * (1 + bursts), APART_SHARE);
    return side < 0 && holds_start ? 0 : side;
}

/* From a row that is apart: over those on its side, and over short breaks between them. */
static Span span_from(const Fit *fit, size_t first, double step_s)
{
    Span span = {first, first + 1, near_side(fit, first)};
    for (size_t row = span.end;
         row < fit->backtest.points->len && (double)(row - span.end) * step_s <= JOIN_S; row++) {
        const int side = near_side(fit, row);
        if (side == -span.side) {
            break;
        }
        span.end = side == span.side ? row + 1 : span.end;
    }
    return span;
}

/* Cuts off the ends that are only a little apart. False if too little is far apart. */
static bool narrow(const Fit *fit, Span *span, double step_s, double bursts)
{
    size_t first = span->end, last = span->first, count = 0;
    for (size_t row = span->first; row < span->end; row++) {
        if (near_side(fit, row) == span->side && far_side(fit, row, step_s, bursts) == span->side) {
            first = MIN(first, row);
            last = row;
            count++;
        }
    }
    const size_t margin = (size_t)ceil(JOIN_S / step_s);
    span->first = MAX(span->first, first - MIN(first, margin));
    span->end = MIN(span->end, last + 1 + margin);
    return (double)count * step_s >= LEAST_S;
}

/* What the measurements show over a span. */
typedef struct {
    size_t worst;         /* the row in which the replicas are furthest apart */
    double before;        /* the cluster's replicas before it came to those of that row; NAN if unknown */
    bool stood_still;     /* it was the model that moved away */
    double cpu_ratio;     /* measured CPU over what the load and the pods explain */
    double cpu_gap_share; /* of the rows */
    double unready_share; /* of the pods */
    double highest_p95_s;
    bool called_for_more; /* even the measured CPU was more than the model gives so many pods */
} Facts;

static double explained_cores(const Evidence *evidence, size_t row)
{
    const WorkloadSpec *workload = evidence->workload;
    const ContainerUse sidecars = evidence_sidecars(evidence);
    return (workload->app.model.cpu_per_request.mean_s + sidecars.cpu_per_request_s) *
               observed_load(evidence->observed, row) +
           (workload->app.containers[workload->pod.main].idle_cores + sidecars.idle_cores) *
               evidence_pods(evidence, row);
}

static void find_level(const Fit *fit, Span span, Facts *facts)
{
    const double level = point_at(fit, facts->worst)->measured;
    size_t first = facts->worst, end = first + 1;
    while (first > 0 && point_at(fit, first - 1)->measured == level) {
        first--;
    }
    while (end < fit->backtest.points->len && point_at(fit, end)->measured == level) {
        end++;
    }
    facts->before = first > 0 ? point_at(fit, first - 1)->measured : NAN;
    const bool covers_span = 2 * (MIN(end, span.end) - MAX(first, span.first)) >= span.end - span.first;
    facts->stood_still = covers_span && (first == 0 || near_side(fit, first) != span.side);
}

static Facts facts_of(const Fit *fit, const Evidence *evidence, Span span)
{
    const Observed *observed = evidence->observed;
    Facts facts = {.worst = span.first, .highest_p95_s = NAN};
    double widest = 0, cores = 0, explained = 0, pods = 0, ready = 0;
    for (size_t row = span.first; row < span.end; row++) {
        const BacktestPoint *point = point_at(fit, row);
        if (isnan(point->measured)) {
            continue;
        }
        const double gap = span.side * (point->measured - point->simulated);
        facts.worst = gap > widest ? row : facts.worst;
        widest = fmax(widest, gap);
        pods += point->measured;
        ready += evidence_pods(evidence, row);
        if (observed->series[OBSERVED_CPU_CORES][row] > 0) {
            cores += observed->series[OBSERVED_CPU_CORES][row];
            explained += explained_cores(evidence, row);
        } else if (point->measured > 0) {
            facts.cpu_gap_share += 1 / (double)(span.end - span.first);
        }
        if (observed->series[OBSERVED_P95_S]) {
            facts.highest_p95_s = fmax(facts.highest_p95_s, observed->series[OBSERVED_P95_S][row]);
        }
    }
    find_level(fit, span, &facts);
    facts.cpu_ratio = cores / explained;
    const BacktestPoint *worst = point_at(fit, facts.worst);
    facts.called_for_more =
        side_of(worst->measured, facts.cpu_ratio * worst->simulated, INFINITY, APART_SHARE) < 0;
    facts.unready_share = 1 - ready / pods;
    return facts;
}

static void append_course(GString *text, const Facts *facts, Span span, double measured)
{
    if (facts->stood_still) {
        g_string_append_printf(text, "the cluster stayed at %.0f", measured);
    } else if (span.side * (measured - facts->before) > 0) {
        g_string_append_printf(text, "the cluster went from %.0f to %.0f", facts->before, measured);
    } else {
        g_string_append_printf(text, "the cluster had %.0f", measured);
    }
    if (facts->highest_p95_s > 0) {
        g_string_append_printf(text, ", and p95 reached %s", format_duration(facts->highest_p95_s).text);
    }
}

static const char *why_fewer(const Facts *facts, double measured)
{
    if (facts->cpu_ratio < 1 / CPU_FACTOR && !facts->called_for_more) {
        return "the pods were held back by their CPU limit, their workers or a dependency, so that the "
               "autoscaler did not see the demand; or requests failed early or were cheaper";
    }
    if (facts->stood_still) {
        return "the autoscaler had no metrics (look for FailedGetResourceMetric events), was paused or "
               "removed, or had a lower maxReplicas";
    }
    if (measured < facts->before) {
        return "it was scaled down by hand or by a deploy that sets spec.replicas, or the autoscaler's "
               "settings "
               "differed from these manifests";
    }
    return "a higher target, larger requests or a slower scale-up policy than in these manifests, or metrics "
           "that were missing for some pods";
}

static const char *why_more(const Facts *facts)
{
    if (facts->cpu_ratio > CPU_FACTOR) {
        return "pods that started or restarted, as in a rollout, costlier requests, or background work";
    }
    if (facts->stood_still) {
        return "the autoscaler had no metrics for some or all pods, and then does not scale down; or it had "
               "a "
               "higher minReplicas or a longer scale-down window";
    }
    return "it was scaled up by hand or on a schedule, a burst between two rows, or a metric, target or "
           "minReplicas that is not in these manifests";
}

static char *message_of(const Fit *fit, const Evidence *evidence, Span span, const Facts *facts)
{
    const Observed *observed = evidence->observed;
    const BacktestPoint *worst = point_at(fit, facts->worst);
    GString *text = g_string_new(NULL);
    if (observed->load_from_cpu) {
        g_string_printf(text, "With %s in use", format_cpu(explained_cores(evidence, facts->worst)).text);
    } else {
        g_string_printf(text, "At %s requests a second",
                        format_number(observed_load(observed, facts->worst)).text);
    }
    g_string_append_printf(text, " the model has %s; ",
                           format_count(round(worst->simulated), "replica").text);
    append_course(text, facts, span, worst->measured);
    g_string_append_c(text, '.');
    if (facts->cpu_gap_share > 0.25) {
        g_string_append_printf(text, " CPU was not measured for %s of that time.",
                               format_percent(facts->cpu_gap_share).text);
    }
    if (facts->cpu_ratio > CPU_FACTOR || facts->cpu_ratio < 1 / CPU_FACTOR) {
        g_string_append_printf(text, " The pods used %s of the CPU that the load explains.",
                               format_percent(facts->cpu_ratio).text);
    }
    if (facts->unready_share > 0.25) {
        g_string_append_printf(
            text, " %s of the pods were not ready: look for Pending pods, failed probes and restarts.",
            format_percent(facts->unready_share).text);
    }
    g_string_append_printf(text, " Likely reasons: %s.",
                           span.side < 0 ? why_fewer(facts, worst->measured) : why_more(facts));
    if (fit->cpu_error > LOOSE_CPU_ERROR) {
        g_string_append(text,
                        " The load explains this workload's CPU only loosely, so the model may be at fault.");
    }
    return g_string_free(text, FALSE);
}

void divergences_find(Fit *fit, const Evidence *evidence)
{
    const double step_s = evidence->observed->step_s, bursts = burst_share(evidence->observed);
    for (size_t row = 0; row < fit->backtest.points->len; row++) {
        if (near_side(fit, row) == 0) {
            continue;
        }
        Span span = span_from(fit, row, step_s);
        row = span.end - 1;
        if (narrow(fit, &span, step_s, bursts)) {
            const Facts facts = facts_of(fit, evidence, span);
            const BacktestPoint *worst = point_at(fit, facts.worst);
            const Divergence divergence = {(double)span.first * step_s, (double)span.end * step_s,
                                           worst->measured, worst->simulated,
                                           message_of(fit, evidence, span, &facts)};
            g_array_append_val(fit->backtest.divergences, divergence);
        }
    }
}
