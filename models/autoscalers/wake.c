#include "models/autoscalers/wake.h"

WakeDecision wake_look(Wake *wake, TimeMs idle_ms, TimeMs now_ms, bool active, int32_t replicas)
{
    if (active) {
        wake->last_active_ms = now_ms;
    }
    WakeDecision decision = {replicas, wake->last_active_ms, wake->last_active_ms + idle_ms, false};
    if (active) {
        decision.replicas = replicas > 0 ? replicas : 1;
    } else if (now_ms >= decision.idle_until_ms) {
        decision.replicas = 0;
        decision.expired = true;
    }
    return decision;
}
