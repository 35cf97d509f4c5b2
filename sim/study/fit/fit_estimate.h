/* From measurements to a workload's parameters. Each step fills in its estimates, settings and notes; what
 * the data does not show stays as the workload has it. */
#pragma once

#include "sim/spec/observed.h"
#include "sim/spec/spec.h"
#include "sim/study/fit/fit.h"

typedef struct {
    const Observed *observed;
    const WorkloadSpec *workload;
    const ControlSpec *control;
} Evidence;

/* The pods that run in a row: the ready ones where they were measured. NAN in a gap. */
double evidence_pods(const Evidence *evidence, size_t row);

/* What the scenario says that the containers beside the main one use together. */
ContainerUse evidence_sidecars(const Evidence *evidence);

/* The spread of CPU a request that the scenario has. */
double evidence_cpu_cv(const Evidence *evidence);

/* Gives measurements without a request rate the one that would use their CPU at the workload's costs. */
bool fit_load_from_cpu(Observed *observed, const WorkloadSpec *workload, GError **error);

/* For such a load, in place of fit_cpu() and fit_wait(). */
void fit_assume_cpu(Fit *fit, const Evidence *evidence);

/* In this order: each builds on those before it. Only CPU is required. */
bool fit_cpu(Fit *fit, const Evidence *evidence, GError **error);
bool fit_check_units(const Fit *fit, const Evidence *evidence, GError **error);
void fit_wait(Fit *fit, const Evidence *evidence);
void fit_memory(Fit *fit, const Evidence *evidence);
void fit_startup(Fit *fit, const Evidence *evidence);
