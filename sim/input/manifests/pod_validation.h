/* The API server's rules for a pod template that span several fields, or that are about fields which no
 * reader uses. They follow ValidatePodSpec in Kubernetes' pkg/apis/core/validation. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* A copy of the object with what the API server mends in its pods, which the spec's assumptions then tell;
 * NULL if there is nothing to mend. */
Manifest *pod_validation_mend(Spec *spec, const Manifest *manifest);

/* For an object that has been read, and has its pod under `spec.template`. */
void pod_validation_check(const Kubernetes *release, const Manifest *manifest, GError **error);
