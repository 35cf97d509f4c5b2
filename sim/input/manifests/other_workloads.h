/* Objects of unknown kinds that are simulated as Deployments. Such an object has one pod template in
 * `spec.template`, whose pods keep running, and an autoscaler aims at it. Any other stays a gap. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* Gives each such manifest a kind of its own, which has ROLE_WORKLOAD and is named as the object is. */
void other_workloads_adopt(const GPtrArray *manifests);

/* A manifest holds a reference to such a kind. Both do nothing for the kinds of the tables. */
void other_workloads_ref_kind(const ManifestKind *kind);
void other_workloads_unref_kind(const ManifestKind *kind);
