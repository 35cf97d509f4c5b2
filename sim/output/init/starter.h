/* The scenario that `init` writes, and what it tells the user about it.
 *
 * A guess is written as a comment that shows the value in force. So the scenario gives the results and the
 * assumptions of the manifests alone, and a guess stops being listed as one only when the user writes it in.
 * Only a runtime that the manifests suggest, with its workers, and calls are shown in place of the value in
 * force.
 */
#pragma once

#include "sim/input/manifests/call_hints.h"
#include "sim/output/formats/screen.h"
#include "sim/spec/spec.h"

/* A policy of one setting, as an example that suits the workload. */
typedef struct {
    const char *name, *about;
    const char *path; /* with the workload in front, if there are several */
    double value;
} StarterPolicy;

typedef struct {
    const Spec *spec; /* of the manifests alone */
    const GPtrArray
        *shown; /* the WorkloadSpecs that get an entry: at least one; the first is autoscaled if any is */
    const CallHints *hints;
    StarterPolicy policy;
    char **manifests;        /* relative to the scenario */
    const char *path;        /* of the scenario, as the user would type it */
    const char *copy;        /* the file that holds the manifests from pipes, or NULL */
    const char *annotations; /* the file for editors, if it was written; or NULL */
} Starter;

GString *starter_scenario(const Starter *starter);
void starter_screen_draw(Screen *screen, const Starter *starter);

/* Whether the workload is autoscaled on something of which a run must guess what it measures. */
bool starter_guesses_metrics(const WorkloadSpec *workload);
