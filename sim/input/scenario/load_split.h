/* Gives the series of a trace to the workloads that they name: by a column's name, or by the value of a label
 * such as `service`. */
#pragma once

#include "sim/input/documents.h"

/* A map from the names of workloads to their part of `value`, of which a note tells; NULL if no series names
 * a workload. */
Value *load_split(const Value *value, Documents *documents);
