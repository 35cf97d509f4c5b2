/* Objects in API versions that are no longer served. Each becomes the object that the API server would have
 * stored, so it keeps the defaults of its own version. The differences are those of Kubernetes' Deprecated
 * API Migration Guide. The HPA and KEDA have conversions of their own. */
#pragma once

#include "sim/input/document/field.h"

/* The `convert` of a ManifestKind. It refuses a version that the kind never had. */
const Value *old_version_convert(const Field *object);
