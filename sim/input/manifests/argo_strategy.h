/* An Argo Rollout's `canary` or `blueGreen`, as a plan of steps. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* A canary without steps or a router is a rolling update, and gets no plan. */
void argo_canary_read(Reading *reading, const Field *canary);
void argo_blue_green_read(Reading *reading, const Field *blue_green);
