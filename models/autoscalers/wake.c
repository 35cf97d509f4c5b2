#include "models/autoscalers/wake.h"

int32_t wake_look(Wake *wake, TimeMs idle_ms, TimeMs now_ms, bool active, int32_t replicas)
{
    if (active) {
        wake->last_active_ms = now_ms;
        return replicas > 0 ? replicas : 1;
    }
    return now_ms - wake->last_active_ms >= idle_ms ? 0 : replicas;
}
