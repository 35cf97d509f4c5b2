/* The keys of an app that say how its requests come and how it serves them. Its `runtime` gives their
 * defaults. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* All but the curve of `load` or `users`. `usual_kind` is the default of `kind`. */
void app_server_read(AppSpec *spec, const Field *app, ServerKind usual_kind);

/* Once its pod is admitted: gives a program that spreads over its node the cores of the likeliest one. */
void app_server_expect_node(WorkloadSpec *workload, const ClusterSpec *cluster);
