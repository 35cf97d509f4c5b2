/* PriorityClasses, and the priority that admission gives a pod. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* Takes the next place in spec->priority_classes. */
void priority_class_manifest_read(Reading *reading, const Field *object);

/* From a pod's `spec`, once every class has been read. */
void priority_manifest_resolve(Reading *reading, const Field *spec, PodTemplate *pod);
