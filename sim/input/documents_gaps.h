/* Finds the objects that would change a workload's scaling and that no reader takes. */
#pragma once

#include "sim/input/documents.h"

/* Adds a gap for each workload whose very kind is not modelled, once the spec has the others. */
void documents_find_absent_workloads(const Documents *documents, Spec *spec);

/* Adds the rest to the `not_modelled` of the spec that was made from the documents, once it has its cluster.
 * Some depend on the events, so it is called again when the spec has those. */
void documents_find_gaps(const Documents *documents, Spec *spec);
