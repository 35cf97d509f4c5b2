/* The proxies that hold requests while a workload is scaled to zero. Plain data. */
#pragma once

#include <stdbool.h>

#include "models/base/time.h"

/* From the scenario's `wake` or an annotated HTTPRoute. */
typedef struct {
    const char *route;  /* "HTTPRoute/name", or NULL if only the scenario asks */
    const char *origin; /* "file:line"; NULL if nothing asks */
    TimeMs idle_ms;
    int32_t target_concurrency; /* 0 while it is read, until something says it */
    TimeMs timeout_ms;          /* the shortest in the route's rules; 0: none */
} WakeSpec;

/* The interceptor of the KEDA HTTP add-on. */
typedef struct {
    bool present;
    bool generates;           /* the workload's ScaledObject is made by an HTTPScaledObject */
    bool counts_arrivals;     /* it has a request rate among its metrics */
    bool answers_at_once;     /* with a placeholder, instead of holding */
    TimeMs hold_ms;           /* 0: no limit */
    const char *hold_path;    /* what sets that, under the object's `spec` */
    TimeMs header_timeout_ms; /* timeouts.responseHeader; 0: none */
} HttpAddOn;

enum {
    WAKE_MOST_CONCURRENCY = 1000000
};
