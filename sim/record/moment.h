/* One moment of a run: each HPA's last sync, with the status and events that it has left by then, and the
 * last turns of the other autoscalers. */
#pragma once

#include "sim/engine/observer.h"
#include "sim/spec/steps.h"

/* Events with the same reason and message are one, with a count, as in the API. */
typedef struct {
    bool warning;
    const char *reason;
    char *message;
    int64_t count;
    TimeMs first_ms, last_ms;
} KeptEvent;

typedef struct {
    HpaConditionType type;
    char *message;
} KeptCondition;

typedef struct {
    size_t workload_index;
    const WorkloadSpec *workload; /* these three as they were at the sync */
    const AttachedHpa *hpa;
    HpaFlags flags;
    bool synced;    /* else only `workload`, `hpa` and `next_ms` hold */
    TimeMs next_ms; /* the first sync after the moment; TIME_NEVER if the run has none */
    HpaDecision decision;
    HpaProposal *proposals;                        /* what the decision points to */
    int32_t ready;                                 /* pods, at the sync */
    KeptCondition conditions[HPA_CONDITION_TYPES]; /* in order of first appearance */
    size_t condition_count;
    GPtrArray *events; /* of KeptEvent: those of the last hour, the latest last */
} KeptSync;

/* Puts the reported decision in the place of any earlier one. The conditions and events stay. */
void kept_sync_take(KeptSync *sync, const World *world, const HpaSyncReport *report);

typedef struct {
    Turn turn;
    TimeMs next_ms; /* the first of its kind after the moment; TIME_NEVER if there is none, or it is
                       occasional */
    int32_t ready;
    bool decided; /* on replicas; else `decision` does not hold */
    Decision decision;
    GArray *steps; /* of DecisionStep */
} KeptTurn;

/* With its first step, and no next turn. The caller owns `steps`. */
KeptTurn kept_turn_begin(const World *world, const Turn *turn);

/* Adds the decision that the turn came to, as its last step. */
void kept_turn_decide(KeptTurn *kept, const Decision *decision);

typedef struct {
    const Spec *spec; /* borrowed */
    TrafficEngine engine;
    uint64_t seed;
    TimeMs at_ms;
    KeptSync *syncs; /* by workload and HPA */
    size_t sync_count;
    GPtrArray *turns; /* of KeptTurn, by workload */
} Moment;

/* Runs the spec as far as it must. `workload` is an index or EVERY_WORKLOAD. Fails as bad input if that has
 * no autoscaler, if none has decided by `at_ms`, or if the run ends before. */
Moment *moment_of_run(const Spec *spec, TrafficEngine engine, uint64_t seed, size_t workload, TimeMs at_ms,
                      GError **error);
void moment_free(Moment *moment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Moment, moment_free)
