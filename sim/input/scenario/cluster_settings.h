/* The scenario's `cluster`: its pools and their autoscaler. Each default that is used is listed as an
 * assumption. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* After spec->kubernetes is set, as some defaults depend on the release. The field may be absent. */
void cluster_read(Spec *spec, const Field *cluster);
