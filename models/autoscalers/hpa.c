/* reconcileAutoscaler, of pkg/controller/podautoscaler/horizontal.go. */
#include "models/autoscalers/hpa.h"

#include "models/autoscalers/hpa_history.h"
#include "models/autoscalers/hpa_proposal.h"

struct Hpa {
    HpaHistory history;
    HpaDecision decision; /* its status carries over to the next sync */
    HpaProposal *proposals;
    size_t proposal_capacity;
};

Hpa *hpa_new(void)
{
    Hpa *hpa = g_new0(Hpa, 1);
    hpa->history = hpa_history_new();
    return hpa;
}

void hpa_free(Hpa *hpa)
{
    if (hpa) {
        hpa_history_clear(&hpa->history);
        g_free(hpa->proposals);
        g_free(hpa);
    }
}

static void set_condition(HpaDecision *decision, HpaConditionType type, bool status, HpaReason reason)
{
    decision->conditions[type] = (HpaCondition){status, reason};
}

static bool tracks_zero(const Kubernetes *kubernetes)
{
    return kubernetes->minor >= 36 && kubernetes->scale_to_zero;
}

/* From 1.36 the controller scales from zero only what it scaled to zero itself. */
static bool may_leave_zero(const HpaDecision *decision, const HpaSpec *spec, const Kubernetes *kubernetes)
{
    if (kubernetes->minor <= 35) {
        return spec->min_replicas == 0;
    }
    return tracks_zero(kubernetes) && decision->conditions[HPA_CONDITION_SCALED_TO_ZERO].status &&
           (spec->min_replicas > 0 || hpa_reads_without_pods(spec));
}

/* Takes the largest proposal. False if a failed metric stops the sync: it might have asked for more than the
 * others, so they may raise the count but not lower it. */
static bool combine_metrics(Hpa *hpa, const HpaSpec *spec, const HpaFlags *flags,
                            const Kubernetes *kubernetes, const HpaInput *input)
{
    if (hpa->proposal_capacity < spec->metric_count) {
        hpa->proposal_capacity = spec->metric_count;
        hpa->proposals = g_renew(HpaProposal, hpa->proposals, spec->metric_count);
    }
    HpaDecision *decision = &hpa->decision;
    decision->proposals = hpa->proposals;
    HpaReason first_failure = HPA_REASON_NONE;
    bool any_valid = false;
    for (size_t i = 0; i < spec->metric_count; i++) {
        HpaProposal *proposal = &hpa->proposals[i];
        hpa_propose(spec, i, flags, kubernetes, input, proposal);
        if (proposal->failure == HPA_FAILURE_NONE) {
            any_valid = true;
            if (decision->proposed == 0 || proposal->replicas > decision->proposed) {
                decision->proposed = proposal->replicas;
                decision->winner = i;
            }
        } else if (first_failure == HPA_REASON_NONE) {
            first_failure = hpa_failure_reason(spec->metrics[i].source);
        }
    }
    const bool usable =
        any_valid && (first_failure == HPA_REASON_NONE || decision->proposed >= input->replicas);
    set_condition(decision, HPA_CONDITION_SCALING_ACTIVE, usable,
                  usable ? HPA_REASON_VALID_METRIC_FOUND : first_failure);
    return usable;
}

static void stabilize(Hpa *hpa, const HpaSpec *spec, const HpaFlags *flags)
{
    HpaDecision *decision = &hpa->decision;
    decision->stabilized = hpa_history_stabilize(&hpa->history, spec, flags, decision->at_ms,
                                                 decision->before, decision->proposed);
    HpaReason reason = HPA_REASON_READY_FOR_NEW_SCALE;
    if (decision->stabilized != decision->proposed) {
        reason = spec->has_behavior && decision->proposed >= decision->before
                     ? HPA_REASON_SCALE_UP_STABILIZED
                     : HPA_REASON_SCALE_DOWN_STABILIZED;
    }
    set_condition(decision, HPA_CONDITION_ABLE_TO_SCALE, true, reason);
}

static void limit(Hpa *hpa, const HpaSpec *spec)
{
    HpaDecision *decision = &hpa->decision;
    const int32_t wanted = decision->stabilized;
    const bool up = wanted > decision->before;
    const bool down = wanted < decision->before;
    const int32_t rate_limit =
        up || down ? hpa_history_rate_limit(&hpa->history, spec, decision->at_ms, decision->before, up)
                   : wanted;
    HpaReason reason = HPA_REASON_DESIRED_WITHIN_RANGE;
    decision->rate_limit = rate_limit;
    decision->after = wanted;
    if (!spec->has_behavior && wanted < spec->min_replicas) {
        decision->after = spec->min_replicas;
        reason = HPA_REASON_TOO_FEW_REPLICAS;
    } else if (up && wanted > MIN(rate_limit, spec->max_replicas)) {
        decision->after = MIN(rate_limit, spec->max_replicas);
        reason = rate_limit < spec->max_replicas ? HPA_REASON_SCALE_UP_LIMIT : HPA_REASON_TOO_MANY_REPLICAS;
    } else if (down && wanted < MAX(rate_limit, spec->min_replicas)) {
        decision->after = MAX(rate_limit, spec->min_replicas);
        reason = rate_limit > spec->min_replicas ? HPA_REASON_SCALE_DOWN_LIMIT : HPA_REASON_TOO_FEW_REPLICAS;
    }
    set_condition(decision, HPA_CONDITION_SCALING_LIMITED, decision->after != wanted, reason);
    /* Only from zero, after the minimum was raised, can the policies leave the count below it. */
    decision->after = MAX(decision->after, spec->min_replicas);
}

static HpaOutcome decide(Hpa *hpa, const HpaSpec *spec, const HpaFlags *flags, const Kubernetes *kubernetes,
                         const HpaInput *input)
{
    HpaDecision *decision = &hpa->decision;
    const int32_t current = input->replicas;
    if (current == 0 && !may_leave_zero(decision, spec, kubernetes)) {
        set_condition(decision, HPA_CONDITION_SCALING_ACTIVE, false, HPA_REASON_SCALING_DISABLED);
        return HPA_OUTCOME_DISABLED;
    }
    if (current > spec->max_replicas || (current > 0 && current < spec->min_replicas)) {
        decision->after = CLAMP(current, spec->min_replicas, spec->max_replicas);
        return HPA_OUTCOME_OUT_OF_BOUNDS;
    }
    if (input->selector_shared && input->pod_count > 0) {
        set_condition(decision, HPA_CONDITION_SCALING_ACTIVE, false, HPA_REASON_AMBIGUOUS_SELECTOR);
        return HPA_OUTCOME_AMBIGUOUS;
    }
    if (!combine_metrics(hpa, spec, flags, kubernetes, input)) {
        return HPA_OUTCOME_NO_METRICS;
    }
    stabilize(hpa, spec, flags);
    limit(hpa, spec);
    return HPA_OUTCOME_DECIDED;
}

static void rescale(Hpa *hpa, const HpaSpec *spec, const Kubernetes *kubernetes)
{
    HpaDecision *decision = &hpa->decision;
    set_condition(decision, HPA_CONDITION_ABLE_TO_SCALE, true, HPA_REASON_SUCCEEDED_RESCALE);
    hpa_history_rescaled(&hpa->history, spec, decision->at_ms, decision->before, decision->after);
    if (tracks_zero(kubernetes)) {
        const bool at_zero = decision->after == 0 && hpa_reads_without_pods(spec);
        set_condition(decision, HPA_CONDITION_SCALED_TO_ZERO, at_zero,
                      at_zero ? HPA_REASON_SCALED_TO_ZERO : HPA_REASON_NOT_SCALED_TO_ZERO);
    }
}

const HpaDecision *hpa_sync(Hpa *hpa, const HpaSpec *spec, const HpaFlags *flags,
                            const Kubernetes *kubernetes, const HpaInput *input)
{
    g_assert(spec->metric_count > 0 && input->replicas >= 0);
    HpaDecision *decision = &hpa->decision;
    decision->at_ms = input->now_ms;
    decision->before = decision->after = input->replicas;
    decision->proposals = NULL;
    decision->winner = 0;
    decision->proposed = decision->stabilized = decision->rate_limit = 0;
    set_condition(decision, HPA_CONDITION_ABLE_TO_SCALE, true, HPA_REASON_SUCCEEDED_GET_SCALE);
    hpa_history_start(&hpa->history, input->now_ms, input->replicas);

    decision->outcome = decide(hpa, spec, flags, kubernetes, input);
    if (decision->outcome != HPA_OUTCOME_AMBIGUOUS && decision->outcome != HPA_OUTCOME_NO_METRICS) {
        decision->desired_replicas = decision->after;
    }
    if (decision->after != decision->before) {
        rescale(hpa, spec, kubernetes);
    }
    return decision;
}
