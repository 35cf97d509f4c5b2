#include "sim/engine/autoscalers/keda_steps.h"

static const char *trigger_name(const WorkloadSpec *workload, size_t index)
{
    return workload->hpas[workload->keda->hpa_index].spec.metrics[index].name;
}

static void add_failure(GArray *steps, const WorkloadSpec *workload, KedaReading reading, bool in_fallback)
{
    const KedaFallback *fallback = &workload->keda->rules.fallback;
    steps_add(steps, "trigger", "%s cannot be read: %s in a row", trigger_name(workload, reading.index),
              format_count((double)reading.failures, "failure").text);
    if (!fallback->enabled) {
        steps_add(steps, "fallback", "there is none, so this is an error");
    } else {
        steps_add(steps, "fallback", "that is %s the failureThreshold of %d, so %s",
                  in_fallback ? "over" : "not over", fallback->failure_threshold,
                  in_fallback ? "the trigger is in fallback, and counts as active" : "this is an error");
    }
}

void keda_steps_trigger(GArray *steps, const WorkloadSpec *workload, KedaReading reading,
                        KedaActivity activity)
{
    const KedaTrigger *trigger = &workload->keda->triggers[reading.index];
    const char *name = trigger_name(workload, reading.index);
    const bool active = activity == KEDA_ACTIVE;
    if (trigger->kind == KEDA_TRIGGER_RESOURCE) {
        steps_add(steps, "trigger", "%s is read only by the HPA", name);
    } else if (trigger->kind == KEDA_TRIGGER_CRON) {
        steps_add(steps, "trigger", "%s is %s", name,
                  active ? "within its window: active" : "outside its window: inactive");
    } else if (active || activity == KEDA_INACTIVE) {
        steps_add(steps, "trigger", "%s is %.12g, %s its activation threshold of %.12g: %s", name,
                  reading.value, active ? "above" : "not above", trigger->activation,
                  active ? "active" : "inactive");
    } else {
        add_failure(steps, workload, reading, activity == KEDA_IN_FALLBACK);
    }
}

static void add_cooldown(GArray *steps, const KedaDecision *decision)
{
    steps_add(steps, "cooldown", "%s %s; the %s of %s %s at %s",
              decision->initial_cooldown ? "never active since" : "last active at",
              steps_time(decision->cooldown_from_ms).text,
              decision->initial_cooldown ? "initialCooldownPeriod" : "cooldownPeriod",
              format_time(time_to_s(decision->cooldown_until_ms - decision->cooldown_from_ms)).text,
              decision->rule == KEDA_RULE_COOLING_DOWN ? "ends" : "ended",
              steps_time(decision->cooldown_until_ms).text);
}

void keda_steps_decision(GArray *steps, const KedaRules *rules, const KedaDecision *decision)
{
    static const char *const RULES[] = {
        [KEDA_RULE_ACTIVATE] = "active while scaled down: it goes to minReplicaCount, or to 1 if that is 0",
        [KEDA_RULE_SCALE_OUT_PAUSED] =
            "active while scaled down, but the annotation paused-scale-out holds it",
        [KEDA_RULE_STAY_ACTIVE] = "active: the cooldown starts again, and the HPA sets the count",
        [KEDA_RULE_ACTIVE_WITH_ERROR] =
            "active, with an error: the cooldown does not start again, and the HPA sets the count",
        [KEDA_RULE_ERROR] = "inactive, with an error: KEDA changes nothing",
        [KEDA_RULE_COOLING_DOWN] = "inactive: the HPA sets the count until the cooldown ends",
        [KEDA_RULE_COOLED_DOWN] =
            "inactive for the whole cooldown: it scales down in one step, whatever the HPA wants",
        [KEDA_RULE_SCALE_IN_PAUSED] =
            "inactive for the whole cooldown, but the annotation paused-scale-in holds it",
        [KEDA_RULE_RAISE_TO_MINIMUM] = "inactive, but under minReplicaCount",
        [KEDA_RULE_STAY_INACTIVE] = "inactive, and KEDA has no lower count to go to",
    };
    const KedaRule rule = decision->rule;
    if (rules->forced_active) {
        steps_add(steps, "forced", "always active: it has force-activation, or only cpu and memory triggers");
    }
    if (rule == KEDA_RULE_COOLING_DOWN || rule == KEDA_RULE_COOLED_DOWN ||
        rule == KEDA_RULE_SCALE_IN_PAUSED) {
        add_cooldown(steps, decision);
    }
    steps_add(steps, "rule", "%s", RULES[rule]);
}

void keda_steps_reply(GArray *steps, const WorkloadSpec *workload, KedaReading reading,
                      const KedaReply *reply)
{
    const char *name = trigger_name(workload, reading.index);
    if (isnan(reading.value)) {
        add_failure(steps, workload, reading, reply->in_fallback);
    } else {
        steps_add(steps, "trigger", "%s is %.12g%s", name, reading.value,
                  reply->cached ? ", as cached at the last poll" : "");
    }
    if (isnan(reply->value)) {
        steps_add(steps, "reply", "the HPA gets an error%s",
                  reply->in_fallback ? ", as the fallback for a Value target needs a ready pod" : "");
    } else if (reply->in_fallback) {
        g_autofree char *shared = reply->sharers > 1 ? g_strdup_printf(" / %d ready", reply->sharers) : NULL;
        steps_add(steps, "reply", "to ask for the fallback's %s, the HPA is told %.12g x %d%s = %.6g",
                  format_count(reply->wanted, "replica").text, reply->threshold, reply->wanted,
                  shared ? shared : "", reply->value);
    } else if (reply->value != reading.value) {
        steps_add(steps, "reply", "to fit the topic's %s, the HPA is told %.12g",
                  format_count(workload->keda->triggers[reading.index].partitions, "partition").text,
                  reply->value);
    }
}
