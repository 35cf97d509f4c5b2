/* What each container of a workload uses: `idle_cpu`, `memory` and `containers` of its app. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* Before admission: adds the injected sidecars to the written pod. `own` is the app without what "*" gives
 * it; only there must every name be a container's. */
void app_containers_inject(Spec *spec, WorkloadSpec *workload, const Field *app, const Field *own);

/* After admission, since the default memory follows the request. */
void app_containers_read(Spec *spec, WorkloadSpec *workload, const Field *app);

bool app_containers_has(const PodTemplate *pod, const char *name);
