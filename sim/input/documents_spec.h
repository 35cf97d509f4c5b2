/* From linked documents to a spec without events: manifests, the scenario, admission, and then the parts of
 * the scenario that depend on what admission made of the pods. */
#pragma once

#include "sim/input/documents.h"
#include "sim/input/scenario/schedule.h"

typedef struct {
    Kubernetes kubernetes;
    LoadOption load;
    const Spec *baseline; /* whose made-up loads to use, or NULL */
} SpecBasis;

Spec *documents_to_spec(const Documents *documents, const SpecBasis *basis, GError **error);
