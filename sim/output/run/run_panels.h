/* The panels that can be drawn of one workload in one run. Pictures, reports, lessons and the playground all
 * choose among these. */
#pragma once

#include "sim/output/common/panels.h"

/* In the order in which they are drawn. */
typedef enum {
    PANEL_LOAD,
    PANEL_BACKLOG,
    PANEL_REPLICAS,
    PANEL_METRIC, /* the first of its HPA, with the target and the tolerance; without one, CPU utilization */
    PANEL_CPU,
    PANEL_THROTTLED,
    PANEL_REQUEST,
    PANEL_MEMORY,
    PANEL_LATENCY,
    PANEL_FAILED,
    PANEL_NODES,
    PANEL_CONNECTIONS, /* one for each dependency that it reaches, and that has a limit */
    PANEL_KINDS,
} PanelKind;

typedef unsigned PanelSet; /* a bit for each kind */

PanelSet run_panels_usual(RunView source);
void run_panels_add(PlotColumn *column, RunView source, PanelSet panels);
