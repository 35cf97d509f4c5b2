/* The parts of an autoscaling/v2 HPA that name something: its metrics, and references to objects. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* The values of a metric's `type`, in the order of HpaSource. */
extern const char *const HPA_SOURCE_TYPES[];

/* Which source an entry of `metrics` has, once it is known to fill that one only. Every API version writes
 * this much alike. */
HpaSource hpa_metric_source(const Field *entry);

/* One entry of `metrics`. `spec` owns the strings. */
HpaMetric hpa_metric_read(Spec *spec, const Field *entry);

/* It points into the document. */
typedef struct {
    const char *api_version, *kind, *name;
} ObjectReference;

ObjectReference hpa_reference_read(const Spec *spec, const Field *reference);
