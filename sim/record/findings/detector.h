/* A detector raises one finding code, or a few that belong together, for one workload at a time. To add one,
 * define it in a file of this folder and give it a row in EACH_DETECTOR below.
 *
 * Its state starts zeroed, and stays so under `check`: one report function serves with and without a run. */
#pragma once

#include "sim/record/findings/advice.h"
#include "sim/record/findings/interval.h"
#include "sim/record/metric.h"
#include "sim/spec/format.h"

/* A sync of a workload's first HPA. */
typedef struct {
    const Kubernetes *kubernetes;
    const AttachedHpa *hpa;
    const HpaFlags *flags;
    const HpaDecision *decision;
    const HpaProposal *winner; /* NULL unless the sync decided */
    Interval since;            /* the sync before */
} Sync;

/* Only `report` is required. */
typedef struct {
    size_t state_size;
    void (*synced)(void *state, const Sync *sync);
    void (*minute_passed)(void *state, const Interval *minute);
    void (*interval_passed)(void *state,
                            const Interval *interval); /* a sync's or, without an HPA, a minute */
    void (*on_event)(void *state, const WorkloadSpec *workload, const Event *event);
    void (*decided)(void *state, const Decision *decision);
    void (*report)(const void *state, Report *report);
    void (*clear)(void *state);
} Detector;

/* Detectors know nothing of each other: finding_codes.h says which finding explains which. */
#define EACH_DETECTOR(ROW)                                                                                   \
    ROW(DETECT_SERIES_LEFT_OUT)                                                                              \
    ROW(DETECT_TWO_AUTOSCALERS)                                                                              \
    ROW(DETECT_WAKE_SETUP)                                                                                   \
    ROW(DETECT_STUCK_AT_ZERO)                                                                                \
    ROW(DETECT_NEVER_WAKES)                                                                                  \
    ROW(DETECT_VPA_CONFLICT)                                                                                 \
    ROW(DETECT_VPA_FEW_REPLICAS)                                                                             \
    ROW(DETECT_KEDA_FALLBACK)                                                                                \
    ROW(DETECT_NODE_DISRUPTION)                                                                              \
    ROW(DETECT_OVERSHOOT)                                                                                    \
    ROW(DETECT_METRIC_COLLAPSES)                                                                             \
    ROW(DETECT_KEDA)                                                                                         \
    ROW(DETECT_SLEEPS_UNDER_LOAD)                                                                            \
    ROW(DETECT_ANNOTATION_IGNORED)                                                                           \
    ROW(DETECT_REQUESTS)                                                                                     \
    ROW(DETECT_TARGET_UNREACHABLE)                                                                           \
    ROW(DETECT_WRONG_TARGET_TYPE)                                                                            \
    ROW(DETECT_METRIC_IGNORES_REPLICAS)                                                                      \
    ROW(DETECT_METRICS_MISSING)                                                                              \
    ROW(DETECT_QUOTA)                                                                                        \
    ROW(DETECT_UNSCHEDULABLE)                                                                                \
    ROW(DETECT_OOM_KILLED)                                                                                   \
    ROW(DETECT_EVICTED)                                                                                      \
    ROW(DETECT_CALLEES)                                                                                      \
    ROW(DETECT_RETRY_AMPLIFICATION)                                                                          \
    ROW(DETECT_SHORT_TIMEOUT)                                                                                \
    ROW(DETECT_PROBE_KILLED)                                                                                 \
    ROW(DETECT_READINESS_CASCADE)                                                                            \
    ROW(DETECT_WASTED_WORK)                                                                                  \
    ROW(DETECT_STICKY_CONNECTIONS)                                                                           \
    ROW(DETECT_HOT_CANARY)                                                                                   \
    ROW(DETECT_JOBS_SUBTRACTED)                                                                              \
    ROW(DETECT_IO_BOUND)                                                                                     \
    ROW(DETECT_MEMORY_HOLDS_REPLICAS)                                                                        \
    ROW(DETECT_ROLLOUT_GAP)                                                                                  \
    ROW(DETECT_SHUTDOWN)                                                                                     \
    ROW(DETECT_POD_ENDS)                                                                                     \
    ROW(DETECT_NO_READINESS_PROBE)                                                                           \
    ROW(DETECT_STARTUP_SPIKE)                                                                                \
    ROW(DETECT_WAKE_TIMEOUT)                                                                                 \
    ROW(DETECT_CONCURRENCY_TOO_HIGH)                                                                         \
    ROW(DETECT_KEPT_AWAKE)                                                                                   \
    ROW(DETECT_AT_MAX_REPLICAS)                                                                              \
    ROW(DETECT_RATE_LIMITED)                                                                                 \
    ROW(DETECT_SLOW_PROBE)                                                                                   \
    ROW(DETECT_REPLICAS_RESET)                                                                               \
    ROW(DETECT_THROTTLED)                                                                                    \
    ROW(DETECT_OVERLOADED)                                                                                   \
    ROW(DETECT_LEFTOVERS)                                                                                    \
    ROW(DETECT_TOLERANCE_IGNORED)                                                                            \
    ROW(DETECT_FLAPPING)                                                                                     \
    ROW(DETECT_BUDGET_KEEPS_NODES)                                                                           \
    ROW(DETECT_HELD)                                                                                         \
    ROW(DETECT_OPTIMISTIC)

#define DECLARE_DETECTOR(name) extern const Detector name;
EACH_DETECTOR(DECLARE_DETECTOR)
