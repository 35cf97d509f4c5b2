/* A workload's pods, in groups of alike ones that one server stands for.
 *
 * With a group size of 1, each pod is simulated by itself. Larger groups are a weighted sample: pods in the
 * same state with about the same backlog. A pod keeps its own counters whatever groups it passes through. */
#pragma once

#include "models/traffic/requests/dispatcher.h"

#define POD_GROUPS_ANY_SIZE (INT32_MAX / 2)

typedef struct PodGroup PodGroup;

struct PodGroup {
    Endpoint endpoint; /* first, so that the dispatcher's endpoints are the groups; its weight is the size */
    double last_offered;    /* in the last whole second */
    int32_t references;     /* from memberships, past ones too */
    PodGroup *successor;    /* where its pods go, while groups are split or merged */
    TrafficUsage history[]; /* a ring of `endpoint.used`, by second */
};

/* A pod's time in one group. */
typedef struct Membership {
    PodGroup *group; /* NULL for a handle that is free */
    TimeMs since_ms;
    TrafficUsage offset; /* the pod's counters less the group's */
    struct Membership *earlier;
} Membership;

typedef struct {
    Dispatcher *dispatcher;
    uint64_t key;
    TimeMs history_ms;
    uint64_t history_size; /* a power of two */
    GArray *memberships;   /* the present one, by handle */
    GArray *free_handles;
    int32_t count; /* of pods */
    int32_t size;  /* that a group should have at most */
} PodGroups;

void pod_groups_init(PodGroups *groups, Dispatcher *dispatcher, TimeMs history_ms, uint64_t key);
void pod_groups_clear(PodGroups *groups);

/* All servers must have been brought to `now_ms`. */
uint32_t pod_groups_add(PodGroups *groups, const TrafficPodState *state, TimeMs now_ms);
void pod_groups_change(PodGroups *groups, uint32_t pod, const TrafficPodState *state, TimeMs now_ms);
void pod_groups_remove(PodGroups *groups, uint32_t pod, TimeMs now_ms);

/* Splits the groups that are twice that size, and merges alike ones if there are many more than it takes. */
void pod_groups_resize(PodGroups *groups, int32_t size, TimeMs now_ms);

/* A whole second has ended. */
void pod_groups_end_second(PodGroups *groups, int64_t second);

static inline const Membership *pod_groups_membership(const PodGroups *groups, uint32_t pod)
{
    g_assert(pod < groups->memberships->len && g_array_index(groups->memberships, Membership, pod).group);
    return &g_array_index(groups->memberships, Membership, pod);
}

static inline const PodGroup *pod_groups_at(const PodGroups *groups, guint index)
{
    return groups->dispatcher->endpoints->pdata[index];
}

/* As of a whole second within the last `history_ms`; zero before the pod was added. */
static inline TrafficUsage pod_groups_usage(const PodGroups *groups, uint32_t pod, TimeMs at_ms)
{
    const Membership *then = pod_groups_membership(groups, pod);
    while (then && at_ms <= then->since_ms) {
        then = then->earlier;
    }
    if (!then) {
        return (TrafficUsage){0};
    }
    const TrafficUsage *group =
        &then->group->history[(uint64_t)at_ms / SECOND_MS & (groups->history_size - 1)];
    return (TrafficUsage){group->cpu_s + then->offset.cpu_s, group->completed + then->offset.completed,
                          group->expected + then->offset.expected};
}
