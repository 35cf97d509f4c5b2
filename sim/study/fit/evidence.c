/* What several estimates ask of the measurements. */
#include "sim/study/fit/fit_estimate.h"

double evidence_pods(const Evidence *evidence, size_t row)
{
    const double *ready = evidence->observed->series[OBSERVED_READY];
    return ready && !isnan(ready[row]) ? ready[row] : evidence->observed->series[OBSERVED_REPLICAS][row];
}

double evidence_cpu_cv(const Evidence *evidence)
{
    const Dist *cost = &evidence->workload->app.model.cpu_per_request;
    return cost->kind == DIST_EXPONENTIAL ? 1 : cost->cv;
}
