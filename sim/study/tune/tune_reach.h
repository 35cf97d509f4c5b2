/* Misses that no search can mend: those of a workload that no varied setting names, and that shares neither
 * nodes nor a quota with one that is named. Where in doubt, a workload counts as reached. */
#pragma once

#include "sim/study/tune/tune_axes.h"

/* Whether any workload is out of reach. */
bool reach_is_limited(const Spec *spec, const GPtrArray *axes);

/* The names of the workloads that miss a bound in some of `runs`, if all of them are out of reach and nothing
 * else is missed; else empty. The array borrows them. */
GPtrArray *reach_only_misses(const GPtrArray *runs, const GPtrArray *axes);
