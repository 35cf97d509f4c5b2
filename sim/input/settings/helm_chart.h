/* A chart on this machine, rendered by `helm template`, which asks no cluster. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* Fails unless `chart` is NULL or the folder of a chart. Helm would look for any other name in a repository.
 */
bool helm_chart_check(const char *chart, GError **error);

typedef struct {
    const char *chart;
    const char *name;
    const char *namespace_name; /* or NULL */
} HelmRelease;

/* Its objects that bear on scaling, each a Manifest. `values` is YAML, on top of the chart's defaults. */
GPtrArray *helm_chart_render(const HelmRelease *release, const char *values, GError **error);
