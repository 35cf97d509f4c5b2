/* The changes to a workload and its autoscalers, as values for its Helm chart.
 *
 * With the chart at hand, it is rendered with today's values of the changed fields and with the new ones, and
 * a value is kept only if its field then comes out as wanted. Each change is in `values` or in `keyless`. */
#pragma once

#include "sim/input/documents.h"

typedef struct {
    char *workload;
    Value *values;           /* a map, which may be empty */
    GPtrArray *keyless;      /* "Kind/name: field", for each change that no value makes */
    GPtrArray *side_effects; /* the same, for other fields that the values change */
    char *unchecked;         /* why the chart was not rendered and compared; NULL if it was */
} HelmValues;

/* NULL if nothing of the workload changed, or if there is neither a `chart` nor a label of Helm's. */
HelmValues *helm_values_new(const LinkedWorkload *workload, const char *chart);
void helm_values_free(HelmValues *helm);
