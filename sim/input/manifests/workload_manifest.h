/* The kinds of workload. Each fills in the reading's workload up to `written`, the pod before admission. */
#pragma once

#include "sim/input/manifests/manifest.h"

void deployment_manifest_read(Reading *reading, const Field *object);
void stateful_set_manifest_read(Reading *reading, const Field *object);
void replica_set_manifest_read(Reading *reading, const Field *object);
void argo_rollout_manifest_read(Reading *reading, const Field *object);

/* A number of pods or a percentage; 25% if it is absent. */
PodCount workload_manifest_pod_count(const Field *field);
