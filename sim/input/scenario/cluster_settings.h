/* The scenario's `cluster` and `prices`. Both take a field that may be absent, fill in spec->cluster, and
 * list the defaults that they use as assumptions. Call cluster_read first, after spec->kubernetes is set:
 * some of the autoscaler's defaults depend on the release. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

void cluster_read(Spec *spec, const Field *cluster);
void prices_read(Spec *spec, const Field *prices);
