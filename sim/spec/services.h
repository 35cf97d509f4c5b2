/* The call graph of a spec. Its services are the workloads and then the dependencies, and `CallModel.callee`
 * is an index among them. The graph has no cycle. */
#pragma once

#include "sim/spec/spec.h"

static inline size_t service_count(const Spec *spec)
{
    return spec->workload_count + spec->dependency_count;
}

/* NULL if the service is a workload. */
static inline const DependencySpec *service_dependency(const Spec *spec, size_t service)
{
    return service >= spec->workload_count ? &spec->dependencies[service - spec->workload_count] : NULL;
}

const char *service_name(const Spec *spec, size_t service);
const ServerModel *service_model(const Spec *spec, size_t service);

static inline bool spec_has_calls(const Spec *spec)
{
    return spec->call_order != NULL;
}

/* For each service, the mean requests that it gets when `workload` gets one, without retries. For the caller
 * to free. */
double *service_visits_from(const Spec *spec, size_t workload);

/* Whether it is that service, or its requests lead to calls of it. */
bool service_reaches(const Spec *spec, size_t workload, size_t service);
