/* KEDA's scalers: where each keeps its threshold in a trigger's `metadata`, and what it is taken to measure.
 */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* One entry of `triggers`, and the metric that it gives the generated HPA. */
void keda_trigger_read(Spec *spec, const Field *entry, KedaTrigger *trigger, HpaMetric *metric);

/* A whole list of them, whose names must differ. As terms of a formula, most need no target. */
KedaTriggerList keda_triggers_read(Spec *spec, const Field *list, bool in_formula);

/* The target and activation threshold that `scalingModifiers` gives the composite metric. */
void keda_composite_read(const Field *modifiers, KedaTrigger *trigger, HpaMetric *metric);

/* The key of a trigger's `metadata` that holds its target; NULL if none can be found. */
const char *keda_threshold_key(const Value *trigger);

bool keda_is_resource_trigger(const Value *trigger);

/* A key of an `external` or `external-push` trigger's `metadata`, or NULL. */
const char *keda_external_reference(const Value *trigger, const char *key);

/* The name of the HTTP add-on's object that a trigger refers to, or NULL. */
const char *keda_add_on_name(const Value *trigger);
