/* Expected values: the same run on one clock, which asking for the event log brings about. */
#include <criterion/criterion.h>

#include "sim/record/result.h"
#include "test/support/spec_from_text.h"

#define SCALED(name) TEXT_DEPLOYMENT(name, "requests: {cpu: 200m}") TEXT_HPA(name, 1, 9, 60)

Test(lanes, a_clock_for_each_workload_changes_no_result)
{
    g_autoptr(Spec) spec = spec_from_text(SCALED("a") SCALED("b") SCALED("c"), NULL, NULL);
    for (EngineChoice engine = ENGINE_FLOW; engine <= ENGINE_REQUESTS; engine++) {
        g_autoptr(Result) apart = result_of_run(spec, &(RecordOptions){.engine = engine, .seed = 4}, NULL);
        g_autoptr(Result) together =
            result_of_run(spec, &(RecordOptions){.engine = engine, .seed = 4, .events = true}, NULL);
        for (size_t i = 0; i < spec->workload_count; i++) {
            cr_expect_gt(apart->workloads[i].scale_ups, 0);
            cr_expect_eq(apart->workloads[i].pod_hours, together->workloads[i].pod_hours);
            cr_expect_eq(apart->workloads[i].latency.mean_s, together->workloads[i].latency.mean_s);
        }
    }
}
