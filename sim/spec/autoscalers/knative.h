/* What a Knative Service adds to a workload. Plain data. */
#pragma once

#include "models/autoscalers/knative_spec.h"

#define KNATIVE_PREFIX "autoscaling.knative.dev/"

/* An autoscaling annotation that has no effect. */
typedef struct {
    const char *name; /* without the prefix */
    const char *value;
    const char *origin;
    const char *place; /* where it stands; NULL if that is right and the name is unknown */
    const char *meant; /* the annotation that would work, or NULL */
} IgnoredAnnotation;

typedef struct {
    const KnativeSpec *autoscaler; /* NULL in the HPA class */
    bool ignores_metric;           /* in that class: without a target, its HPA scales on CPU instead */
    int32_t container_concurrency; /* 0: no limit */
    TimeMs timeout_ms;
    const IgnoredAnnotation *ignored;
    size_t ignored_count;
} KnativeService;
