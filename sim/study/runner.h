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

/* A front end's view of long work, and its way to stop it. */
typedef struct Progress {
    /* Called after each job, by one thread at a time; and with `done` equal to `count` when work ends. */
    void (*show)(struct Progress *progress, size_t done, size_t count);
    /* Called by any thread before each job. From the first call on, the front end leaves stopping to us. */
    bool (*interrupted)(struct Progress *progress);
} Progress;

/* The same under a front end's eyes; `progress` may be NULL. After an interruption no job starts, those that
 * have started finish, and it returns true. They are always the first ones. */
bool runner_run_watched(size_t count, int threads, RunnerJob job, void *context, Progress *progress,
                        GError **error);
