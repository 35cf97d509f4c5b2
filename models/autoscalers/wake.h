/* The step between zero and one replica, behind a proxy that holds requests while no pod is ready.
 *
 * Any request activates the workload and restarts its idle time. From one replica up, an HPA decides. */
#pragma once

#include <stdbool.h>

#include "models/base/time.h"

/* Zeroed, it last saw a request at time 0. */
typedef struct {
    TimeMs last_active_ms;
} Wake;

typedef struct {
    int32_t replicas;
    TimeMs last_active_ms, idle_until_ms;
    bool expired; /* the idle time is over */
} WakeDecision;

/* `active`: a request has come since the last look, or is still open. */
WakeDecision wake_look(Wake *wake, TimeMs idle_ms, TimeMs now_ms, bool active, int32_t replicas);
