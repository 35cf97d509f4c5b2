/* Finds the objects that would change a workload's scaling and that no reader takes. */
#pragma once

#include "sim/input/documents.h"

/* Adds them to the `not_modelled` of the spec that was made from the documents, once it has its cluster. */
void documents_find_gaps(const Documents *documents, Spec *spec);
