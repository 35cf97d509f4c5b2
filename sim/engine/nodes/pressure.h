/* Nodes whose pods use more than they requested: CPU is shared out once a second, and the kubelet looks for a
 * pod to evict every ten.
 *
 * Requests never add up to more than a node has, so only nodes with a pod over its request are looked at. */
#pragma once

#include "sim/engine/world.h"

Pressure *pressure_new(World *world);
void pressure_free(Pressure *pressure);

/* A pod has changed. `pressure` may be NULL. */
void pressure_notice_pod(Pressure *pressure, const Pod *pod);

/* world->spec has changed. */
void pressure_reconfigure(Pressure *pressure);
