#include "models/metrics/metrics_server.h"

#define YOUNGEST_USABLE_MS (10 * SECOND_MS)

StoreOutcome metrics_server_store(StoredSamples *stored, TimeMs sample_ms, TimeMs container_start_ms,
                                  TimeMs resolution_ms)
{
    if (stored->has_last && sample_ms == stored->last_ms) {
        return STORE_UNCHANGED;
    }
    if (stored->has_last && sample_ms - container_start_ms >= resolution_ms) { /* no longer young */
        *stored = (StoredSamples){
            .has_last = true, .has_pair = true, .previous_ms = stored->last_ms, .last_ms = sample_ms};
        return STORE_SINCE_LAST;
    }
    const TimeMs start_ms = time_floor(container_start_ms);
    const bool young = sample_ms - start_ms >= YOUNGEST_USABLE_MS && sample_ms - start_ms < resolution_ms;
    *stored = (StoredSamples){.has_last = true,
                              .has_pair = young || stored->has_last,
                              .previous_ms = young ? start_ms : stored->last_ms,
                              .last_ms = sample_ms};
    if (young) {
        return STORE_SINCE_START;
    }
    return stored->has_pair ? STORE_SINCE_LAST : STORE_FIRST;
}
