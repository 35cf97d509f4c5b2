#include "sim/spec/services.h"

const char *service_name(const Spec *spec, size_t service)
{
    const DependencySpec *dependency = service_dependency(spec, service);
    return dependency ? dependency->name : spec->workloads[service].name;
}

const ServerModel *service_model(const Spec *spec, size_t service)
{
    const DependencySpec *dependency = service_dependency(spec, service);
    return dependency ? &dependency->model : &spec->workloads[service].app.model;
}

double *service_visits_from(const Spec *spec, size_t workload)
{
    double *visits = g_new0(double, service_count(spec));
    visits[workload] = 1;
    for (size_t i = 0; spec_has_calls(spec) && i < service_count(spec); i++) {
        const size_t caller = spec->call_order[i];
        const ServerModel *model = service_model(spec, caller);
        for (size_t k = 0; visits[caller] > 0 && k < model->call_count; k++) {
            visits[model->calls[k].callee] += visits[caller] * model->calls[k].per_request;
        }
    }
    return visits;
}

bool service_reaches(const Spec *spec, size_t workload, size_t service)
{
    if (workload == service || spec->workloads[workload].app.model.call_count == 0) {
        return workload == service;
    }
    g_autofree double *visits = service_visits_from(spec, workload);
    return visits[service] > 0;
}
