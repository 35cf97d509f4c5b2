/* HTTPRoutes that ask for scale-to-zero, followed through their Services to the workloads. */
#pragma once

#include "sim/input/documents.h"

/* After the workloads are read. Fills in the `wake` of those that such a route leads to. */
void routes_read(Spec *spec, const Documents *documents, GError **error);
