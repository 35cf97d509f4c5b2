/* The KEDA HTTP add-on's two kinds, as of v0.15. Each says what a ScaledObject's `external-push` trigger
 * measures and how long requests are held; an HTTPScaledObject also generates that ScaledObject. */
#pragma once

#include "sim/input/documents.h"

/* Puts the add-on's objects last among each workload's autoscalers, with the InterceptorRoutes that its
 * triggers name. */
void http_add_on_link(Documents *documents, GError **error);

void http_scaled_object_read(Reading *reading, const Field *object);
void interceptor_route_read(Reading *reading, const Field *object);

/* The path under the object's `spec` that stands for `hpa.PATH`, or NULL. `scaled_object` is the workload's
 * own, or NULL. */
const char *http_add_on_hpa_path(const Manifest *manifest, const Manifest *scaled_object, const char *path);
