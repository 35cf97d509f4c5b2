/* Without a request rate, the load is the rate that would use the measured CPU at the scenario's costs. */
#include <math.h>

#include "sim/spec/error.h"
#include "sim/spec/format.h"
#include "sim/study/fit/fit_estimate.h"

static double main_idle_cores(const WorkloadSpec *workload)
{
    return workload->app.containers[workload->pod.main].idle_cores;
}

bool fit_load_from_cpu(Observed *observed, const WorkloadSpec *workload, GError **error)
{
    const Evidence evidence = {observed, workload, NULL};
    const ContainerUse sidecars = evidence_sidecars(&evidence);
    const double cost_s = workload->app.model.cpu_per_request.mean_s + sidecars.cpu_per_request_s;
    const double idle_cores = main_idle_cores(workload) + sidecars.idle_cores;
    g_autofree double *rps = g_new(double, observed->count);
    double first = NAN, last = NAN;
    for (size_t row = 0; row < observed->count; row++) {
        const double busy_cores =
            observed->series[OBSERVED_CPU_CORES][row] - idle_cores * evidence_pods(&evidence, row);
        rps[row] = isnan(busy_cores) ? NAN : fmax(busy_cores, 0) / cost_s;
        first = isnan(first) ? rps[row] : first;
        last = isnan(rps[row]) ? last : rps[row];
    }
    if (!isfinite(first)) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "%s has no request rate, and CPU cannot be its load: expected rows with both cpu_cores and "
            "replicas, and a cpu_per_request above 0",
            workload->name);
        return false;
    }
    rps[0] = first;
    rps[observed->count - 1] = last;
    observed->series[OBSERVED_RPS] = g_steal_pointer(&rps);
    observed->load_from_cpu = true;
    return true;
}

void fit_assume_cpu(Fit *fit, const Evidence *evidence)
{
    const Observed *observed = evidence->observed;
    const double cost_s = evidence->workload->app.model.cpu_per_request.mean_s;
    fit->app[FIT_CPU_PER_REQUEST] = (Estimate){cost_s, NAN, NAN};
    fit->app[FIT_IDLE_CPU] = (Estimate){main_idle_cores(evidence->workload), NAN, NAN};
    for (size_t row = 0; row < observed->count; row++) {
        fit->samples_missing += isnan(observed->series[OBSERVED_CPU_CORES][row]) ? 1 : 0;
    }
    fit->samples_used = observed->count - fit->samples_missing;
    sentences_add(
        fit->notes,
        "There is no request rate, so CPU is the load, at an assumed %s a request, and latency is not "
        "stated. CPU that pods used to start or while idle counts as load, and demand above a CPU "
        "limit is not seen.",
        format_duration(cost_s).text);
}
