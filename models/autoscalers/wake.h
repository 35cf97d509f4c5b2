/* The step between zero and one replica, behind a proxy that holds requests while no pod is ready.
 *
 * Any request wakes the workload and restarts its idle time. From one replica up, an HPA decides. */
#pragma once

#include <stdbool.h>

#include "models/base/time.h"

/* Zeroed, it last saw a request at time 0. */
typedef struct {
    TimeMs last_active_ms;
} Wake;

/* `active`: a request has come since the last look, or is still open. Gives the replicas to set. */
int32_t wake_look(Wake *wake, TimeMs idle_ms, TimeMs now_ms, bool active, int32_t replicas);
