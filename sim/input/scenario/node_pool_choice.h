/* What a NodePool's choice among the built-in instance types means for the pods of the manifests. */
#pragma once

#include "sim/spec/spec.h"

/* Whether a NodePool's requirements allow that value; NULL is no such label. */
bool pool_allows_label(const NodePool *pool, const char *key, const char *value);

/* Drops each type that would never be launched: an earlier one has the same capacity, as much room, and the
 * same value of every label that a pod or a DaemonSet mentions. No claim comes out differently for it. */
void node_pool_choice_narrow(Spec *spec, NodePool *pool);

/* Withholds the verdict of a workload that asks for a kind of machine which the pool may well have, but which
 * is not built in. */
void node_pool_choice_check(Spec *spec, const NodePool *pool);
