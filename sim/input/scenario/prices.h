/* The scenario's `prices`: what pods cost without a cluster, and what a node costs whose pool names no price.
 * Each default that is used is listed as an assumption. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* After cluster_read. The field may be absent. */
void prices_read(Spec *spec, const Field *prices);
