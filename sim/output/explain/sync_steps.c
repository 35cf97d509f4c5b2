#include "sim/output/explain/sync_steps.h"

#include "models/autoscalers/hpa_proposal.h"
#include "sim/record/metric.h"

static bool is_per_pod(const HpaMetric *metric)
{
    return metric->source != HPA_SOURCE_OBJECT && metric->source != HPA_SOURCE_EXTERNAL;
}

/* Cores, bytes or a plain number, whatever the type of the target. */
static ShortText format_amount(const HpaMetric *metric, double milli)
{
    HpaMetric absolute = *metric;
    absolute.target_type = HPA_TARGET_AVERAGE_VALUE;
    return format_metric(&absolute, milli);
}

/* Whole cores have no suffix, and "the 1 request" would read as a count. */
static ShortText format_request(const HpaMetric *metric, double milli)
{
    ShortText words = format_amount(metric, milli);
    if (metric->resource == RESOURCE_CPU && milli >= 1000) {
        g_strlcat(words.text, "-core", sizeof words.text);
    }
    return words;
}

static char *metric_title(const HpaMetric *metric)
{
    return metric->source == HPA_SOURCE_CONTAINER_RESOURCE
               ? g_strdup_printf("%s of container %s", metric->name, metric->container)
               : g_strdup(metric->name);
}

static void say_pods(GArray *steps, const HpaMetric *metric, const HpaProposal *proposal, TimeMs now_ms)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d counted", proposal->counted);
    if (proposal->unready > 0) {
        g_string_append_printf(text, "; %d set aside as %s", proposal->unready,
                               hpa_metric_is_cpu(metric)
                                   ? "pending, unready or too lately ready for a clean sample"
                                   : "pending");
    }
    if (proposal->missing > 0) {
        g_string_append_printf(text, "; %d set aside for want of a sample", proposal->missing);
    }
    if (proposal->ignored > 0) {
        g_string_append_printf(text, "; %d ignored as terminating or failed", proposal->ignored);
    }
    steps_add(steps, "pods", "%s%s", text->str,
              proposal->unready + proposal->missing + proposal->ignored > 0 ? "" : ", none set aside");
    if (proposal->counted == 0 || !hpa_metric_is_resource(metric)) {
        return;
    }
    const ShortText newest = format_ms(now_ms - proposal->newest_sample_ms);
    const ShortText oldest = format_ms(now_ms - proposal->oldest_sample_ms);
    if (g_str_equal(newest.text, oldest.text)) {
        steps_add(steps, "samples", "%s old", newest.text);
    } else {
        steps_add(steps, "samples", "%s to %s old", newest.text, oldest.text);
    }
}

static void say_ratio(GArray *steps, const HpaMetric *metric, const HpaProposal *proposal)
{
    const ShortText value = format_amount(metric, (double)proposal->value_milli);
    const ShortText target = format_metric(metric, (double)metric->target);
    if (metric->target_type == HPA_TARGET_UTILIZATION) {
        steps_add(steps, "ratio", "%s a pod is %d%% of the %s request (rounded down); %d%% / %s = %.6g",
                  value.text, proposal->utilization_percent,
                  format_request(metric, (double)proposal->request_milli).text, proposal->utilization_percent,
                  target.text, proposal->ratio);
    } else {
        steps_add(steps, "ratio", "%s%s / %s = %.6g", value.text,
                  metric->target_type == HPA_TARGET_VALUE ? "" : " a pod", target.text, proposal->ratio);
    }
    if (is_per_pod(metric) && proposal->multiplier > proposal->counted) {
        const char *assumed =
            proposal->ratio > 1 ? "those set aside are taken to use nothing"
            : metric->target_type == HPA_TARGET_UTILIZATION
                ? "those without a sample are taken to use all their request, or the target if that is more"
                : "those without a sample are taken to be on target";
        steps_add(steps, "caution", "%s, which makes the ratio %.6g over %d pods", assumed,
                  proposal->corrected_ratio, proposal->multiplier);
    }
}

static void say_band(GArray *steps, const KeptSync *sync, const HpaMetric *metric,
                     const HpaProposal *proposal)
{
    const HpaSpec *spec = &sync->hpa->spec;
    g_autofree char *band = g_strdup_printf(
        "the tolerance of %.6g to %.6g%s", fmax(1 - hpa_tolerance_down(spec, &sync->flags), 0),
        1 + hpa_tolerance_up(spec, &sync->flags),
        spec->tolerance_dropped ? " (this cluster drops the HPA's own)" : "");
    const int32_t running =
        metric->target_type == HPA_TARGET_VALUE ? sync->decision.before : proposal->counted;
    if (proposal->hold == HPA_HOLD_TOLERANCE) {
        steps_add(steps, "band", "%.6g is within %s, so it asks for the same %d", proposal->ratio, band,
                  proposal->replicas);
    } else if (proposal->hold == HPA_HOLD_UNCERTAIN_PODS) {
        steps_add(
            steps, "band",
            "%.6g is outside %s, but allowing for the pods that were not counted undoes the change, so it "
            "asks for the same %d",
            proposal->ratio, band, proposal->replicas);
    } else if (!is_per_pod(metric) && running == 0) {
        steps_add(steps, "band", "no tolerance applies at zero pods, and the ratio is that for one");
    } else {
        steps_add(steps, "band", "%.6g is outside %s", proposal->corrected_ratio, band);
    }
}

static void say_metric(GArray *steps, const KeptSync *sync, size_t index)
{
    static const char *const FAILURES[] = {
        [HPA_FAILURE_NO_METRICS] = "there is no usable sample",
        [HPA_FAILURE_NO_PODS] = "there are no pods",
        [HPA_FAILURE_NO_REQUEST] = "a utilization is a share of the request, and a container has none",
        [HPA_FAILURE_BAD_TARGET] =
            "its selector is invalid, or its target lacks the value that its type names",
    };
    const HpaMetric *metric = &sync->hpa->spec.metrics[index];
    const HpaProposal *proposal = &sync->proposals[index];
    g_autofree char *title = metric_title(metric);
    if (proposal->failure != HPA_FAILURE_NONE) {
        steps_add(steps, "metric", "%s is <unknown>: %s", title, FAILURES[proposal->failure]);
    } else {
        steps_add(steps, "metric", "%s", title);
    }
    if (is_per_pod(metric) &&
        proposal->counted + proposal->unready + proposal->missing + proposal->ignored > 0) {
        say_pods(steps, metric, proposal, sync->decision.at_ms);
    }
    if (proposal->failure != HPA_FAILURE_NONE) {
        return;
    }
    if (!is_per_pod(metric)) {
        steps_add(steps, "pods", "%d %s", proposal->counted,
                  metric->target_type == HPA_TARGET_VALUE ? "ready" : "sharing the value, ready or not");
    }
    say_ratio(steps, metric, proposal);
    say_band(steps, sync, metric, proposal);
    if (proposal->hold == HPA_HOLD_NONE) {
        steps_add(steps, "rounding", "%.6g x %d = %.6g, %s %d", proposal->corrected_ratio,
                  proposal->multiplier, proposal->corrected_ratio * proposal->multiplier,
                  proposal->overflowed ? "which overflows 32 bits and is read as" : "rounded up to",
                  proposal->replicas);
    }
}

static void say_window(GArray *steps, const KeptSync *sync)
{
    const HpaSpec *spec = &sync->hpa->spec;
    const HpaDecision *decision = &sync->decision;
    if (decision->stabilized > decision->proposed) {
        steps_add(steps, "window", "the last %s saw a higher recommendation, so %d becomes %d",
                  format_ms(hpa_window_down_ms(spec, &sync->flags)).text, decision->proposed,
                  decision->stabilized);
    } else if (decision->stabilized < decision->proposed) {
        steps_add(steps, "window", "the last %s saw a lower recommendation, so %d becomes %d",
                  format_ms(hpa_window_up_ms(spec)).text, decision->proposed, decision->stabilized);
    } else {
        steps_add(steps, "window", "no earlier recommendation holds %d back", decision->proposed);
    }
}

static char *policies_text(const HpaSpec *spec, bool up)
{
    if (!spec->has_behavior) {
        return g_strdup(up ? "without `behavior`, a sync may double the count or go to 4"
                           : "without `behavior`, any fall is allowed");
    }
    const HpaRules *rules = up ? &spec->up : &spec->down;
    GString *text = g_string_new(up ? "scaleUp" : "scaleDown");
    if (rules->select == HPA_SELECT_DISABLED) {
        return g_string_free(g_string_append(text, " is disabled"), FALSE);
    }
    for (size_t i = 0; i < rules->policy_count; i++) {
        const HpaPolicy *policy = &rules->policies[i];
        const char *pods = policy->value == 1 ? " pod" : " pods";
        g_string_append_printf(text, " %s %d%s in %s", i > 0 ? "or" : "allows", policy->value,
                               policy->type == HPA_POLICY_PODS ? pods : "%",
                               format_ms(policy->period_ms).text);
    }
    if (rules->policy_count > 1) {
        g_string_append_printf(text, ", whichever is %s", rules->select == HPA_SELECT_MAX ? "more" : "less");
    }
    return g_string_free(text, FALSE);
}

static void say_limits(GArray *steps, const KeptSync *sync)
{
    const HpaSpec *spec = &sync->hpa->spec;
    const HpaDecision *decision = &sync->decision;
    const HpaReason reason = decision->conditions[HPA_CONDITION_SCALING_LIMITED].reason;
    if (decision->stabilized != decision->before) {
        const bool up = decision->stabilized > decision->before;
        const bool binds = reason == HPA_REASON_SCALE_UP_LIMIT || reason == HPA_REASON_SCALE_DOWN_LIMIT;
        g_autofree char *policies = policies_text(spec, up);
        steps_add(steps, "policy", "%s: this sync may go as %s as %d%s", policies, up ? "high" : "low",
                  decision->rate_limit, binds ? ", which is the limit that binds" : "");
    }
    if (reason == HPA_REASON_TOO_MANY_REPLICAS) {
        steps_add(steps, "bounds", "maxReplicas cuts %d to %d", decision->stabilized, spec->max_replicas);
    } else if (reason == HPA_REASON_TOO_FEW_REPLICAS) {
        steps_add(steps, "bounds", "minReplicas raises %d to %d", decision->stabilized, spec->min_replicas);
    } else {
        steps_add(steps, "bounds", "%d is within %d to %d", decision->after, spec->min_replicas,
                  spec->max_replicas);
    }
}

static void say_outcome(GArray *steps, const KeptSync *sync)
{
    const HpaSpec *spec = &sync->hpa->spec;
    const HpaDecision *decision = &sync->decision;
    switch (decision->outcome) {
    case HPA_OUTCOME_DISABLED:
        steps_add(steps, "stop", "at zero replicas this HPA reads no metrics; scaling from zero is up to %s",
                  sync->hpa->owner->activates ? sync->hpa->owner->name : "something else");
        break;
    case HPA_OUTCOME_OUT_OF_BOUNDS:
        steps_add(steps, "bounds", "%d is outside %d to %d, so no metric is read", decision->before,
                  spec->min_replicas, spec->max_replicas);
        break;
    case HPA_OUTCOME_AMBIGUOUS:
        steps_add(steps, "stop", "another HPA selects the same pods, so this one does nothing");
        break;
    case HPA_OUTCOME_NO_METRICS:
        steps_add(steps, "stop", "%s",
                  spec->metric_count > 1
                      ? "while a metric is unknown, the others may raise the count but not lower it"
                      : "without its metric the HPA does nothing");
        break;
    case HPA_OUTCOME_DECIDED:
        if (spec->metric_count > 1) {
            g_autofree char *title = metric_title(&spec->metrics[decision->winner]);
            steps_add(steps, "largest", "%s asks for the most: %d", title, decision->proposed);
        }
        say_window(steps, sync);
        say_limits(steps, sync);
        break;
    }
}

GArray *sync_steps(const KeptSync *sync)
{
    const HpaDecision *decision = &sync->decision;
    GArray *steps = steps_new();
    steps_add_replicas(steps, decision->before, sync->ready);
    for (size_t i = 0; sync->proposals && i < sync->hpa->spec.metric_count; i++) {
        say_metric(steps, sync, i);
    }
    say_outcome(steps, sync);
    steps_add_result(steps, decision->before, decision->after);
    return steps;
}

/* The last whole percentage inside the band, going up (1) or down (-1) from the target. Where the edge is
 * itself whole, floating point and the release decide which side it is on. */
static double last_percent_inside(const KeptSync *sync, const Kubernetes *kubernetes, double target,
                                  double edge, int direction)
{
    const double nearest = round(target * edge);
    return hpa_within_tolerance(&sync->hpa->spec, &sync->flags, kubernetes, nearest / target)
               ? nearest
               : nearest - direction;
}

char *sync_target_meaning(const KeptSync *sync, size_t index, const Kubernetes *kubernetes)
{
    const HpaSpec *spec = &sync->hpa->spec;
    const HpaMetric *metric = &spec->metrics[index];
    if (metric->target_type == HPA_TARGET_UNUSABLE) {
        return NULL;
    }
    const double target = (double)metric->target;
    const double upper = 1 + hpa_tolerance_up(spec, &sync->flags);
    const double lower = 1 - hpa_tolerance_down(spec, &sync->flags);
    g_autofree char *title = metric_title(metric);
    g_autofree char *text = NULL;
    double down_below = target * lower;
    if (metric->target_type == HPA_TARGET_UTILIZATION) {
        /* After a resize or during a rollout, the pods' own requests differ from the template's. */
        const bool read = sync->proposals && sync->proposals[index].failure == HPA_FAILURE_NONE;
        const int64_t request = read ? sync->proposals[index].request_milli
                                     : hpa_pod_request_milli(metric, &sync->workload->pod, kubernetes);
        if (request == RESOURCE_UNSET || request <= 0) {
            return NULL;
        }
        const double up_percent = last_percent_inside(sync, kubernetes, target, upper, 1) + 1;
        down_below = last_percent_inside(sync, kubernetes, target, lower, -1) * (double)request / 100;
        text =
            g_strdup_printf("%s: %.0f%% of the %s request is %s a pod; it scales up from %s (%.0f%%)", title,
                            target, format_request(metric, (double)request).text,
                            format_amount(metric, target * (double)request / 100).text,
                            format_amount(metric, ceil(up_percent * (double)request / 100)).text, up_percent);
    } else {
        text = g_strdup_printf("%s: the target is %s %s; it scales up above %s", title,
                               format_amount(metric, target).text,
                               metric->target_type == HPA_TARGET_VALUE ? "in all" : "a pod",
                               format_amount(metric, target * upper).text);
    }
    if (!is_per_pod(metric) && sync->proposals && sync->decision.before == 0) {
        return g_strconcat(text, " once there are pods. At zero, any value above 0 asks for one or more.",
                           NULL);
    }
    if (down_below <= 0) {
        return g_strconcat(text, ", and its tolerance never lets it scale down.", NULL);
    }
    return g_strdup_printf("%s, and down below %s if rounding up then leaves fewer pods.", text,
                           format_amount(metric, down_below).text);
}
