/* A HorizontalPodAutoscaler manifest, defaulted and validated as the API server does it in strict mode.
 * Mistakes go to the field's error. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* A new autoscaling/v2 object from one of v1, v2beta1, v2beta2 or v2 (for which it is one more reference).
 * A field that the written version does not have is a mistake. NULL after a mistake. Release it with
 * value_unref. */
const Value *hpa_manifest_to_v2(const Field *object);

/* Reads a whole autoscaling/v2 object for `spec->kubernetes`. It validates `scaleTargetRef`, and leaves
 * finding the target to the caller. `spec` owns what `hpa` points to. */
void hpa_manifest_read(Spec *spec, const Field *object, HpaSpec *hpa);

/* Sets `has_behavior`, `up`, `down` and `tolerance_dropped` from a `behavior` field, which may be absent. */
void hpa_behavior_read(Spec *spec, const Field *behavior, HpaSpec *hpa);
