/* Which two of a container's samples metrics-server serves. CPU use is the counter's slope between them, so
 * its window is their distance and not the scrape period; memory is that of the later one. */
#pragma once

#include <stdbool.h>

#include "models/base/time.h"

/* Zeroed for a new container, and after a failed scrape. */
typedef struct {
    bool has_last, has_pair; /* without a pair the pod is not served */
    TimeMs previous_ms, last_ms;
} StoredSamples;

typedef enum {
    STORE_UNCHANGED, /* the kubelet had nothing newer */
    STORE_FIRST,
    STORE_SINCE_LAST,
    STORE_SINCE_START, /* a young container's counter is known to have begun at 0 */
} StoreOutcome;

StoreOutcome metrics_server_store(StoredSamples *stored, TimeMs sample_ms, TimeMs container_start_ms,
                                  TimeMs resolution_ms);
