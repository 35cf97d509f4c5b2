/* The least that a proposal may request for the main container, from what single pods were measured to use.
 *
 * The model knows only the mean pod. Other containers are never changed: where they use more than they
 * request, the main one is cut less. */
#pragma once

#include "sim/study/scan/scan_workload.h"

typedef struct {
    double cpu_cores;    /* never above a request that is set */
    double memory_bytes; /* NAN if memory is not measured */
    bool guaranteed;     /* its QoS class: a request moves only with its limit, and a limit only rises */
    bool uneven;         /* the pods are not alike, so neither CPU nor autoscaler may change */
} ScanFloors;

/* `today` has the workload alone. Notes in the workload what holds a request up. */
ScanFloors scan_floors(ScanWorkload *workload, const Spec *today);
