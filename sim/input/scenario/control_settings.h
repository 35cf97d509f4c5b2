/* The scenario's `control`: the flags and timing of the control plane. Every key has a default, and an
 * unknown one is refused. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* The field may be absent. */
ControlSpec control_read(const Field *control, const Kubernetes *kubernetes);

/* Lists the defaults that bear on the spec's workloads. */
void control_list_defaults(Spec *spec, const Field *control);
