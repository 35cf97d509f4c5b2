/* Karpenter's NodePool. Each adds a pool to spec->cluster, which cluster_read then completes or drops. */
#pragma once

#include "sim/input/manifests/manifest.h"

void node_pool_manifest_read(Reading *reading, const Field *object);
