/* Every finding code, with what it explains and what it harms. Codes are part of the public interface.
 *
 * One finding explains another if it `brings` about a condition that the other `follows`, at about the same
 * time. One that `yields` to a condition is left out where that explains it, as it would only say the same
 * again. */
#pragma once

#include <stdint.h>

typedef enum {
    TOO_FEW_PODS = 1 << 0, /* too few ready pods for the load */
    THROTTLING = 1 << 1,   /* pods that get too little CPU */
    OVERLOAD = 1 << 2,     /* requests pile up, for whatever reason */
    NO_PODS = 1 << 3,      /* none is ready */
    EXCESS_PODS = 1 << 4,  /* more are asked for than the load needs */
    SWINGS = 1 << 5,       /* the count goes up and down under one load */
    NO_READING = 1 << 6,   /* a metric can never be read */
    METRIC_FLOOR = 1 << 7,
    STUCK_AT_ZERO = 1 << 8,
    DRAINS = 1 << 9,
    PODS_CUT = 1 << 10,    /* pods that were busy are taken away */
    NODES_TAKEN = 1 << 11, /* by pods that are not needed */
    NODES_FULL = 1 << 12,  /* pods wait for a node */
    SLOW_CALLS = 1 << 13,  /* late calls hold the workers */
    FAILING_CALLS = 1 << 14,
    CALLEE_HARMED = 1 << 15, /* any finding that harms the service of the finding's `callee` brings this */
    CLUSTER_WIDE = NODES_TAKEN | NODES_FULL, /* these reach every workload */
    SHORTAGE = TOO_FEW_PODS | OVERLOAD,
    OUTAGE = SHORTAGE | NO_PODS,
    BAD_CALLS = SLOW_CALLS | FAILING_CALLS,
    RUNAWAY = EXCESS_PODS | NODES_TAKEN,
} Condition;

typedef enum {
    HARMS_SUCCESS = 1 << 0,
    HARMS_LATENCY = 1 << 1,
    HARMS_COST = 1 << 2,
    HARMS_STABILITY = 1 << 3,
    HARMS_SERVICE = HARMS_SUCCESS | HARMS_LATENCY,
} Harm;

/* ROW(identifier, code, harms, brings, follows, yields). Where nothing else decides, an earlier row comes
 * first. */
/* clang-format off */
#define EACH_FINDING_CODE(ROW) \
    ROW(SERIES_LEFT_OUT, "series-left-out", 0, 0, 0, 0) \
    ROW(TWO_AUTOSCALERS, "two-autoscalers", HARMS_SERVICE | HARMS_STABILITY, SHORTAGE | SWINGS, 0, 0) \
    ROW(MANUAL_ZERO, "manual-zero", HARMS_SERVICE, OUTAGE | STUCK_AT_ZERO, 0, 0) \
    ROW(NEVER_WAKES, "never-wakes", HARMS_SERVICE, OUTAGE | STUCK_AT_ZERO, 0, STUCK_AT_ZERO) \
    ROW(ASLEEP_WITH_WORK, "asleep-with-work", HARMS_SERVICE, OUTAGE | STUCK_AT_ZERO, 0, 0) \
    ROW(VPA_HPA_CONFLICT, "vpa-hpa-conflict", HARMS_SERVICE | HARMS_STABILITY, SHORTAGE | SWINGS, 0, 0) \
    ROW(VPA_TOO_FEW_REPLICAS, "vpa-too-few-replicas", HARMS_SERVICE, 0, 0, 0) \
    ROW(KEDA_TRIGGER_OUTDATED, "keda-trigger-outdated", HARMS_SERVICE, SHORTAGE, 0, 0) \
    ROW(KEDA_PAUSED, "keda-paused", HARMS_SERVICE, OUTAGE, 0, 0) \
    ROW(KEDA_IDLE_UNDONE, "keda-idle-undone", HARMS_STABILITY, SWINGS, 0, 0) \
    ROW(KEDA_FALLBACK, "keda-fallback", HARMS_SERVICE, SHORTAGE | PODS_CUT, 0, 0) \
    ROW(NOTHING_HOLDS_REQUESTS, "nothing-holds-requests", HARMS_SUCCESS, OUTAGE, 0, 0) \
    ROW(SLEEPS_UNDER_LOAD, "sleeps-under-load", HARMS_SERVICE, OUTAGE | SWINGS, SWINGS, STUCK_AT_ZERO) \
    ROW(ANNOTATION_IGNORED, "annotation-ignored", HARMS_SERVICE, 0, 0, 0) \
    ROW(NO_REQUEST, "no-request", HARMS_SERVICE, SHORTAGE | NO_READING, 0, 0) \
    ROW(DEFAULT_REQUEST, "default-request", HARMS_COST, EXCESS_PODS, 0, 0) \
    ROW(TARGET_UNREACHABLE, "target-unreachable", HARMS_SERVICE, SHORTAGE, 0, 0) \
    ROW(WRONG_TARGET_TYPE, "wrong-target-type", HARMS_SERVICE | HARMS_COST, SHORTAGE | RUNAWAY | SWINGS, 0, 0) \
    ROW(METRIC_IGNORES_REPLICAS, "metric-ignores-replicas", HARMS_COST, RUNAWAY | METRIC_FLOOR, EXCESS_PODS | SLOW_CALLS, 0) \
    ROW(METRIC_COLLAPSES, "metric-collapses", HARMS_SERVICE | HARMS_STABILITY, SHORTAGE | SWINGS | EXCESS_PODS | PODS_CUT, 0, 0) \
    ROW(METRICS_MISSING, "metrics-missing", HARMS_SERVICE, SHORTAGE, 0, NO_READING) \
    ROW(POD_REFUSED, "pod-refused", HARMS_SERVICE, OUTAGE, 0, 0) \
    ROW(QUOTA_LIMITED, "quota-limited", HARMS_SERVICE, OUTAGE, 0, 0) \
    ROW(NODE_DISRUPTION, "node-disruption", HARMS_SERVICE, OUTAGE | DRAINS, 0, 0) \
    ROW(UNSCHEDULABLE, "unschedulable", HARMS_SERVICE, OUTAGE | NODES_FULL, NODES_TAKEN, 0) \
    ROW(NODE_WAIT, "node-wait", HARMS_SERVICE, SHORTAGE | NODES_FULL, DRAINS, 0) \
    ROW(DEPENDENCY_BOUND, "dependency-bound", HARMS_SERVICE, BAD_CALLS, 0, 0) \
    ROW(CONNECTIONS_EXHAUSTED, "connections-exhausted", HARMS_SERVICE, BAD_CALLS, 0, 0) \
    ROW(POOL_TOO_SMALL, "pool-too-small", HARMS_SERVICE, BAD_CALLS, 0, 0) \
    ROW(CALLEE_DEGRADED, "callee-degraded", HARMS_SERVICE, BAD_CALLS, CALLEE_HARMED, 0) \
    ROW(OOM_KILLED, "oom-killed", HARMS_SERVICE, OUTAGE, SLOW_CALLS, 0) \
    ROW(EVICTED, "evicted", HARMS_SERVICE, OUTAGE, SLOW_CALLS, 0) \
    ROW(TIMEOUT_TOO_SHORT, "timeout-too-short", HARMS_SUCCESS, SHORTAGE, 0, 0) \
    ROW(PROBE_KILLED, "probe-killed", HARMS_SERVICE, OUTAGE, 0, 0) \
    ROW(STICKY_CONNECTIONS, "sticky-connections", HARMS_SERVICE, SHORTAGE, 0, 0) \
    ROW(HOT_CANARY, "hot-canary", HARMS_SERVICE, SHORTAGE, 0, 0) \
    ROW(RUNNING_JOBS_SUBTRACTED, "running-jobs-subtracted", HARMS_SERVICE, SHORTAGE, 0, 0) \
    ROW(IO_BOUND, "io-bound", HARMS_SERVICE, SHORTAGE, SLOW_CALLS, 0) \
    ROW(MEMORY_HOLDS_REPLICAS, "memory-holds-replicas", HARMS_COST, RUNAWAY, 0, METRIC_FLOOR) \
    ROW(ROLLOUT_GAP, "rollout-gap", HARMS_SERVICE, OUTAGE, 0, 0) \
    ROW(NO_PRESTOP, "no-prestop", HARMS_SUCCESS, 0, 0, 0) \
    ROW(EXITS_ON_SIGTERM, "exits-on-sigterm", HARMS_SERVICE, 0, 0, 0) \
    ROW(GRACE_TOO_SHORT, "grace-too-short", HARMS_SERVICE, 0, PODS_CUT, 0) \
    ROW(PODS_LOST, "pods-lost", HARMS_SERVICE, 0, 0, 0) \
    ROW(NO_READINESS_PROBE, "no-readiness-probe", HARMS_SUCCESS, 0, 0, 0) \
    ROW(STARTUP_SPIKE, "startup-spike", HARMS_COST | HARMS_STABILITY, RUNAWAY | SWINGS, 0, 0) \
    ROW(WAKE_TIMEOUT, "wake-timeout", HARMS_SERVICE, OUTAGE, 0, 0) \
    ROW(CONCURRENCY_TOO_HIGH, "concurrency-too-high", HARMS_SERVICE, SHORTAGE | SWINGS, SLOW_CALLS, 0) \
    ROW(KEPT_AWAKE, "kept-awake", HARMS_COST, 0, 0, 0) \
    ROW(AT_MAX_REPLICAS, "at-max-replicas", HARMS_SERVICE, SHORTAGE, EXCESS_PODS | SLOW_CALLS, 0) \
    ROW(RATE_LIMITED, "rate-limited", HARMS_SERVICE, SHORTAGE, PODS_CUT | SLOW_CALLS, EXCESS_PODS) \
    ROW(SLOW_PROBE, "slow-probe", HARMS_SERVICE, SHORTAGE, 0, 0) \
    ROW(REPLICAS_RESET, "replicas-reset", HARMS_SERVICE | HARMS_STABILITY, SHORTAGE | PODS_CUT, 0, 0) \
    ROW(THROTTLED, "throttled", HARMS_SERVICE, THROTTLING | OVERLOAD, TOO_FEW_PODS, 0) \
    ROW(OVERLOADED, "overloaded", HARMS_SERVICE, OVERLOAD, THROTTLING | SLOW_CALLS, TOO_FEW_PODS) \
    ROW(READINESS_CASCADE, "readiness-cascade", HARMS_SERVICE, OUTAGE, 0, 0) \
    ROW(RETRY_STORM, "retry-storm", HARMS_SERVICE, OVERLOAD, 0, 0) \
    ROW(RETRY_AMPLIFICATION, "retry-amplification", HARMS_SERVICE, 0, FAILING_CALLS, 0) \
    ROW(ABANDONED_WORK, "abandoned-work", HARMS_SERVICE, OVERLOAD, 0, 0) \
    ROW(REQUESTS_DROPPED, "requests-dropped", HARMS_SERVICE, 0, 0, OVERLOAD | SLOW_CALLS) \
    ROW(NO_READY_POD, "no-ready-pod", HARMS_SERVICE, 0, 0, NO_PODS) \
    ROW(OVERSHOOT, "overshoot", HARMS_COST | HARMS_STABILITY, SWINGS | NODES_TAKEN, OVERLOAD | SLOW_CALLS, EXCESS_PODS) \
    ROW(TOLERANCE_IGNORED, "tolerance-ignored", HARMS_SERVICE, 0, 0, 0) \
    ROW(FLAPPING, "flapping", HARMS_STABILITY, 0, SWINGS, 0) \
    ROW(BUDGET_KEEPS_NODES, "budget-keeps-nodes", HARMS_COST, 0, 0, 0) \
    ROW(HELD_BY_TOLERANCE, "held-by-tolerance", 0, 0, 0, 0) \
    ROW(HELD_BY_ROUNDING, "held-by-rounding", HARMS_COST, 0, 0, 0) \
    ROW(TRACE_TOO_COARSE, "trace-too-coarse", 0, 0, 0, 0) \
    ROW(NO_NODE_MODEL, "no-node-model", 0, 0, 0, 0)
/* clang-format on */

#define FINDING_IDENTIFIER(identifier, ...) CODE_##identifier,
typedef enum {
    EACH_FINDING_CODE(FINDING_IDENTIFIER) CODE_COUNT
} FindingCode;

/* The last four are sets of Harm and of Condition. */
typedef struct {
    const char *code;
    uint32_t harms, brings, follows, yields;
} FindingKind;

extern const FindingKind FINDING_KINDS[CODE_COUNT];
