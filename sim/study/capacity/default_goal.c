#include "sim/study/capacity/default_goal.h"

#include "models/base/round.h"

#define SLOWDOWN 2
#define LEAST_P95_S 0.1

GStrv default_goal_settings(const Result *today)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    bool has_goal = false;
    for (guint i = 0; i < today->expectations->len; i++) {
        has_goal |= expect_is_about_service(g_array_index(today->expectations, Expectation, i).kind);
    }
    for (size_t i = 0; !has_goal && i < today->workload_count; i++) {
        const WorkloadResult *workload = &today->workloads[i];
        if (today->spec->workloads[i].app.model.load && workload->requests > 0) {
            g_autofree char *prefix =
                today->workload_count > 1 ? g_strconcat(workload->name, ":", NULL) : g_strdup("");
            const double p95_s = round_two_digits(fmax(SLOWDOWN * workload->latency.p95_s, LEAST_P95_S));
            sentences_add(settings, "%sapp.expect.failed=0.01", prefix);
            sentences_add(settings, "%sapp.expect.p95=%.0fms", prefix, 1000 * p95_s);
        }
    }
    g_ptr_array_add(settings, NULL);
    return (GStrv)g_ptr_array_steal(settings, NULL);
}
