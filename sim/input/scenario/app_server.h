/* The defaults of an app that follow from its `runtime`, its `kind` and its node. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* Before the app's keys are stored, and after. */
void app_server_take_runtime(AppSpec *spec, const Field *app);
void app_server_complete(AppSpec *spec, const Field *app);

/* Once its pod is admitted: gives a program that spreads over its node the cores of the likeliest one. */
void app_server_expect_node(WorkloadSpec *workload, const ClusterSpec *cluster);
