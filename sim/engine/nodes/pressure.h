/* The periodic checks of nodes whose pods use more than they request: CPU contention, then memory eviction. A
 * workload is checked from the first version of the spec under which its pods may do so. */
#pragma once

#include "sim/engine/world.h"

Pressure *pressure_new(World *world);
void pressure_free(Pressure *pressure);

/* world->spec has changed. */
void pressure_reconfigure(Pressure *pressure);
