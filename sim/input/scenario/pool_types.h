/* The node types of a pool with their labels. Under Karpenter a pool has an instance type once for each way
 * in which it can launch it: spot or on demand, and with each value that pods ask of a label that is left
 * open. */
#pragma once

#include "models/cluster/instance_types.h"
#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* Whether the instance types say which value this label has. */
bool pool_types_know_label(const char *key);

/* That value, for the caller to free; NULL if the type's nodes lack the label. */
char *pool_types_label(const InstanceType *type, const char *key);

/* The type with those labels. `built_in`: it is one of INSTANCE_TYPES, or a copy. */
NodeType pool_types_labelled(Spec *spec, const InstanceType *type, bool built_in);

/* Gives the pool the types in an array of InstanceType pointers, cheapest first. */
void pool_types_set(Spec *spec, NodePool *pool, GPtrArray *types);

/* Once the pool is read: adds the capacity type and the open labels. Spot types cost `spot_share` of the
 * price. */
void pool_types_complete(Spec *spec, const Field *place, NodePool *pool, double spot_share);

/* Whether a NodePool's requirements allow that value; NULL is no such label. */
bool pool_allows_label(const NodePool *pool, const char *key, const char *value);
