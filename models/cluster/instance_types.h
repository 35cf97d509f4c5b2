/* The machines that a pool can name: each size of each family in instance_families.h. Allocatable amounts and
 * pod limits are those that the cloud's Karpenter provider expects by default, before DaemonSets. */
#pragma once

#include <glib.h>

#include "models/cluster/instance_families.h"
#include "models/cluster/node_pool.h"

typedef struct {
    NodeType node;                /* without labels and DaemonSets */
    char name[32];                /* of a built-in type, whose `node` has none */
    const InstanceFamily *family; /* NULL for a machine that a scenario describes */
    Cloud cloud;
} InstanceType;

/* A new array of InstanceType. */
GArray *instance_types_of(Cloud cloud);

/* Looks in every cloud. Leaves `type` as it is if there is none of that name. */
bool instance_type_find(const char *name, InstanceType *type);
