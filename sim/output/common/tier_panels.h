/* The picture of a call graph: a row of three panels for each tier, callers first. */
#pragma once

#include "sim/output/common/panels.h"

#define DEPENDENCY_FIELD(name) offsetof(DependencySample, name)

typedef enum {
    GRID_LOAD,
    GRID_SIZE,
    GRID_LATENCY,
    GRID_COLUMNS,
} GridColumn;

/* Else the picture is of the one workload that there is, or that is picked. */
bool tier_panels_wanted(const Result *result);

/* The services to draw, in call order: an array of size_t. Of many, they are the front door and those that
 * fared worst; with a picked workload, only dependencies that it reaches. */
GArray *tier_panels_services(const Result *result);

/* Adds the columns, and says in the subtitle if services are left out. */
void tier_panels_add_grid(Plot *plot, const Result *result, const GArray *services);

/* A panel with the title "NAME: MEASURE". */
Panel *tier_panels_add(PlotColumn *column, const char *name, const char *measure, Scale scale);

/* Nothing if the result has no dependency of that name. */
void tier_panels_add_dependency(Panel *panel, const Result *result, const char *name, size_t field,
                                Series look);
