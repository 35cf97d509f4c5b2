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

/* KEDA asks for "later than", but its timers run a little late, and ours are exact. */
static bool cooled_down(const KedaState *state, const KedaRules *rules, TimeMs now_ms)
{
    return now_ms >= (state->was_active ? state->last_active_ms + rules->cooldown_ms
                                        : state->created_ms + rules->initial_cooldown_ms);
}

static int32_t poll_active(KedaState *state, const KedaRules *rules, const KedaPoll *poll)
{
    const bool resting = poll->replicas == 0 || (rules->has_idle && poll->replicas < rules->min_replicas);
    if (resting ? rules->scale_out_paused : poll->error) {
        return poll->replicas;
    }
    state->was_active = true;
    state->last_active_ms = poll->now_ms;
    return resting ? MAX(rules->min_replicas, 1) : poll->replicas;
}

int32_t keda_poll(KedaState *state, const KedaRules *rules, const KedaPoll *poll)
{
    if (poll->active || rules->forced_active) {
        return poll_active(state, rules, poll);
    }
    if (poll->error && (!rules->fallback.enabled || rules->fallback.replicas != 0)) {
        return poll->replicas;
    }
    const int32_t resting = keda_resting_replicas(rules);
    if ((rules->has_idle || rules->min_replicas == 0) && poll->replicas > resting) {
        return cooled_down(state, rules, poll->now_ms) && !rules->scale_in_paused ? resting : poll->replicas;
    }
    return rules->has_idle ? poll->replicas : MAX(poll->replicas, rules->min_replicas);
}

bool keda_in_fallback(const KedaFallback *fallback, int64_t failures)
{
    return fallback->enabled && failures > fallback->failure_threshold;
}

double keda_fallback_value(const KedaFallback *fallback, double threshold, int32_t replicas, int32_t sharers)
{
    const int32_t wanted[] = {
        [KEDA_FALLBACK_STATIC] = fallback->replicas,
        [KEDA_FALLBACK_CURRENT] = replicas,
        [KEDA_FALLBACK_CURRENT_IF_HIGHER] = MAX(replicas, fallback->replicas),
        [KEDA_FALLBACK_CURRENT_IF_LOWER] = MIN(replicas, fallback->replicas),
    };
    return sharers > 0 ? threshold * wanted[fallback->behavior] / sharers : NAN;
}

double keda_kafka_lag(double lag, double threshold, int32_t partitions, bool even)
{
    if (even && lag > 0) {
        int32_t consumers = 1;
        while (consumers < partitions && (partitions % consumers != 0 || consumers * threshold < lag)) {
            consumers++;
        }
        return consumers * threshold;
    }
    return floor(lag / threshold) > partitions ? partitions * threshold : lag;
}
