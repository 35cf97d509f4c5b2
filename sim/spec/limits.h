/* The sizes past which input is refused, so that a mistake costs a message and not the machine.
 * docs/limits.md lists them for users, and test/cli/limits_test.c tries them. */
#pragma once

#include "models/base/time.h"

#define LIMIT_DURATION_MS (400 * DAY_MS)
#define LIMIT_RPS 1e9       /* of one workload; also of the requests in one burst */
#define LIMIT_FOLLOWED 1e10 /* requests in one run of the requests engine, or of users */

enum {
    LIMIT_DOCUMENT_MIB = 64, /* a manifest, recording or JSON trace */
    LIMIT_CSV_MIB = 1024,
    LIMIT_DEPTH = 100,
    LIMIT_NODES_EXPANDED = 5000000,
    LIMIT_JSON_NODES = 12000000, /* in a trace or a file of shares; 64 MiB of Prometheus have fewer */
    LIMIT_ALIASED_MIB = 64,      /* of the text that the aliases of one file repeat */
    LIMIT_TIMELINE_ROWS = 3000000,
    LIMIT_OBJECTS = 1000000, /* in all the manifests together */
    LIMIT_WORKLOADS = 2000,
    LIMIT_PODS = 200000,
    LIMIT_NODES = 10000,
    LIMIT_REQUESTS_KEPT = 8000000, /* in memory at one time */
    LIMIT_USERS = 1000000,         /* of all workloads together, each at its peak */
    LIMIT_COMBINATIONS = 1000000,  /* of a sweep */
    LIMIT_SCRIPT_MIB = 256,
    LIMIT_SCRIPT_CALL_S = 5,
    LIMIT_SCRIPT_INSTRUCTIONS = 100000000, /* in one call */
    LIMIT_SCRIPT_STRING_MIB = 1,           /* of one string in its result */
    LIMIT_TRACE_VALUES = 40000000,
    LIMIT_FUNCTION_SECONDS = 100000000, /* load functions times the duration: each second is kept */
    LIMIT_LOAD_TERMS = 10000,           /* curves, numbers and functions in one load */
    LIMIT_INSTANTS_PER_S = 10000,       /* at which the `curve.every` terms of one load send requests */
    LIMIT_SET_WORKLOADS = 200000,       /* `set` events times workloads: each event is a whole spec */
    LIMIT_CALL_ENTRIES = 100,           /* in one app's `calls` */
    LIMIT_CALLS_PER_ENTRY = 1000,       /* its `per_request` */
    LIMIT_CALL_DEPTH = 20,              /* hops */
    LIMIT_CALL_TRIES = 100000,          /* that one request leads to at all depths, if each is retried */
    LIMIT_CALLS_PER_S = 2000000,        /* of all workloads together, each at its peak */
    LIMIT_POOL = 100000,                /* connections of one pod to one callee */
    LIMIT_APP_CONTAINERS = 1000,        /* under one app's `containers` */
};
