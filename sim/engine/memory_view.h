/* For observers: the memory in a workload's pods now. It costs in proportion to the pods. */
#pragma once

#include "sim/engine/observer.h"

typedef struct {
    double unrequested_bytes; /* what each pod uses beyond its request, summed */
    double most_main_bytes;   /* in any one main container */
} MemoryView;

MemoryView world_memory(const World *world, size_t workload);
