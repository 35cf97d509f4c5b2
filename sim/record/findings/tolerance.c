/* Why a metric stays off its target while nothing moves. */
#include "sim/record/findings/detector.h"

static void report_ignored(const void *state G_GNUC_UNUSED, Report *report)
{
    if (!workload_has_hpa(report->workload) || !workload_hpa(report->workload)->spec.tolerance_dropped) {
        return;
    }
    const int minor = report->spec->kubernetes.minor;
    const KubernetesGate *gate = kubernetes_gate_find("HPAConfigurableTolerance");
    const bool has_gate = minor >= gate->since_minor;
    report_raise(
        report, CODE_TOLERANCE_IGNORED, LEVEL_WARNING,
        "The HPA writes a tolerance, which Kubernetes 1.%d %s. The cluster's own %s applies both ways.",
        minor, has_gate ? "drops without a word while its feature gate is off" : "does not have",
        format_percent(report->spec->control.hpa.tolerance).text);
    if (has_gate) {
        report_fix(report,
                   "Turn the gate on in the API server and the controller manager (--feature-gates "
                   "%s=true); it is on by default from 1.%d.",
                   gate->name, gate->on_minor);
    } else {
        report_fix(report,
                   "Upgrade (--kubernetes 1.%d), or remove the field and set the controller's flag for "
                   "the whole cluster (control.tolerance).",
                   gate->on_minor);
    }
}

const Detector DETECT_TOLERANCE_IGNORED = {.report = report_ignored};

/* The run is judged in blocks at one replica count, so that a noisy sync or two do not hide a long hold. */
#define BLOCK_S 600
#define HELD_SHARE 0.8

typedef enum {
    HELD_ABOVE, /* by the band */
    HELD_BELOW,
    HELD_ROUNDED,
    HELD_KINDS,
} HeldKind;

typedef struct {
    const HpaSpec *hpa;
    size_t metric;
    int32_t replicas;
    double tolerance;
    double held_s, ratio_s; /* the latter is the integral of the ratio */
} Hold;

typedef struct {
    double block_s;
    Hold block[HELD_KINDS];
    Hold farthest[HELD_KINDS]; /* of the blocks that count */
    double total_s[HELD_KINDS];
} Holds;

static double mean_ratio(const Hold *hold)
{
    return hold->ratio_s / hold->held_s;
}

static double distance(const Hold *hold)
{
    return hold->held_s > 0 ? fabs(mean_ratio(hold) - 1) : 0;
}

static HeldKind kind_of(const Sync *sync)
{
    const HpaSpec *hpa = &sync->hpa->spec;
    const int32_t replicas = sync->decision->before;
    const double ratio = sync->winner->ratio;
    const bool may_shrink = replicas > MAX(hpa->min_replicas, 1);
    if (sync->winner->hold == HPA_HOLD_TOLERANCE) {
        if (ratio > 1 && replicas < hpa->max_replicas) {
            return HELD_ABOVE;
        }
        return may_shrink && ceil(ratio * replicas) < replicas ? HELD_BELOW : HELD_KINDS;
    }
    const bool rounded =
        sync->winner->hold == HPA_HOLD_NONE && sync->winner->replicas == replicas && ratio < 1;
    return rounded && may_shrink ? HELD_ROUNDED : HELD_KINDS;
}

/* To be near the target is what the band is for: only its outer half counts, and at least 3%. */
static void close_block(Holds *holds)
{
    for (HeldKind kind = 0; kind < HELD_KINDS; kind++) {
        const Hold *hold = &holds->block[kind];
        if (holds->block_s >= BLOCK_S && hold->held_s >= HELD_SHARE * holds->block_s &&
            distance(hold) >= fmax(hold->tolerance / 2, kind == HELD_ROUNDED ? 0.1 : 0.03)) {
            holds->total_s[kind] += hold->held_s;
            if (distance(hold) > distance(&holds->farthest[kind])) {
                holds->farthest[kind] = *hold;
            }
        }
        holds->block[kind] = (Hold){0};
    }
    holds->block_s = 0;
}

static void note(void *state, const Sync *sync)
{
    Holds *holds = state;
    if (!sync->winner || sync->decision->after != sync->decision->before) {
        close_block(holds);
        return;
    }
    const HeldKind kind = kind_of(sync);
    if (kind != HELD_KINDS) {
        Hold *hold = &holds->block[kind];
        hold->hpa = &sync->hpa->spec;
        hold->metric = sync->decision->winner;
        hold->replicas = sync->decision->before;
        hold->tolerance =
            (kind == HELD_ABOVE ? hpa_tolerance_up : hpa_tolerance_down)(hold->hpa, sync->flags);
        hold->held_s += sync->since.span_s;
        hold->ratio_s += sync->since.span_s * sync->winner->ratio;
    }
    holds->block_s += sync->since.span_s;
    if (holds->block_s >= BLOCK_S) {
        close_block(holds);
    }
}

static void raise_hold(Report *report, HeldKind kind, const Hold *hold, double total_s)
{
    const HpaMetric *metric = &hold->hpa->metrics[hold->metric];
    report_raise(
        report, kind == HELD_ROUNDED ? CODE_HELD_BY_ROUNDING : CODE_HELD_BY_TOLERANCE, LEVEL_INFO,
        "For %s or more, %s stayed off its target of %s and nothing moved; at the farthest it read %s "
        "on %s.",
        format_duration(60 * floor(total_s / 60)).text, metric->name,
        format_metric(metric, (double)metric->target).text,
        format_metric(metric, mean_ratio(hold) * (double)metric->target).text,
        format_count(hold->replicas, "pod").text);
    report_latest(report)->extent = total_s;
}

static void report_band(Report *report, const Hold *hold, double total_s, bool above)
{
    raise_hold(report, above ? HELD_ABOVE : HELD_BELOW, hold, total_s);
    report_more(report, "That is within the tolerance of %s of the target.",
                format_percent(hold->tolerance).text);
    report_fix(report, "If that matters, narrow the band, at the price of more scaling.");
    const double narrower = fmax(floor(100 * distance(hold) / 3), 1) / 100;
    if (report->spec->kubernetes.configurable_tolerance) {
        report_note_behavior(report, hold->hpa);
        report_set_in_hpa(report, "behavior.%s.tolerance=%g", above ? "scaleUp" : "scaleDown", narrower);
    } else {
        report_fix_more(report, "This cluster has only the controller's flag, which applies to every HPA.");
        report_set(report, "control.tolerance=%g", narrower);
    }
}

static void report_rounding(Report *report, const Hold *hold, double total_s)
{
    const HpaMetric *metric = &hold->hpa->metrics[hold->metric];
    const double exact = mean_ratio(hold) * hold->replicas;
    const double with_fewer = exact / (hold->replicas - 1) * (double)metric->target;
    raise_hold(report, HELD_ROUNDED, hold, total_s);
    report_more(report, "That calls for %s pods, which rounds up; one fewer would read %s.",
                format_number(exact).text, format_metric(metric, with_fewer).text);
    if (metric->target_type == HPA_TARGET_UTILIZATION && with_fewer <= MOST_TARGET_PERCENT) {
        report_fix(report, "If that is still safe, a target just above it lets the pod go.");
        report_set_target(report, hold->hpa, hold->metric, metric_round_up(metric, 1.03 * with_fewer));
    } else {
        report_fix(
            report,
            "No tolerance changes this. Smaller pods (requests.cpu) leave less unused in the last one.");
    }
}

static void report_holds(const void *state, Report *report)
{
    const Holds *holds = state;
    const HeldKind band = holds->total_s[HELD_ABOVE] >= holds->total_s[HELD_BELOW] ? HELD_ABOVE : HELD_BELOW;
    /* A long run passes through every state now and then. */
    const double least_s = fmax(time_to_s(report->spec->duration_ms) / 10, 1);
    if (holds->total_s[band] >= least_s) {
        report_band(report, &holds->farthest[band], holds->total_s[band], band == HELD_ABOVE);
    }
    if (holds->total_s[HELD_ROUNDED] >= least_s) {
        report_rounding(report, &holds->farthest[HELD_ROUNDED], holds->total_s[HELD_ROUNDED]);
    }
}

const Detector DETECT_HELD = {.state_size = sizeof(Holds), .synced = note, .report = report_holds};
