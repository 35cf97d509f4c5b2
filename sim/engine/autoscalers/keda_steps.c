#include "sim/engine/autoscalers/keda_steps.h"

#define UNBUILT "since an error KEDA has had to build its scalers again, and one cannot connect"

static void add_failure(GArray *steps, const KedaHandler *handler, const char *name,
                        const KedaReading *reading)
{
    const KedaFallback *fallback = &handler->rules.fallback;
    steps_add(steps, "trigger", "%s cannot be read: %s in a row", name,
              format_count((double)reading->failures, "failure").text);
    if (!fallback->enabled) {
        steps_add(steps, "fallback", "there is none, so this is an error");
    } else if (fallback->inert) {
        steps_add(steps, "fallback", "it needs an integer as scalingModifiers.target, so this is an error");
    } else if (!keda_in_fallback(fallback, reading->failures)) {
        steps_add(steps, "fallback", "that is not over the failureThreshold of %d, so this is an error",
                  fallback->failure_threshold);
    } else {
        steps_add(steps, "fallback", "that is over the failureThreshold of %d, %s",
                  fallback->failure_threshold,
                  reading->activity == KEDA_NIL      ? "so the trigger is nil in the formula"
                  : reading->activity == KEDA_FAILED ? "but the fallback for a Value target needs a ready pod"
                  : handler->formula                 ? "so the fallback replaces the formula"
                                                     : "so the trigger is in fallback, and counts as active");
    }
}

static void add_value(GArray *steps, const KedaHandler *handler, const KedaTriggerList *list, size_t index)
{
    const KedaReading *reading = keda_handler_reading(handler, index);
    const char *name = list->metrics[index].name;
    if (isnan(reading->raw) && (!reading->cached || reading->failures > 0)) {
        add_failure(steps, handler, name, reading);
    } else if (isnan(reading->raw)) {
        steps_add(steps, "trigger", "%s is in fallback, as cached at the last poll", name);
    } else {
        steps_add(steps, "trigger", "%s is %.12g%s", name, round(reading->raw * 1000) / 1000,
                  reading->cached ? ", as cached at the last poll" : "");
    }
}

static void add_activity(GArray *steps, const char *name, double value, double activation)
{
    const bool active = value > activation;
    steps_add(steps, "trigger", "%s is %.7g, %s its activation threshold of %.12g: %s", name, value,
              active ? "above" : "not above", activation, active ? "active" : "inactive");
}

void keda_steps_poll(GArray *steps, const KedaHandler *handler, const KedaTriggerList *list)
{
    if (handler->unbuilt) {
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        const KedaTrigger *trigger = &list->triggers[i];
        const KedaReading *reading = keda_handler_reading(handler, i);
        const char *name = list->metrics[i].name;
        if (trigger->kind == KEDA_TRIGGER_RESOURCE) {
            steps_add(steps, "trigger", "%s is read only by the HPA", name);
        } else if (handler->formula || isnan(reading->raw)) {
            add_value(steps, handler, list, i);
        } else if (trigger->kind == KEDA_TRIGGER_CRON) {
            steps_add(steps, "trigger", "%s is %s", name,
                      reading->activity == KEDA_ACTIVE ? "within its window: active"
                                                       : "outside its window: inactive");
        } else {
            add_activity(steps, name, reading->raw, trigger->activation);
        }
    }
    if (handler->formula && isnan(handler->composite_reading.value)) {
        steps_add(steps, "trigger", "the formula gives no number: inactive");
    } else if (handler->formula) {
        add_activity(steps, "composite-metric", handler->composite_reading.value,
                     handler->composite.activation);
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
        [KEDA_RULE_UNBUILT] = (UNBUILT ": it reads no trigger and changes nothing"),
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

void keda_steps_reply(GArray *steps, const KedaHandler *handler, const KedaTriggerList *list, size_t index)
{
    if (handler->unbuilt) {
        steps_add(steps, "reply", UNBUILT ": the HPA gets an error, and no failure is counted");
        return;
    }
    for (size_t i = 0; i < list->count; i++) {
        if (handler->formula || i == index) {
            add_value(steps, handler, list, i);
        }
    }
    const KedaReading *reply =
        handler->formula ? &handler->composite_reading : keda_handler_reading(handler, index);
    const KedaScaler *scaler =
        handler->formula ? &handler->composite : &g_array_index(handler->scalers, KedaScaler, index);
    if (isnan(reply->value)) {
        steps_add(steps, "reply", "the HPA gets an error");
    } else if (reply->activity == KEDA_IN_FALLBACK) {
        g_autofree char *shared = reply->sharers > 1 ? g_strdup_printf(" / %d ready", reply->sharers) : NULL;
        steps_add(steps, "reply", "to ask for the fallback's %s, the HPA is told %.12g x %d%s = %.6g",
                  format_count(reply->wanted, "replica").text, scaler->threshold, reply->wanted,
                  shared ? shared : "", reply->value);
    } else if (handler->formula) {
        steps_add(steps, "reply", "by the formula, the HPA is told %.12g", reply->value);
    } else if (scaler->partitions > 0 && fabs(reply->value - reply->raw) >= 0.001) {
        steps_add(steps, "reply", "to fit the topic's %s, the HPA is told %.12g",
                  format_count(scaler->partitions, "partition").text, reply->value);
    }
}
