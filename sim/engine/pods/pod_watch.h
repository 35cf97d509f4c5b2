/* Tells the observers that ask for it what each pod is doing. */
#pragma once

#include "sim/engine/world.h"

/* Before the first pod is made. A run in which no observer has `pod_changed` pays nothing. */
void pod_watch_start(World *world);
