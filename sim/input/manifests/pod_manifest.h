/* The pod template of a workload or a DaemonSet, which has passed its schema, with the API server's defaults.
 */
#pragma once

#include "sim/input/manifests/manifest.h"

void pod_manifest_read(Reading *reading, const Field *template, PodTemplate *pod);

/* The index, in `spec.containers`, of the container that serves the load: the one that kubectl's
 * default-container annotation names, else the one named like the workload, else the first that is no known
 * proxy or agent. */
size_t pod_manifest_main_container(const Value *template, const char *workload_name);
