/* N users who do not think, on M one-core pods picked at random, are a closed network of alike exponential
 * servers. Each is busy N / (N + M - 1) of the time (mean value analysis). */
#include <criterion/criterion.h>

#include "test/support/small_run.h"
#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 1}, limits: {cpu: 1}") TEXT_HPA("web", 1, 50, 50)

/* 10 users keep 11 pods half busy. Were they never to queue, they would need 20. */
Test(users_run, pods_on_their_target_are_neither_too_few_nor_too_many)
{
    g_autoptr(Spec) spec =
        spec_from_text(WEB, "return { duration = '15m', apps = { web = { users = 10, think = 0 } } }", NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.seed = 1, .episodes = true});
    const WorkloadResult *web = &result->workloads[0];
    cr_expect(web->replicas_min >= 11 && web->replicas_max <= 13, "%d to %d", web->replicas_min,
              web->replicas_max);
    cr_expect(result->episodes->len == 0 && result->scale_downs->len == 0);
}

Test(users_run, more_users_than_the_pods_can_serve_are_a_shortage)
{
    g_autoptr(Spec) spec = spec_from_text(WEB,
                                          "return { duration = '15m', apps = { web = { users = curve.step { "
                                          "from = 40, to = 600, at = 60 } } } }",
                                          NULL);
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.seed = 1, .episodes = true});
    cr_assert_geq(result->episodes->len, 1);
    cr_expect_leq(fabs(g_array_index(result->episodes, Episode, 0).start_s - 60), 1);
}
