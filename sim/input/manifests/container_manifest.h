/* One container of a pod template that has passed its schema: resources, probes and the preStop hook. */
#pragma once

#include "sim/input/manifests/manifest.h"

Container container_manifest_read(Reading *reading, const Field *container, bool init);

/* The `resources` of a container or of a pod. */
void container_manifest_resources(Reading *reading, const Field *resources, Resources *requests,
                                  Resources *limits);
