/* A wish for HTTP scale-to-zero, from the scenario's `wake` or an annotated HTTPRoute. Plain data. */
#pragma once

#include "models/base/time.h"

typedef struct {
    const char *route;  /* "HTTPRoute/name", or NULL if only the scenario asks */
    const char *origin; /* "file:line"; NULL if nothing asks */
    TimeMs idle_ms;
    int32_t target_concurrency; /* 0 while it is read, until something says it */
} WakeSpec;

enum {
    WAKE_MOST_CONCURRENCY = 1000000
};
