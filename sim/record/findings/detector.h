/* A detector raises one finding code, or a few that belong together, for one workload at a time. To add one,
 * define it in this folder, declare it here and give it a row in the table of ../finding.c.
 *
 * Its state starts zeroed, and stays so under `check`: one report function serves with and without a run. */
#pragma once

#include "sim/record/findings/advice.h"
#include "sim/record/findings/metric.h"
#include "sim/record/findings/spell.h"
#include "sim/spec/words.h"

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
    void (*happened)(void *state, const WorkloadSpec *workload, const Happening *happening);
    void (*report)(const void *state, Report *report);
    void (*clear)(void *state);
} Detector;

extern const Detector DETECT_TWO_AUTOSCALERS, DETECT_REPLICAS_RESET, DETECT_STUCK_AT_ZERO;
extern const Detector DETECT_KEDA;
extern const Detector DETECT_NEVER_WAKES, DETECT_SLEEPS_UNDER_LOAD;
extern const Detector DETECT_REQUESTS, DETECT_TARGET_UNREACHABLE, DETECT_WRONG_TARGET_TYPE;
extern const Detector DETECT_METRIC_IGNORES_REPLICAS, DETECT_METRICS_MISSING;
extern const Detector DETECT_TOLERANCE_IGNORED, DETECT_HELD;
extern const Detector DETECT_AT_MAX_REPLICAS, DETECT_RATE_LIMITED, DETECT_QUOTA, DETECT_NO_ROOM;
extern const Detector DETECT_FLAPPING, DETECT_STARTUP_SPIKE, DETECT_SLOW_PROBE, DETECT_NO_READINESS_PROBE;
extern const Detector DETECT_WAKE_SETUP, DETECT_KEPT_AWAKE, DETECT_WAKE_TIMEOUT, DETECT_CONCURRENCY_TOO_HIGH;
extern const Detector DETECT_ANNOTATION_IGNORED;
extern const Detector DETECT_BUDGET_KEEPS_NODES, DETECT_VPA_CONFLICT, DETECT_VPA_FEW_REPLICAS;
extern const Detector DETECT_THROTTLED, DETECT_OOM_KILLED, DETECT_EVICTED, DETECT_MEMORY_HOLDS_REPLICAS;
extern const Detector DETECT_IO_BOUND, DETECT_PROBE_KILLED, DETECT_READINESS_CASCADE;
extern const Detector DETECT_WASTED_WORK, DETECT_STICKY_CONNECTIONS, DETECT_ROLLOUT_GAP, DETECT_POD_ENDS;
extern const Detector DETECT_OVERLOADED, DETECT_LEFTOVERS, DETECT_TOO_KIND;
