/* What scales a workload, behind one interface. An adapter reads the workload's state, calls its model on a
 * timer of its own and applies the decision. A workload may have several, and they know nothing of each
 * other.
 *
 * To add one, define it in autoscalers/, and give it a row in EACH_AUTOSCALER. */
#pragma once

#include "sim/engine/workload.h"

/* What it last made of its first metric, in the units of its target, and the replicas that its metrics asked
 * for. Each is NAN where there is none. */
typedef struct {
    double sees, proposes;
} AutoscalerReading;

typedef struct {
    /* Has the same answer for every version of a spec. */
    bool (*manages)(const WorkloadSpec *spec);
    /* Optional: the replicas of a settled start, given those that the rows above have come to. */
    int32_t (*settle)(const Workload *workload, double offered_rps, int32_t replicas);
    /* After the pods of time 0 are made. Gives the state that the others are called with. */
    void *(*start)(Workload *workload);
    /* Optional: workload->spec has changed. */
    void (*reconfigure)(void *state);
    /* Its timers are already stopped. */
    void (*free)(void *state);
    /* Optional. The first adapter that has it fills the timeline. */
    AutoscalerReading (*reading)(const void *state);
} AutoscalerAdapter;

#define DECLARE_ADAPTER(name) extern const AutoscalerAdapter name##_ADAPTER;
EACH_AUTOSCALER(DECLARE_ADAPTER)

/* Begins a turn, with the workload and the time filled in. Gives the list for its steps (sim/spec/steps.h),
 * or NULL if no observer wants them, as is usual: then nothing need be worded. */
GArray *autoscaler_steps(const Workload *workload, Turn turn);

/* Tells the observers, with the workload, the time and `before` filled in, and then scales. */
void autoscaler_decide(Workload *workload, Decision decision);

/* Whether any of them does. */
bool autoscalers_manage(const WorkloadSpec *spec);

/* Each does so for all that manage the workload. */
int32_t autoscalers_settle(const Workload *workload, double offered_rps);
void autoscalers_start(Workload *workload);
void autoscalers_reconfigure(Workload *workload);
void autoscalers_free(Workload *workload);
AutoscalerReading autoscalers_reading(const Workload *workload);

/* When the workload's HPA at `index` first syncs. It does not depend on the HPA's name, so a policy that
 * swaps the HPA keeps the phase. */
TimeMs autoscaler_first_sync_ms(const Workload *workload, size_t index);

/* The state of one of them, or NULL if it does not manage the workload or has not started. */
void *autoscaler_state(const Workload *workload, const AutoscalerAdapter *adapter);
