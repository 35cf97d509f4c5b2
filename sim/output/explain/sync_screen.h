/* One moment of a run as its HPAs saw it: what kubectl would have printed, and the last sync step by step. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/moment.h"

void sync_screen_draw(Screen *screen, const Moment *moment);

/* Runs the spec again and draws the last sync, at or before `at_ms`, of each HPA of the workload (an index).
 * Fails, and draws nothing, if the workload has no HPA or the time is before the first sync or past the end.
 */
bool sync_screen_explain(Screen *screen, const Spec *spec, TrafficEngine engine, uint64_t seed,
                         size_t workload, TimeMs at_ms, GError **error);
