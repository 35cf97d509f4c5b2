/* A label selector that has passed its schema, held against the labels of a pod template. */
#pragma once

#include "models/cluster/pod_template.h"
#include "sim/input/document/field.h"

/* An absent selector matches no pod, and an empty one every pod. */
bool selector_matches(const Field *selector, const PodTemplate *pod);

/* A workload's own selector must say something, and match its template. */
void selector_check_own(const Field *selector, const PodTemplate *pod);
