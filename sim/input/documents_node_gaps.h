/* Finds what would decide a pod's node, or how long it stays there, and is not modelled. */
#pragma once

#include "sim/input/documents.h"

/* Gives each NodePool's types the pod limit of its node class. It comes before DaemonSets are placed. */
void documents_apply_node_classes(const Documents *documents, Spec *spec, GError **error);

/* A part of documents_find_gaps. */
void documents_find_node_gaps(const Documents *documents, Spec *spec);

/* The most pods that the workload can have at once, by its autoscalers and the events; without a surge. */
double workload_most_pods(const Spec *spec, const WorkloadSpec *workload);

/* How many more a rollout may add to those. */
double workload_most_surge(const Spec *spec, const WorkloadSpec *workload);
