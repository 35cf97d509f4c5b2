/* Notifications from a lower layer of the engine to those above it, which it never calls by name.
 *
 * A hook runs during the notification, and subscribers are called in the order in which they subscribed. */
#pragma once

#include "sim/engine/observer.h"

typedef struct Node Node;
typedef struct Nodes Nodes;
typedef struct Pod Pod;
typedef struct PodOwner PodOwner;
typedef struct Workload Workload;

/* A pod on its way through admission. */
typedef struct {
    const PodTemplate *template;
    const char *refusal; /* why a LimitRange refuses it, or NULL */
} AdmissionRequest;

/* Any function may be NULL. */
typedef struct {
    void (*workload_scaled)(Workload *workload);

    void (*pod_admitting)(const PodOwner *owner, AdmissionRequest *request); /* a mutating webhook */
    void (*pod_changed)(const Pod *pod);
    void (*pod_terminating)(const Pod *pod);
    void (*pod_ended)(Pod *pod); /* it is freed next */

    void (*process_started)(Pod *pod);
    void (*process_killed)(Pod *pod, const Event *kill); /* by a probe or for memory; not yet announced */
    void (*process_ended)(const Pod *pod);

    void (*pod_unschedulable)(Nodes *nodes);
    void (*node_cordoned)(Node *node);     /* it takes no more pods */
    void (*capacity_freed)(Nodes *nodes);  /* a pending pod may fit now; `cluster_changed` follows */
    void (*cluster_changed)(Nodes *nodes); /* a node, or the pods that have or need one */
} Hooks;
