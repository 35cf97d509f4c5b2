/* The node types of a pool with their labels. Under Karpenter a pool has an instance type once for each way
 * in which it can launch it: spot or on demand, and with each value that pods ask of a label that is left
 * open. */
#pragma once

#include "models/cluster/instance_types.h"
#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* The built-in type that the field names. */
InstanceType pool_types_read_name(const Field *name);

/* The type with the labels that follow from it. */
NodeType pool_types_labelled(Spec *spec, const InstanceType *type);

/* Gives the pool the types in an array of InstanceType, cheapest first. */
void pool_types_set(Spec *spec, NodePool *pool, const GArray *types);

/* Once the pool is read: adds the capacity type and the open labels. Spot types cost `spot_share` of the
 * price. */
void pool_types_complete(Spec *spec, const Field *place, NodePool *pool, double spot_share);
