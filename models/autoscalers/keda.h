/* KEDA's own part of a ScaledObject, as of v2.20: it moves a workload between zero (or its idle count) and
 * its minimum. Everything above that is the work of the HPA that it generates. Pure: time and readings come
 * in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "models/base/time.h"

typedef enum {
    KEDA_FALLBACK_STATIC,
    KEDA_FALLBACK_CURRENT,
    KEDA_FALLBACK_CURRENT_IF_HIGHER,
    KEDA_FALLBACK_CURRENT_IF_LOWER,
    KEDA_FALLBACK_FORMULA, /* the trigger is nil in the formula */
} KedaFallbackBehavior;

typedef struct {
    bool enabled;
    bool inert; /* it never starts, as scalingModifiers.target is not written as an integer */
    int32_t failure_threshold, replicas;
    KedaFallbackBehavior behavior;
} KedaFallback;

typedef struct {
    TimeMs polling_ms, cooldown_ms, initial_cooldown_ms;
    int32_t min_replicas, max_replicas;
    bool has_idle;
    int32_t idle_replicas;
    KedaFallback fallback;
    bool scale_in_paused, scale_out_paused, forced_active;
} KedaRules;

/* What KEDA remembers. Zeroed, it is an object made at time 0 that has never been active. */
typedef struct {
    TimeMs created_ms;
    bool was_active;
    TimeMs last_active_ms;
} KedaState;

typedef struct {
    TimeMs now_ms;
    int32_t replicas;
    bool active; /* a trigger is above its activation threshold, or in fallback */
    bool error;  /* a trigger failed, and is not in fallback */
} KedaPoll;

typedef enum {
    KEDA_INACTIVE,
    KEDA_ACTIVE,
    KEDA_FAILED,
    KEDA_IN_FALLBACK,
    KEDA_NIL,
} KedaActivity;

/* The rule that a poll came to. */
typedef enum {
    KEDA_RULE_ACTIVATE,
    KEDA_RULE_SCALE_OUT_PAUSED,
    KEDA_RULE_STAY_ACTIVE,
    KEDA_RULE_ACTIVE_WITH_ERROR, /* the cooldown does not start again */
    KEDA_RULE_ERROR,
    KEDA_RULE_COOLING_DOWN,
    KEDA_RULE_COOLED_DOWN,
    KEDA_RULE_SCALE_IN_PAUSED,
    KEDA_RULE_RAISE_TO_MINIMUM,
    KEDA_RULE_STAY_INACTIVE,
    KEDA_RULE_UNBUILT, /* a scaler cannot connect, so nothing is read */
} KedaRule;

typedef struct {
    int32_t replicas;
    KedaRule rule;
    bool initial_cooldown; /* it has never been active */
    TimeMs cooldown_from_ms, cooldown_until_ms;
} KedaDecision;

KedaRules keda_default_rules(void);

/* A trigger that pushes its activity calls this between polls too. */
KedaDecision keda_poll(KedaState *state, const KedaRules *rules, const KedaPoll *poll);

/* The count that it keeps while no trigger is active. */
int32_t keda_resting_replicas(const KedaRules *rules);

/* Whether a trigger that has failed this many times in a row is in fallback. */
bool keda_in_fallback(const KedaFallback *fallback, int64_t failures);

/* The count that a trigger in fallback asks for. */
int32_t keda_fallback_replicas(const KedaFallback *fallback, int32_t replicas);

/* What the HPA is told for that count. `sharers` is 1 for an AverageValue target and the ready pods for a
 * Value one; NAN if there are none. */
double keda_fallback_value(double threshold, int32_t wanted, int32_t sharers);

/* Kafka's scaler asks for no more consumers than there are partitions. With `even` it asks only for counts
 * that divide them. */
double keda_kafka_lag(double lag, double threshold, int32_t partitions, bool even);
