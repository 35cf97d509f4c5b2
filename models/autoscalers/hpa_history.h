/* All that the HPA controller remembers: past proposals, for the stabilization windows, and its own past
 * changes, for the policies.
 *
 * Entries are overwritten in the controller's order, since that decides what a policy with a longer period
 * in the other direction still sees. An entry exactly as old as a window has expired: real syncs are always a
 * little more than one period apart. */
#pragma once

#include <glib.h>

#include "models/autoscalers/hpa_spec.h"

typedef struct {
    GArray *proposals, *ups, *downs;
} HpaHistory;

HpaHistory hpa_history_new(void);
void hpa_history_clear(HpaHistory *history);

/* The count found at the first sync stands as the first proposal. Later calls do nothing. */
void hpa_history_start(HpaHistory *history, TimeMs now_ms, int32_t current);

/* What the windows make of `proposed`, which is then remembered. */
int32_t hpa_history_stabilize(HpaHistory *history, const HpaSpec *spec, const HpaFlags *flags, TimeMs now_ms,
                              int32_t current, int32_t proposed);

/* The furthest that one sync may go from `current`, up or down, whatever the minimum and maximum. */
int32_t hpa_history_rate_limit(const HpaHistory *history, const HpaSpec *spec, TimeMs now_ms, int32_t current,
                               bool up);

void hpa_history_rescaled(HpaHistory *history, const HpaSpec *spec, TimeMs now_ms, int32_t before,
                          int32_t after);
