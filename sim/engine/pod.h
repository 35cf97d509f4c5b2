/* A pod's life, from its creation until it is gone. */
#pragma once

#include "sim/engine/world.h"

struct Pod {
    Workload *workload;
    size_t workload_index;
    uint32_t number;
    uint32_t revision; /* pods of one ReplicaSet share it */
    const PodTemplate *template;
    Resources requests; /* as the scheduler counts them */
    Node *node;         /* NULL while it waits, and without a cluster */
    GList node_link;    /* in its node's pods, or among those that wait; the nodes' to use */
    PodTimes times;
    bool ready, terminating;
};

/* The scheduler has given it pod->node. */
void pod_bind(Pod *pod);

/* Starts a graceful shutdown; its ReplicaSet makes another if it still wants one. The pod is never freed
 * during this call: nodes_release follows from a later event. */
void pod_delete(Pod *pod, const char *why);

/* The same without grace: what the pod holds is lost. */
void pod_kill(Pod *pod, const char *why);
