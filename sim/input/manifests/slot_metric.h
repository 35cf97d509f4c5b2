/* Metrics that a pod's slots bound, such as GPU use, the KV cache or busy workers, known by their names. */
#pragma once

#include "sim/spec/app.h"

/* False if the name or query is of none. Else it sets the source's signal, `counts_slots` and `over_pods`,
 * and scales a percentage. `target` helps to tell one from a fraction. */
bool slot_metric_guess(const char *text, double target, MetricSource *source);
