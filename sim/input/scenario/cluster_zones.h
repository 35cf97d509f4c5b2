/* The zones of the cluster and of its pools. A pool has its `zones`, else its own zone label, else
 * `cluster.zones`, else three zones if a manifest mentions any, else none. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* After the pools are read; those of the scenario come first. */
void cluster_zones_read(Spec *spec, const Field *cluster);
