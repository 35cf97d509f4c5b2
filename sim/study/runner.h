/* Independent jobs on several threads.
 *
 * Each job writes only to its own place, so what comes out does not depend on the number of threads. That
 * holds for a failure too: the error is always that of the first job, by index, that fails. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef bool (*RunnerJob)(void *context, size_t index, GError **error);

/* Calls `job` for each index below `count`. `threads` 0: one for each core. No job starts after a failure. */
bool runner_run(size_t count, int threads, RunnerJob job, void *context, GError **error);
