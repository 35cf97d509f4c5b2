/* The nodes that a cluster can have, and the settings of what adds and removes them. Plain data. */
#pragma once

#include "models/cluster/pod_template.h"

typedef struct {
    const char *name; /* an instance type, or the pool's name */
    Resources capacity, allocatable;
    int32_t max_pods;
    double price_per_hour;
} NodeType;

/* `initial` left out: as many nodes as the pods of time 0 need. */
enum {
    POOL_INITIAL_AS_NEEDED = -1
};

typedef struct {
    const char *name;
    const NodeType *types; /* one, except under Karpenter, which chooses */
    size_t type_count;
    int32_t min, max, initial;
    TimeMs boot_ms; /* from the request until it takes pods; billed */
    const Label *labels;
    size_t label_count;
    const char *const *taints; /* keys */
    size_t taint_count;
} NodePool;
