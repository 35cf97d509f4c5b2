#include "sim/spec/observed.h"

#include <math.h>

Observed *observed_new(size_t count, double step_s)
{
    const Observed observed = {
        .count = count, .step_s = step_s, .readings = g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&observed, sizeof observed);
}

void observed_free(Observed *observed)
{
    for (size_t kind = 0; kind < OBSERVED_KINDS; kind++) {
        g_free(observed->series[kind]);
    }
    g_ptr_array_unref(observed->readings);
    g_free(observed);
}

const char *observed_name(ObservedKind kind)
{
    static const char *const NAMES[OBSERVED_KINDS] = {
        "rps", "cpu_cores", "replicas", "ready", "memory_bytes", "p50_s", "p95_s", "throttled_share"};
    return NAMES[kind];
}

double observed_load(const Observed *observed, size_t row)
{
    const double *rps = observed->series[OBSERVED_RPS];
    while (row > 0 && isnan(rps[row])) {
        row--;
    }
    return rps[row];
}
