/* The scenario: what manifests cannot say. Its value (see scenario_file.h) is read into each spec in two
 * steps, one on either side of admission. Mistakes go to the field's error. */
#pragma once

#include "sim/input/scenario/schedule.h"

/* After the manifests are read, before admission: every key but `manifests`, `policies` and `events`. It
 * adds injected sidecars to each workload's `written` pod. `scenario` may be absent. */
void scenario_read(Spec *spec, const Field *scenario, const LoadOption *load_option);

/* After admission: what each container uses, the source of each custom and external metric, and a load for
 * the autoscaled workloads that have none. With a `baseline`, such loads are its own, so that all policies
 * meet the same traffic. The spec's duration is final only after this. */
void scenario_complete(Spec *spec, const Field *scenario, const Spec *baseline);
