/* A workload's pods, as groups of alike ones. Pods are alike if they have the same state and hold about the
 * same requests. A pod that changes leaves its group, and groups that have become alike are joined.
 *
 * A group keeps the recent counters of one typical member; a pod keeps only how its own differ from those,
 * for each group that it has lately been in. */
#pragma once

#include "models/traffic/flow/queue.h"

#define NO_POD UINT32_MAX

/* A group's counters at recent whole seconds, in a ring. Reference-counted. */
typedef TrafficUsage Track;

typedef struct {
    TrafficPodState state;
    TrafficPod first_member; /* of a list through the pods; NO_POD if there is none */
    double pods;             /* their number */
    /* The rest is for one pod. */
    double connected; /* its share of the callers */
    double share;     /* its share of the step's requests */
    TrafficUsage used;
    Track *track;
    Queue queue;
    Station station;
} Group;

typedef struct Stint Stint;
struct Stint {
    int64_t after_s; /* it covers later seconds */
    Track *track;
    TrafficUsage offset;
    Stint *earlier;
};

typedef struct {
    Group *group; /* NULL while the handle is free */
    Stint stint;
    TrafficPod previous, next; /* in its group, or NO_POD */
} FlowPod;

typedef struct {
    GPtrArray *all; /* of Group; those with the same state are neighbours, oldest first */
    GArray *pods;   /* of FlowPod, by handle */
    GArray *free_handles;
    uint64_t ring_size; /* a power of two */
    int64_t latest_s;   /* in the tracks */
} Groups;

void groups_init(Groups *groups, uint64_t ring_size);
void groups_free(Groups *groups);

static inline Group *groups_at(const Groups *groups, guint index)
{
    return groups->all->pdata[index];
}

static inline FlowPod *groups_pod_at(const Groups *groups, TrafficPod handle)
{
    return &g_array_index(groups->pods, FlowPod, handle);
}

Group *groups_of_pod(const Groups *groups, TrafficPod pod);

/* A pod's place. The groups take over `queue`. */
typedef struct {
    TrafficPodState state;
    StationSpec spec;
    Queue queue;
    double connected;
} Placement;

TrafficPod groups_add_pod(Groups *groups, Placement *placement);
void groups_move_pod(Groups *groups, TrafficPod handle, Placement *placement);
void groups_remove_pod(Groups *groups, TrafficPod handle);

/* Notes the counters at the next whole second, and joins groups that have become alike. */
void groups_end_second(Groups *groups);

TrafficUsage groups_pod_usage(const Groups *groups, TrafficPod pod, int64_t at_s);
