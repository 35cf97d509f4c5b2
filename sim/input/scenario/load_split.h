/* Gives the series of a trace to the workloads that they name: by a column's name, or by the value of a label
 * such as `model`. */
#pragma once

#include "sim/input/documents.h"

/* The series that name no workload. */
typedef struct {
    char *names;     /* for the caller to free; NULL unless they have traffic */
    double fraction; /* of the trace's traffic; NAN if unknown */
} LeftOut;

/* A map from the names of workloads to their part of `value`, of which a note tells; NULL if no series names
 * a workload. */
Value *load_split(const Value *value, Documents *documents, LeftOut *left_out);
