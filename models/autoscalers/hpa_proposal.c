#include "models/autoscalers/hpa_proposal.h"

#include "models/autoscalers/go_integers.h"

typedef struct {
    const HpaMetric *metric;
    const HpaReading *reading;
    const HpaFlags *flags;
    const Kubernetes *kubernetes;
    const HpaInput *input;
    double tolerance_up, tolerance_down;
} Question;

/* Sums over a set of pods, in thousandths. */
typedef struct {
    int32_t count;
    int64_t value, request;
} Totals;

typedef struct {
    Totals counted, unready;
    Totals missing; /* `value` is what stands in for their samples on the way down */
    bool lacks_request;
} Groups;

static bool within_tolerance(const Question *question, double ratio)
{
    /* The two forms round differently at the edge: 55% against 50% is outside the first only. */
    if (question->kubernetes->minor <= 32) {
        return fabs(1.0 - ratio) <= question->tolerance_up;
    }
    return 1.0 - question->tolerance_down <= ratio && ratio <= 1.0 + question->tolerance_up;
}

bool hpa_within_tolerance(const HpaSpec *spec, const HpaFlags *flags, const Kubernetes *kubernetes,
                          double ratio)
{
    return within_tolerance(&(Question){.kubernetes = kubernetes,
                                        .tolerance_up = hpa_tolerance_up(spec, flags),
                                        .tolerance_down = hpa_tolerance_down(spec, flags)},
                            ratio);
}

static void hold(HpaProposal *proposal, HpaHold why, int32_t replicas)
{
    proposal->hold = why;
    proposal->replicas = replicas;
    proposal->overflowed = false;
}

/* An overflow is negative in the controller, which then reads any negative proposal as 0. */
static void round_up(HpaProposal *proposal, double pods, bool saturates)
{
    const double whole = ceil(pods);
    proposal->overflowed = whole > INT32_MAX && !saturates;
    proposal->replicas = proposal->overflowed ? 0 : (int32_t)CLAMP(whole, 0, INT32_MAX);
}

/* groupPods: whether a CPU sample may still show the pod's start-up. */
static bool cpu_unready(const Question *question, const HpaPod *pod, const HpaSample *sample)
{
    const HpaFlags *flags = question->flags;
    const TimeMs young_after_ms = question->input->now_ms - flags->cpu_initialization_period_ms;
    if (pod->ready == POD_READY_TRUE && pod->start_ms <= young_after_ms) {
        return false;
    }
    if (pod->ready == POD_READY_ABSENT || pod->start_ms == TIME_NEVER) {
        return true;
    }
    const TimeMs start_ms = time_floor(pod->start_ms);
    const TimeMs changed_ms = time_floor(pod->ready_changed_ms);
    if (start_ms > young_after_ms) {
        return pod->ready == POD_READY_FALSE ||
               time_floor(sample->timestamp_ms) < changed_ms + sample->window_ms;
    }
    return pod->ready == POD_READY_FALSE && changed_ms < start_ms + flags->initial_readiness_delay_ms;
}

static void add(Totals *totals, Totals more)
{
    totals->count += more.count;
    totals->value = go_add(totals->value, more.value);
    totals->request = go_add(totals->request, more.request);
}

static int64_t missing_pod_value(const HpaMetric *metric, int64_t request)
{
    if (metric->target_type == HPA_TARGET_UTILIZATION) {
        return go_multiply(request, MAX(100, metric->target)) / 100;
    }
    return metric->target;
}

static Groups group_pods(const Question *question, HpaProposal *proposal)
{
    const HpaMetric *metric = question->metric;
    const bool needs_requests = metric->target_type == HPA_TARGET_UTILIZATION;
    const bool is_cpu = metric->source != HPA_SOURCE_PODS && metric->resource == RESOURCE_CPU;
    Groups groups = {0};
    TimeMs oldest_ms = TIME_NEVER;
    TimeMs newest_ms = -TIME_NEVER;
    const PodTemplate *template = NULL; /* neighbors mostly share one */
    int64_t request = 0;
    for (size_t i = 0; i < question->input->pod_count; i++) {
        const HpaPod *pod = &question->input->pods[i];
        const HpaSample *sample = &question->reading->samples[i];
        if (needs_requests && pod->template != template) {
            template = pod->template;
            request = hpa_pod_request_milli(metric, template, question->kubernetes);
            groups.lacks_request |= request == RESOURCE_UNSET;
        }
        if (pod->deleting || pod->phase == POD_PHASE_FAILED) {
            proposal->ignored++;
        } else if (pod->phase != POD_PHASE_PENDING && !sample->present) {
            add(&groups.missing, (Totals){1, missing_pod_value(metric, request), request});
        } else if (pod->phase == POD_PHASE_PENDING || (is_cpu && cpu_unready(question, pod, sample))) {
            add(&groups.unready, (Totals){1, 0, request});
        } else {
            add(&groups.counted, (Totals){1, sample->value_milli, request});
            oldest_ms = MIN(oldest_ms, sample->timestamp_ms);
            newest_ms = MAX(newest_ms, sample->timestamp_ms);
        }
    }
    proposal->counted = groups.counted.count;
    proposal->unready = groups.unready.count;
    proposal->missing = groups.missing.count;
    if (proposal->counted > 0) {
        proposal->oldest_sample_ms = oldest_ms;
        proposal->newest_sample_ms = newest_ms;
    }
    return groups;
}

/* A whole percentage, or the mean. Both are truncated. */
static int64_t level_of(const HpaMetric *metric, Totals totals)
{
    if (metric->target_type == HPA_TARGET_UTILIZATION) {
        return (int32_t)(go_multiply(totals.value, 100) / MAX(totals.request, 1));
    }
    return totals.value / totals.count;
}

/* The second pass, which assumes of each pod without a usable sample whatever argues against the change. */
static void correct_for_uncertain_pods(const Question *question, const Groups *groups, Totals totals,
                                       HpaProposal *proposal)
{
    const int32_t current = question->input->replicas;
    const double first = proposal->ratio;
    if (first > 1.0) {
        add(&totals, (Totals){groups->missing.count, 0, groups->missing.request});
        add(&totals, groups->unready);
    } else if (first < 1.0) {
        add(&totals, groups->missing);
    }
    const double second = (double)level_of(question->metric, totals) / (double)question->metric->target;
    proposal->corrected_ratio = second;
    proposal->multiplier = totals.count;
    round_up(proposal, second * totals.count, false);

    const bool flipped = (first < 1.0 && second > 1.0) || (first > 1.0 && second < 1.0);
    const bool wrong_way =
        (second < 1.0 && proposal->replicas > current) || (second > 1.0 && proposal->replicas < current);
    if (within_tolerance(question, second) || flipped || wrong_way) {
        hold(proposal, within_tolerance(question, first) ? HPA_HOLD_TOLERANCE : HPA_HOLD_UNCERTAIN_PODS,
             current);
    }
}

/* GetResourceReplicas and calcPlainMetricReplicas. */
static HpaFailure propose_per_pod(const Question *question, HpaProposal *proposal)
{
    const HpaMetric *metric = question->metric;
    const bool utilization = metric->target_type == HPA_TARGET_UTILIZATION;
    if (question->input->pod_count == 0) {
        return HPA_FAILURE_NO_PODS;
    }
    const Groups groups = group_pods(question, proposal);
    Totals totals = groups.counted;
    /* A stray sample has no request, so a utilization leaves out its value. */
    add(&totals,
        (Totals){question->reading->stray_count, utilization ? 0 : question->reading->stray_sum_milli, 0});
    const int32_t averaged = utilization ? groups.counted.count : totals.count;
    if (averaged == 0) {
        return HPA_FAILURE_NO_METRICS;
    }
    if (utilization && (groups.lacks_request || totals.request <= 0)) {
        return HPA_FAILURE_NO_REQUEST;
    }
    const int64_t level = level_of(metric, totals);
    proposal->value_milli = totals.value / averaged;
    proposal->utilization_percent = utilization ? (int32_t)level : 0;
    proposal->request_milli = totals.request / averaged;
    proposal->ratio = proposal->corrected_ratio = (double)level / (double)metric->target;
    proposal->multiplier = groups.counted.count;

    if (groups.missing.count > 0 || (groups.unready.count > 0 && proposal->ratio > 1.0)) {
        correct_for_uncertain_pods(question, &groups, totals, proposal);
    } else if (within_tolerance(question, proposal->ratio)) {
        hold(proposal, HPA_HOLD_TOLERANCE, question->input->replicas);
    } else {
        round_up(proposal, proposal->ratio * proposal->multiplier, false);
    }
    return HPA_FAILURE_NONE;
}

/* getUsageRatioReplicaCount: Object and External with a Value target. */
static HpaFailure propose_for_value(const Question *question, HpaProposal *proposal)
{
    const HpaInput *input = question->input;
    for (size_t i = 0; i < input->pod_count; i++) {
        const HpaPod *pod = &input->pods[i];
        proposal->counted += pod->phase == POD_PHASE_RUNNING && pod->ready == POD_READY_TRUE;
    }
    proposal->value_milli = question->reading->value_milli;
    proposal->ratio = (double)proposal->value_milli / (double)question->metric->target;
    proposal->corrected_ratio = proposal->ratio;
    proposal->multiplier = input->replicas == 0 ? 1 : proposal->counted;

    if (input->replicas > 0 && within_tolerance(question, proposal->ratio)) {
        hold(proposal, HPA_HOLD_TOLERANCE, input->replicas);
    } else if (input->replicas > 0 && input->pod_count == 0) {
        return HPA_FAILURE_NO_PODS;
    } else {
        round_up(proposal, proposal->ratio * proposal->multiplier, question->kubernetes->minor >= 35);
    }
    return HPA_FAILURE_NONE;
}

/* GetObjectPerPodMetricReplicas and its External twin. They go by status.replicas. Where that is 0 they
 * divide by it; the values reported here are then those for one pod. */
static void propose_for_average_value(const Question *question, HpaProposal *proposal)
{
    const int32_t existing = question->input->status_replicas;
    const double value = (double)question->reading->value_milli;
    const double target = (double)question->metric->target;
    proposal->counted = existing;
    proposal->multiplier = MAX(existing, 1);
    proposal->value_milli = existing > 1 ? (int64_t)ceil(value / existing) : question->reading->value_milli;
    proposal->ratio = proposal->corrected_ratio = value / (target * proposal->multiplier);

    if (existing > 0 && within_tolerance(question, proposal->ratio)) {
        hold(proposal, HPA_HOLD_TOLERANCE, existing);
    } else {
        round_up(proposal, value / target,
                 question->metric->source == HPA_SOURCE_EXTERNAL && question->kubernetes->minor >= 34);
    }
}

void hpa_propose(const HpaSpec *spec, size_t index, const HpaFlags *flags, const Kubernetes *kubernetes,
                 const HpaInput *input, HpaProposal *proposal)
{
    const HpaMetric *metric = &spec->metrics[index];
    const Question question = {
        .metric = metric,
        .reading = &input->readings[index],
        .flags = flags,
        .kubernetes = kubernetes,
        .input = input,
        .tolerance_up = hpa_tolerance_up(spec, flags),
        .tolerance_down = hpa_tolerance_down(spec, flags),
    };
    *proposal = (HpaProposal){0};
    if (metric->target_type == HPA_TARGET_UNUSABLE) {
        proposal->failure = HPA_FAILURE_BAD_TARGET;
    } else if (question.reading->failed) {
        proposal->failure = HPA_FAILURE_NO_METRICS;
    } else if (metric->source != HPA_SOURCE_OBJECT && metric->source != HPA_SOURCE_EXTERNAL) {
        proposal->failure = propose_per_pod(&question, proposal);
    } else if (metric->target_type == HPA_TARGET_VALUE) {
        proposal->failure = propose_for_value(&question, proposal);
    } else {
        propose_for_average_value(&question, proposal);
    }
}

HpaReason hpa_failure_reason(HpaSource source)
{
    static const HpaReason REASONS[] = {
        [HPA_SOURCE_RESOURCE] = HPA_REASON_FAILED_GET_RESOURCE_METRIC,
        [HPA_SOURCE_CONTAINER_RESOURCE] = HPA_REASON_FAILED_GET_CONTAINER_RESOURCE_METRIC,
        [HPA_SOURCE_PODS] = HPA_REASON_FAILED_GET_PODS_METRIC,
        [HPA_SOURCE_OBJECT] = HPA_REASON_FAILED_GET_OBJECT_METRIC,
        [HPA_SOURCE_EXTERNAL] = HPA_REASON_FAILED_GET_EXTERNAL_METRIC,
    };
    return REASONS[source];
}
