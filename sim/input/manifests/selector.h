/* Label selectors: held against the labels of a pod template once they have passed their schema, or kept. */
#pragma once

#include "models/cluster/placement_rules.h"
#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* An absent selector matches no pod, and an empty one every pod. */
bool selector_matches(const Field *selector, const PodTemplate *pod);

/* A workload's own selector must say something, and match its template. */
void selector_check_own(const Field *selector, const PodTemplate *pod);
/* The same for a plain map of labels, which may be absent. */
void selector_check_own_labels(const Field *labels, const PodTemplate *pod);

/* A key, an operator up to `last`, and values. It lives as long as the spec. */
Requirement selector_read_requirement(Spec *spec, const Field *field, LabelOperator last);

/* That the label has this value, or with OPERATOR_NOT_IN that it has not. */
Requirement selector_requirement_of(Spec *spec, Label label, LabelOperator op);

/* Appends to an array of Requirement those of matchLabels and matchExpressions. */
void selector_read(Spec *spec, const Field *selector, GArray *requirements);
