/* A revision's autoscaling annotations, over the defaults of the ConfigMap config-autoscaler. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* The present name of an annotation, given that or its older one without the prefix; NULL if there is none.
 */
const char *knative_annotation_name(const char *name);

/* "did you mean ..." or the list of names, for the caller to free. */
char *knative_annotation_hint(const char *name);

/* Whether the annotation of this present name is a duration, which Knative wants with a unit. */
bool knative_annotation_is_duration(const char *name);

/* Gives the workload its range and its first replicas, and either `service->autoscaler` or an HPA. Without
 * `has_webhook`, it passes what only Knative's webhook would refuse and a run can do without. */
void knative_annotations_read(Reading *reading, const Field *object, bool has_webhook,
                              KnativeService *service);

/* Reads the ConfigMap on its own, for its mistakes and what is left out. */
void knative_config_read(Reading *reading, const Field *object);
