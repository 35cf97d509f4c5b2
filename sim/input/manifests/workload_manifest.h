/* The kinds of workload. Each fills in the reading's workload up to `written`, the pod before admission. */
#pragma once

#include "sim/input/manifests/manifest.h"

void deployment_manifest_read(Reading *reading, const Field *object);
void stateful_set_manifest_read(Reading *reading, const Field *object);
void replica_set_manifest_read(Reading *reading, const Field *object);
void argo_rollout_manifest_read(Reading *reading, const Field *object);
void replication_controller_manifest_read(Reading *reading, const Field *object);
void deployment_config_manifest_read(Reading *reading, const Field *object);
/* Of an unknown kind (other_workloads.h). Any field of its `spec` that may bear on scaling is a gap. */
void other_workload_manifest_read(Reading *reading, const Field *object);

/* The `convert` of a DeploymentConfig. It also names the images that an ImageChange trigger would fill in. */
const Value *deployment_config_convert(const Field *object);

/* A number of pods or a percentage; 25% if it is absent. */
PodCount workload_manifest_pod_count(const Field *field);
