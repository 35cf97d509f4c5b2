/* A run as the player shows it: `Playback` of assets/types.d.ts. Every number and every decision in it comes
 * from the simulation, so the page only looks things up by time. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/output/run/run_panels.h"

/* What the player can show beside the pods: the panels, and these. */
typedef enum {
    VIEW_SAMPLES = PANEL_KINDS, /* on their way to the HPA */
    VIEW_LAG,
    VIEW_SURPLUS, /* why pods stayed */
    VIEW_CALLS,
    VIEW_KINDS,
} ViewKind;

typedef unsigned ViewSet; /* a bit for each PanelKind and ViewKind; 0: all that suit the workload */

/* As a lesson names them; the list ends with NULL. */
extern const char *const VIEW_NAMES[VIEW_KINDS + 1];

/* How to record a run of that workload for the player. */
RecordOptions playback_record_options(const WorkloadSpec *workload, EngineChoice engine, uint64_t seed);

json_t *json_of_playback(const Result *result, ViewSet views);
