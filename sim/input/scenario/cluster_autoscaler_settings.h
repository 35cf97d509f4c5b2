/* The Cluster Autoscaler's flags among the keys of `cluster`. Each is spelt as upstream does
 * (["scan-interval"]) or with underscores (scan_interval). */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* Flags that cannot change a run are listed as assumptions. */
void cluster_autoscaler_read(Spec *spec, const Field *cluster);
