/* Plots for a page's script to draw: the panels, axes and bands that the pictures have. The types are in
 * assets/types.d.ts. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/plot.h"

/* A list of Column. */
json_t *chart_json_columns(const Plot *plot);

/* A list of Chart. */
json_t *chart_json_panels(const Plot *plot, const PlotColumn *column);

/* One field of a timeline's rows, as exact as a chart can show. */
json_t *chart_json_values(const GArray *timeline, size_t field);
json_t *chart_json_value(double value);

const char *chart_json_scale(Scale scale);
