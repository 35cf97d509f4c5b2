/* The sizes past which input is refused, so that a mistake costs a message and not the machine. */
#pragma once

#include "models/base/time.h"

#define LIMIT_DURATION_MS (400 * DAY_MS)
#define LIMIT_RPS 1e9       /* of one workload; also of the requests in one burst */
#define LIMIT_FOLLOWED 1e10 /* requests in one run of the requests engine */

enum {
    LIMIT_DOCUMENT_MIB = 64, /* a manifest, recording or JSON trace */
    LIMIT_CSV_MIB = 1024,
    LIMIT_DEPTH = 100,
    LIMIT_NODES_EXPANDED = 5000000,
    LIMIT_WORKLOADS = 2000,
    LIMIT_PODS = 200000,
    LIMIT_NODES = 10000,
    LIMIT_COMBINATIONS = 1000000, /* of a sweep */
    LIMIT_SCRIPT_MIB = 256,
    LIMIT_SCRIPT_CALL_S = 5,
    LIMIT_SCRIPT_INSTRUCTIONS = 100000000, /* in one call */
    LIMIT_TRACE_VALUES = 40000000,
};
