/* One moment of a run as its autoscalers saw it: their last decisions step by step, and kubectl's views of
 * each HPA. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/moment.h"

void sync_screen_draw(Screen *screen, const Moment *moment);

/* Runs the spec again and draws that moment of one workload (an index). Fails as moment_of_run does, and then
 * draws nothing. */
bool sync_screen_explain(Screen *screen, const Spec *spec, TrafficEngine engine, uint64_t seed,
                         size_t workload, TimeMs at_ms, GError **error);
