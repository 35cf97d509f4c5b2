/* A user's function that is called now and then with a workload's state. Rates in that state cover the time
 * since the last call; at time 0, they are those that the run starts with. */
#pragma once

#include "sim/engine/workload.h"

typedef struct Watch Watch;

/* `role` names the function in messages, and must outlive the watch. */
Watch *watch_new(Workload *workload, const char *role);
void watch_free(Watch *watch);

/* NAN if the function fails, which ends the run. */
double watch_call(Watch *watch, const Script *script);

/* Hands the latencies served since the last call to the observers and to the workload's watches. */
void watch_share_latencies(Workload *workload);

/* At the end of a run. */
void watch_close_sessions(World *world);
