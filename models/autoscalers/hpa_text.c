#include "models/autoscalers/hpa_text.h"

#include "models/autoscalers/hpa_proposal.h"

static const char *const REASON_NAMES[] = {
    [HPA_REASON_NONE] = "",
    [HPA_REASON_SUCCEEDED_GET_SCALE] = "SucceededGetScale",
    [HPA_REASON_READY_FOR_NEW_SCALE] = "ReadyForNewScale",
    [HPA_REASON_SCALE_DOWN_STABILIZED] = "ScaleDownStabilized",
    [HPA_REASON_SCALE_UP_STABILIZED] = "ScaleUpStabilized",
    [HPA_REASON_SUCCEEDED_RESCALE] = "SucceededRescale",
    [HPA_REASON_VALID_METRIC_FOUND] = "ValidMetricFound",
    [HPA_REASON_SCALING_DISABLED] = "ScalingDisabled",
    [HPA_REASON_AMBIGUOUS_SELECTOR] = "AmbiguousSelector",
    [HPA_REASON_FAILED_GET_RESOURCE_METRIC] = "FailedGetResourceMetric",
    [HPA_REASON_FAILED_GET_CONTAINER_RESOURCE_METRIC] = "FailedGetContainerResourceMetric",
    [HPA_REASON_FAILED_GET_PODS_METRIC] = "FailedGetPodsMetric",
    [HPA_REASON_FAILED_GET_OBJECT_METRIC] = "FailedGetObjectMetric",
    [HPA_REASON_FAILED_GET_EXTERNAL_METRIC] = "FailedGetExternalMetric",
    [HPA_REASON_DESIRED_WITHIN_RANGE] = "DesiredWithinRange",
    [HPA_REASON_SCALE_UP_LIMIT] = "ScaleUpLimit",
    [HPA_REASON_SCALE_DOWN_LIMIT] = "ScaleDownLimit",
    [HPA_REASON_TOO_MANY_REPLICAS] = "TooManyReplicas",
    [HPA_REASON_TOO_FEW_REPLICAS] = "TooFewReplicas",
    [HPA_REASON_SCALED_TO_ZERO] = "ScaledToZero",
    [HPA_REASON_NOT_SCALED_TO_ZERO] = "NotScaledToZero",
};

const char *hpa_condition_name(HpaConditionType type)
{
    static const char *const NAMES[HPA_CONDITION_TYPES] = {"AbleToScale", "ScalingActive", "ScalingLimited",
                                                           "ScaledToZero"};
    return NAMES[type];
}

const char *hpa_reason_name(HpaReason reason)
{
    return REASON_NAMES[reason];
}

HpaReason hpa_reason_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(REASON_NAMES); i++) {
        if (g_str_equal(name, REASON_NAMES[i])) {
            return (HpaReason)i;
        }
    }
    return HPA_REASON_NONE;
}

static char *metric_text(const HpaMetric *metric)
{
    const char *of_request =
        metric->target_type == HPA_TARGET_UTILIZATION ? " utilization (percentage of request)" : "";
    if (metric->source == HPA_SOURCE_RESOURCE) {
        return g_strdup_printf("%s resource%s", metric->name, of_request);
    }
    if (metric->source == HPA_SOURCE_CONTAINER_RESOURCE) {
        return g_strdup_printf("%s%s resource%s", metric->name, *of_request ? " container" : "", of_request);
    }
    if (metric->source == HPA_SOURCE_PODS) {
        return g_strdup_printf("pods metric %s", metric->name);
    }
    /* The controller calls an Object metric with an AverageValue target external, too. */
    if (metric->source == HPA_SOURCE_OBJECT && metric->target_type != HPA_TARGET_AVERAGE_VALUE) {
        return g_strdup_printf("%s metric %s", metric->object_kind, metric->name);
    }
    return g_strdup_printf("external metric %s(%s)", metric->name,
                           metric->selector ? metric->selector : "nil");
}

static char *failure_text(const HpaMetric *metric, const HpaProposal *proposal)
{
    const char *name = metric->name;
    if (proposal->failure == HPA_FAILURE_NO_REQUEST) {
        return g_strdup_printf("failed to get %s utilization: missing request for %s", name, name);
    }
    const char *cause = "the metrics API returned no value";
    if (proposal->failure == HPA_FAILURE_BAD_TARGET) {
        cause = "its selector is invalid, or its target lacks the value that its type names";
    } else if (proposal->failure == HPA_FAILURE_NO_PODS) {
        cause = "no pods match the selector";
    } else if (proposal->unready + proposal->missing + proposal->ignored > 0) {
        cause = "no pod has a usable sample (pods might be unready)";
    }
    return g_strdup_printf("failed to get metric %s: %s", name, cause);
}

char *hpa_condition_message(const HpaSpec *spec, const HpaDecision *decision, HpaConditionType type)
{
    static const char *const MESSAGES[G_N_ELEMENTS(REASON_NAMES)] = {
        [HPA_REASON_NONE] = "",
        [HPA_REASON_SUCCEEDED_GET_SCALE] = "the target's replica count could be read",
        [HPA_REASON_READY_FOR_NEW_SCALE] = "no window holds the recommendation back",
        [HPA_REASON_SCALE_DOWN_STABILIZED] = "a higher recommendation is still in the window",
        [HPA_REASON_SCALE_UP_STABILIZED] = "a stabilization window overrides the recommendation",
        [HPA_REASON_SCALING_DISABLED] = "the target is at zero replicas, which turns this HPA off",
        [HPA_REASON_AMBIGUOUS_SELECTOR] = "another HPA selects the same pods",
        [HPA_REASON_DESIRED_WITHIN_RANGE] = "no bound or policy changed the count",
        [HPA_REASON_SCALE_UP_LIMIT] = "the count may not rise as fast as is wanted",
        [HPA_REASON_SCALE_DOWN_LIMIT] = "the count may not fall as fast as is wanted",
        [HPA_REASON_TOO_MANY_REPLICAS] = "more replicas are wanted than maxReplicas allows",
        [HPA_REASON_TOO_FEW_REPLICAS] = "fewer replicas are wanted than minReplicas allows",
        [HPA_REASON_SCALED_TO_ZERO] = "this HPA scaled the target to zero, and may scale it up again",
        [HPA_REASON_NOT_SCALED_TO_ZERO] = "this HPA's last change did not scale the target to zero",
    };
    const HpaReason reason = decision->conditions[type].reason;
    if (MESSAGES[reason]) {
        return g_strdup(MESSAGES[reason]);
    }
    if (reason == HPA_REASON_SUCCEEDED_RESCALE) {
        return g_strdup_printf("the target was set to %d replicas", decision->after);
    }
    if (reason == HPA_REASON_VALID_METRIC_FOUND) {
        g_autofree char *metric = metric_text(&spec->metrics[decision->winner]);
        return g_strconcat("the count comes from ", metric, NULL);
    }
    size_t failed = 0;
    while (failed + 1 < spec->metric_count && decision->proposals[failed].failure == HPA_FAILURE_NONE) {
        failed++;
    }
    return failure_text(&spec->metrics[failed], &decision->proposals[failed]);
}

static void emit_failures(const HpaSpec *spec, const HpaDecision *decision, HpaEventFunc emit, void *context)
{
    size_t failed = 0;
    g_autofree char *first = NULL;
    for (size_t i = 0; i < spec->metric_count; i++) {
        if (decision->proposals[i].failure == HPA_FAILURE_NONE) {
            continue;
        }
        g_autofree char *message = failure_text(&spec->metrics[i], &decision->proposals[i]);
        emit(context, true, hpa_reason_name(hpa_failure_reason(spec->metrics[i].source)), message);
        if (failed++ == 0) {
            first = g_steal_pointer(&message);
        }
    }
    if (decision->outcome == HPA_OUTCOME_NO_METRICS) {
        g_autofree char *message =
            g_strdup_printf("invalid metrics (%zu invalid out of %zu), first error is: %s", failed,
                            spec->metric_count, first);
        emit(context, true, "FailedComputeMetricsReplicas", message);
    }
}

/* It follows the raw proposal, so it may say "below target" of a step up, or nothing at all. */
static char *rescale_reason(const HpaSpec *spec, const HpaDecision *decision)
{
    const bool decided = decision->outcome == HPA_OUTCOME_DECIDED;
    if (decided && decision->proposed > decision->before) {
        g_autofree char *metric = metric_text(&spec->metrics[decision->winner]);
        return g_strconcat(metric, " above target", NULL);
    }
    if (decided && decision->proposed < decision->before) {
        return g_strdup("All metrics below target");
    }
    if (decision->before > spec->max_replicas) {
        return g_strdup("Current number of replicas above Spec.MaxReplicas");
    }
    return g_strdup(
        decision->before < spec->min_replicas ? "Current number of replicas below Spec.MinReplicas" : "");
}

void hpa_events(const HpaSpec *spec, const HpaDecision *decision, HpaEventFunc emit, void *context)
{
    if (decision->outcome == HPA_OUTCOME_AMBIGUOUS) {
        const char *message = "the target's pods are controlled by more than one HPA";
        emit(context, true, hpa_reason_name(HPA_REASON_AMBIGUOUS_SELECTOR), message);
        emit(context, true, "FailedComputeMetricsReplicas", message);
    }
    if (decision->proposals) {
        emit_failures(spec, decision, emit, context);
    }
    if (decision->after != decision->before) {
        g_autofree char *reason = rescale_reason(spec, decision);
        g_autofree char *message = g_strdup_printf("New size: %d; reason: %s", decision->after, reason);
        emit(context, false, "SuccessfulRescale", message);
    }
}
