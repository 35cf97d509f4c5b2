/* The rules are those of pkg/scaling/executor/scale_scaledobjects.go, pkg/fallback/fallback.go and
 * pkg/scalers/kafka_scaler.go. */
#include "models/autoscalers/keda.h"

#include <glib.h>
#include <math.h>

KedaRules keda_default_rules(void)
{
    return (KedaRules){.polling_ms = 30 * SECOND_MS, .cooldown_ms = 5 * MINUTE_MS, .max_replicas = 100};
}

int32_t keda_resting_replicas(const KedaRules *rules)
{
    return rules->has_idle ? rules->idle_replicas : rules->min_replicas;
}

static KedaRule rule_when_active(const KedaRules *rules, const KedaPoll *poll)
{
    if (poll->replicas == 0 || (rules->has_idle && poll->replicas < rules->min_replicas)) {
        return rules->scale_out_paused ? KEDA_RULE_SCALE_OUT_PAUSED : KEDA_RULE_ACTIVATE;
    }
    return poll->error ? KEDA_RULE_ACTIVE_WITH_ERROR : KEDA_RULE_STAY_ACTIVE;
}

static KedaRule rule_when_inactive(const KedaRules *rules, const KedaPoll *poll, TimeMs cooldown_until_ms)
{
    if (poll->error && (!rules->fallback.enabled || rules->fallback.replicas != 0)) {
        return KEDA_RULE_ERROR;
    }
    if ((rules->has_idle || rules->min_replicas == 0) && poll->replicas > keda_resting_replicas(rules)) {
        /* KEDA asks for "later than", but its timers run a little late, and ours are exact. */
        if (poll->now_ms < cooldown_until_ms) {
            return KEDA_RULE_COOLING_DOWN;
        }
        return rules->scale_in_paused ? KEDA_RULE_SCALE_IN_PAUSED : KEDA_RULE_COOLED_DOWN;
    }
    return !rules->has_idle && poll->replicas < rules->min_replicas ? KEDA_RULE_RAISE_TO_MINIMUM
                                                                    : KEDA_RULE_STAY_INACTIVE;
}

KedaDecision keda_poll(KedaState *state, const KedaRules *rules, const KedaPoll *poll)
{
    KedaDecision decision = {.replicas = poll->replicas,
                             .initial_cooldown = !state->was_active,
                             .cooldown_from_ms =
                                 state->was_active ? state->last_active_ms : state->created_ms};
    decision.cooldown_until_ms =
        decision.cooldown_from_ms + (state->was_active ? rules->cooldown_ms : rules->initial_cooldown_ms);
    decision.rule = poll->active || rules->forced_active
                        ? rule_when_active(rules, poll)
                        : rule_when_inactive(rules, poll, decision.cooldown_until_ms);
    if (decision.rule == KEDA_RULE_ACTIVATE || decision.rule == KEDA_RULE_STAY_ACTIVE) {
        state->was_active = true;
        state->last_active_ms = poll->now_ms;
    }
    if (decision.rule == KEDA_RULE_ACTIVATE || decision.rule == KEDA_RULE_RAISE_TO_MINIMUM) {
        decision.replicas = MAX(rules->min_replicas, 1);
    } else if (decision.rule == KEDA_RULE_COOLED_DOWN) {
        decision.replicas = keda_resting_replicas(rules);
    }
    return decision;
}

bool keda_in_fallback(const KedaFallback *fallback, int64_t failures)
{
    return fallback->enabled && !fallback->inert && failures > fallback->failure_threshold;
}

int32_t keda_fallback_replicas(const KedaFallback *fallback, int32_t replicas)
{
    const int32_t wanted[] = {
        [KEDA_FALLBACK_STATIC] = fallback->replicas,
        [KEDA_FALLBACK_CURRENT] = replicas,
        [KEDA_FALLBACK_CURRENT_IF_HIGHER] = MAX(replicas, fallback->replicas),
        [KEDA_FALLBACK_CURRENT_IF_LOWER] = MIN(replicas, fallback->replicas),
        [KEDA_FALLBACK_FORMULA] = fallback->replicas,
    };
    return wanted[fallback->behavior];
}

double keda_fallback_value(double threshold, int32_t wanted, int32_t sharers)
{
    return sharers > 0 ? threshold * wanted / sharers : NAN;
}

double keda_kafka_lag(double lag, double threshold, int32_t partitions, bool even)
{
    if (even) {
        int32_t consumers = 1;
        while (consumers < partitions && (partitions % consumers != 0 || consumers * threshold < lag)) {
            consumers++;
        }
        return consumers * threshold;
    }
    return floor(lag / threshold) > partitions ? partitions * threshold : lag;
}
