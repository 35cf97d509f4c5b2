/* The nodes of a run: where pods are placed, and what adds and removes nodes.
 *
 * Without a cluster in the spec, each pod is bound at once, to no node. The requests on a node never exceed
 * its allocatable resources. Pods are told of decisions through pod_bind and pod_delete. */
#pragma once

#include "sim/engine/world.h"

/* Makes the nodes of time 0 and starts the node autoscaler. */
Nodes *nodes_new(World *world);
void nodes_free(Nodes *nodes);

/* Before time 0: finds a node for a pod that is already running, adding a ready node where a pool's `initial`
 * is left open. Sets pod->node, with its image present. False if it fits nowhere. */
bool nodes_place_initial(Nodes *nodes, Pod *pod);

/* A new pod waits for a node; pod_bind follows when it has one. */
void nodes_enqueue(Nodes *nodes, Pod *pod);

typedef enum {
    RESIZE_FITS,
    RESIZE_DEFERRED,   /* other pods are in the way */
    RESIZE_INFEASIBLE, /* the node would be too small even without them */
} ResizeFit;

/* The kubelet's answer if a bound pod asked for these requests. */
ResizeFit nodes_fit_resize(const Pod *pod, Resources requests);

/* Gives a bound pod other requests and limits, which must fit its node and its quotas. */
void nodes_resize(Pod *pod, const PodTemplate *template);

/* world->spec has changed. Nodes that exist keep their type and price. */
void nodes_reconfigure(Nodes *nodes);

NodesView nodes_view(const Nodes *nodes);
GPtrArray *nodes_ready_names(const Nodes *nodes); /* the array borrows them */
