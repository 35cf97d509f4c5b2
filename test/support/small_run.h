/* One workload, `web`, from a few strings, in a world where nothing is random: N requests a second burn N
 * millicores, scrapes come at 3, 18, 33 ... s and syncs at 10, 25, 40 ... s. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/record/result.h"

/* YAML is in flow style. Every field may be left out. */
typedef struct {
    const char *resources;  /* default: a request of one core */
    const char *probe;      /* the readiness probe's timing; default: each second; "": no probe */
    bool http_probe;        /* it is an HTTP probe, which waits as a request does; else a TCP one */
    const char *containers; /* further ones */
    const char *deployment; /* further fields of its spec */
    const char *hpa;        /* the fields of its spec but the target; NULL: no HPA */
    const char *manifests;  /* further documents */
    const char *app;        /* Lua fields */
    const char *scenario;   /* likewise */
    const char *duration;   /* default: 10m */
    const char *kubernetes;
    const char *trace; /* CSV, which is given as --load */
} SmallRun;

#define CPU_METRIC(percent)                                                                                  \
    "{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: " #percent "}}}"
#define HPA_ON(low, high, metrics) "minReplicas: " #low ", maxReplicas: " #high ", metrics: [" metrics "]"
#define HPA_ON_CPU(low, high, percent) HPA_ON(low, high, CPU_METRIC(percent))

/* These fail the test on any error. `settings` ends with NULL, and may be NULL. */
Inputs *small_run_inputs(const SmallRun *run, char **settings);
Spec *small_run_spec(const SmallRun *run, char **settings);
Result *small_run_result(const Spec *spec, RecordOptions options);
