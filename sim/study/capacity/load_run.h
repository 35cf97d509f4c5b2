/* One run of the inputs at a multiple of their load, with further settings. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/record/result.h"
#include "sim/study/runner.h"

typedef struct {
    double multiple;
    GStrv settings; /* "PATH=VALUE" */
    RecordOptions options;
    Spec *spec;     /* NULL if the inputs refuse the settings */
    Result *result; /* NULL until it has run */
} LoadRun;

/* Resolves it. Runs are reference-counted. */
LoadRun *load_run_new(const Inputs *inputs, double multiple, char *const *settings, RecordOptions options);
LoadRun *load_run_ref(LoadRun *run);
void load_run_unref(LoadRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoadRun, load_run_unref)

/* An array that owns its runs. */
GPtrArray *load_runs_new(void);

/* Each must have a spec. */
bool load_runs_execute(const GPtrArray *runs, int threads, GError **error);

bool load_run_meets(const LoadRun *run);

/* The missed bound to tell it by: one on service before any other. NULL if it meets all. */
const Expectation *load_run_miss(const LoadRun *run);

/* How much nearer `after` is to the goal than `before`, which misses it: the logarithms of the factors by
 * which missed bounds improved, summed. While service is missed, only bounds on service count. */
double load_run_gain(const LoadRun *before, const LoadRun *after);

/* Both lists, with the value of the second where they set the same. */
GStrv settings_merged(char *const *first, char *const *second);
