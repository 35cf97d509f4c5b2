/* A ScaledObject's `scalingModifiers`, which make one metric of all its external triggers. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

bool keda_modifiers_in_use(const Field *modifiers);

/* Moves the external triggers of `read`, which holds all of `list`, to the formula's terms, and puts the
 * composite metric in the place of the first. */
void keda_modifiers_read(Spec *spec, const Field *modifiers, const Field *list, KedaTriggerList *read,
                         KedaSpec *keda);

/* Whether a trigger is missing from the HPA under a formula: KEDA keeps only resource metrics of whole pods.
 */
bool keda_modifiers_drop(const Value *trigger);
