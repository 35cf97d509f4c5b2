/* A KEDA ScaledObject, defaulted and validated as its definition and KEDA's webhook do it. */
#pragma once

#include "sim/input/manifests/manifest.h"

#define KEDA_VERSION "keda.sh/v1alpha1"
#define KEDA_1_VERSION "keda.k8s.io/v1alpha1"

/* A new reference to the object as KEDA 2 writes it. NULL after a mistake. */
const Value *keda_manifest_convert(const Field *object);

/* Gives the workload its KedaSpec and the HPA that KEDA would generate. */
void keda_manifest_read(Reading *reading, const Field *object);

/* The annotations that pause a ScaledObject or force it active. Its rules must be read first. */
void keda_manifest_read_annotations(const Field *object, KedaSpec *keda);

/* The last step of that. A second ScaledObject is only noted as the first one's rival. */
void keda_manifest_attach(Spec *spec, WorkloadSpec *workload, KedaSpec *keda, const HpaSpec *hpa);

/* The webhook's check that needs the admitted pod: cpu and memory triggers must find a request. */
void keda_manifest_check_pod(const WorkloadSpec *workload, GError **error);

/* Whether the first is a ScaledObject, and the second an HPA that it has generated or takes over. */
bool keda_manifest_owns(const Manifest *scaled_object, const Manifest *hpa);
