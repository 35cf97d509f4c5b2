/* What follows from the call graph for each service: how long its calls take, and whose load reaches it. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* Once the pods and containers are known. Sets each `calls_s`. */
void call_loads_estimate_times(Spec *spec);

/* Once the loads are. Sets each `upstream` and `calls_below`, and the timeouts of those that only calls
 * reach. */
void call_loads_trace(Spec *spec, const Field *scenario);
