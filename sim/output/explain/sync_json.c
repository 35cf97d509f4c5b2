#include "sim/output/explain/sync_json.h"

#include "models/autoscalers/hpa_text.h"
#include "sim/output/common/shared_json.h"
#include "sim/output/explain/sync_steps.h"
#include "sim/record/metric.h"

static json_t *of_time(TimeMs time_ms)
{
    return json_number_or_null(time_ms == TIME_NEVER ? NAN : time_to_s(time_ms));
}

static json_t *number_if(bool exists, double number)
{
    return json_number_or_null(exists ? number : NAN);
}

static void put_proposal(json_t *object, const HpaMetric *metric, const HpaProposal *proposal, TimeMs now_ms)
{
    static const char *const FAILURES[] = {[HPA_FAILURE_NO_METRICS] = "no_metrics",
                                           [HPA_FAILURE_NO_PODS] = "no_pods",
                                           [HPA_FAILURE_NO_REQUEST] = "no_request",
                                           [HPA_FAILURE_BAD_TARGET] = "bad_target"};
    static const char *const HOLDS[] = {
        [HPA_HOLD_TOLERANCE] = "tolerance", [HPA_HOLD_UNCERTAIN_PODS] = "uncertain_pods"};
    const bool read = proposal->failure == HPA_FAILURE_NONE;
    const bool share = read && metric->target_type == HPA_TARGET_UTILIZATION;
    json_put(object, "failure", json_text(FAILURES[proposal->failure]));
    json_put(object, "pods",
             json_pack("{sisisisi}", "counted", proposal->counted, "unready", proposal->unready, "missing",
                       proposal->missing, "ignored", proposal->ignored));
    json_put(object, "sample_age_s",
             number_if(proposal->counted > 0 && hpa_metric_is_resource(metric),
                       time_to_s(now_ms - proposal->oldest_sample_ms)));
    json_put(object, "value", number_if(read, (double)proposal->value_milli / 1000));
    json_put(object, "request", number_if(share, (double)proposal->request_milli / 1000));
    json_put(object, "utilization_percent", number_if(share, proposal->utilization_percent));
    json_put(object, "ratio", number_if(read, proposal->ratio));
    json_put(object, "corrected_ratio", number_if(read, proposal->corrected_ratio));
    json_put(object, "multiplier", number_if(read, proposal->multiplier));
    json_put(object, "held_by", json_text(HOLDS[proposal->hold]));
    json_put(object, "proposed", number_if(read, proposal->replicas));
}

static json_t *of_metrics(const KeptSync *sync, const Kubernetes *kubernetes)
{
    static const char *const TARGETS[] = {[HPA_TARGET_UTILIZATION] = "Utilization",
                                          [HPA_TARGET_AVERAGE_VALUE] = "AverageValue",
                                          [HPA_TARGET_VALUE] = "Value",
                                          [HPA_TARGET_UNUSABLE] = NULL};
    json_t *list = json_array();
    for (size_t i = 0; i < sync->hpa->spec.metric_count; i++) {
        const HpaMetric *metric = &sync->hpa->spec.metrics[i];
        g_autofree char *meaning = sync_target_meaning(sync, i, kubernetes);
        json_t *object = json_object();
        json_put(object, "name", json_text(metric->name));
        json_put(object, "source", json_text(HPA_SOURCE_KEYS[metric->source]));
        json_put(object, "target_type", json_text(TARGETS[metric->target_type]));
        json_put(
            object, "target",
            number_if(metric->target_type != HPA_TARGET_UNUSABLE,
                      (double)metric->target / (metric->target_type == HPA_TARGET_UTILIZATION ? 1 : 1000)));
        json_put(object, "meaning", json_text(meaning));
        if (sync->proposals) {
            put_proposal(object, metric, &sync->proposals[i], sync->decision.at_ms);
        }
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *of_conditions(const KeptSync *sync)
{
    json_t *list = json_array();
    for (size_t i = 0; i < sync->condition_count; i++) {
        const KeptCondition *kept = &sync->conditions[i];
        const HpaCondition *condition = &sync->decision.conditions[kept->type];
        json_array_append_new(list, json_pack("{sssbssso}", "type", hpa_condition_name(kept->type), "status",
                                              condition->status, "reason", hpa_reason_name(condition->reason),
                                              "message", json_text(kept->message)));
    }
    return list;
}

static json_t *of_events(const GPtrArray *events)
{
    json_t *list = json_array();
    for (guint i = 0; i < events->len; i++) {
        const KeptEvent *event = events->pdata[i];
        json_array_append_new(list, json_pack("{sssssosIsoso}", "type", event->warning ? "Warning" : "Normal",
                                              "reason", event->reason, "message", json_text(event->message),
                                              "count", (json_int_t)event->count, "first_s",
                                              of_time(event->first_ms), "last_s", of_time(event->last_ms)));
    }
    return list;
}

static json_t *of_steps(const GArray *steps)
{
    json_t *list = json_array();
    for (guint i = 0; i < steps->len; i++) {
        const DecisionStep *step = &g_array_index(steps, DecisionStep, i);
        json_array_append_new(list, json_pack("{ssso}", "step", step->label, "text", json_text(step->text)));
    }
    return list;
}

static json_t *of_sync(const KeptSync *sync, const Kubernetes *kubernetes)
{
    static const char *const OUTCOMES[] = {[HPA_OUTCOME_DISABLED] = "disabled",
                                           [HPA_OUTCOME_OUT_OF_BOUNDS] = "out_of_bounds",
                                           [HPA_OUTCOME_AMBIGUOUS] = "ambiguous",
                                           [HPA_OUTCOME_NO_METRICS] = "no_metrics",
                                           [HPA_OUTCOME_DECIDED] = "decided"};
    const HpaSpec *spec = &sync->hpa->spec;
    const HpaDecision *decision = &sync->decision;
    const bool decided = decision->outcome == HPA_OUTCOME_DECIDED;
    json_t *object = json_object();
    json_put(object, "workload", json_text(sync->workload->name));
    json_put(object, "hpa", json_text(spec->name));
    json_put(object, "sync_s", of_time(sync->synced ? decision->at_ms : TIME_NEVER));
    json_put(object, "next_sync_s", of_time(sync->next_ms));
    if (!sync->synced) {
        return object;
    }
    json_put(object, "outcome", json_text(OUTCOMES[decision->outcome]));
    json_put(object, "before", json_integer(decision->before));
    json_put(object, "ready", json_integer(sync->ready));
    json_put(object, "metrics", of_metrics(sync, kubernetes));
    json_put(object, "tolerance_up", json_number_or_null(hpa_tolerance_up(spec, &sync->flags)));
    json_put(object, "tolerance_down", json_number_or_null(hpa_tolerance_down(spec, &sync->flags)));
    json_put(object, "proposed", number_if(decided, decision->proposed));
    json_put(object, "stabilized", number_if(decided, decision->stabilized));
    json_put(object, "rate_limit",
             number_if(decided && decision->stabilized != decision->before, decision->rate_limit));
    json_put(object, "after", json_integer(decision->after));
    json_put(object, "conditions", of_conditions(sync));
    json_put(object, "events", of_events(sync->events));
    g_autoptr(GArray) steps = sync_steps(sync);
    json_put(object, "steps", of_steps(steps));
    return object;
}

static json_t *of_turn(const KeptTurn *kept, const Spec *spec)
{
    static const char *const MODES[] = {
        [DECISION_USUAL] = "usual", [DECISION_PANIC] = "panic", [DECISION_FALLBACK] = "fallback"};
    g_autofree char *key = autoscaler_key(kept->turn.by);
    json_t *object = json_object();
    json_put(object, "workload", json_text(spec->workloads[kept->turn.workload].name));
    json_put(object, "autoscaler", json_text(key));
    json_put(object, "kind", json_text(kept->turn.name));
    json_put(object, "at_s", of_time(kept->turn.at_ms));
    json_put(object, "next_s", of_time(kept->next_ms));
    json_put(object, "ready", json_integer(kept->ready));
    json_put(object, "before", number_if(kept->decided, kept->decision.before));
    json_put(object, "after", number_if(kept->decided, kept->decision.after));
    json_put(object, "mode", json_text(kept->decided ? MODES[kept->decision.mode] : NULL));
    json_put(object, "steps", of_steps(kept->steps));
    return object;
}

json_t *json_of_moment(const Moment *moment)
{
    const Spec *spec = moment->spec;
    json_t *syncs = json_array();
    for (size_t i = 0; i < moment->sync_count; i++) {
        json_array_append_new(syncs, of_sync(&moment->syncs[i], &spec->kubernetes));
    }
    json_t *decisions = json_array();
    for (guint i = 0; i < moment->turns->len; i++) {
        json_array_append_new(decisions, of_turn(moment->turns->pdata[i], spec));
    }
    json_t *object = json_heading("hpasim-sync/1", spec, moment->engine, moment->seed);
    json_put(object, "at_s", of_time(moment->at_ms));
    json_put(object, "syncs", syncs);
    json_put(object, "decisions", decisions);
    json_put(object, "assumptions", json_sentences(spec->assumptions));
    return object;
}
