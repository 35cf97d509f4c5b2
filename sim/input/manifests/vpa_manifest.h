/* Reads a VerticalPodAutoscaler into the workload that it targets. */
#pragma once

#include "sim/input/manifests/manifest.h"

void vpa_manifest_read(Reading *reading, const Field *object);
