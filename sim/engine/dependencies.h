/* The dependencies during a run, and the joining of all traffic that calls other traffic. */
#pragma once

#include "sim/engine/world.h"

/* Call once each workload has its traffic, and before any has a pod. */
void dependencies_connect(World *world);
void dependencies_start(World *world);
void dependencies_advance(World *world);

/* The world has a new version of its spec. */
void dependencies_reconfigure(World *world);

/* Together with the workloads' traffic. */
void dependencies_clear(World *world);
