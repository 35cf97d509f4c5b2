/* Expected values: cAdvisor's housekeeping (a gap of one to two periods) and metrics-server's pkg/storage. */
#include <criterion/criterion.h>

#include "models/metrics/kubelet.h"
#include "models/metrics/metrics_server.h"

Test(kubelet, gaps_are_one_to_two_periods_and_average_one_and_a_half)
{
    KubeletSampler sampler = kubelet_sampler(0, 7);
    int samples = 0;
    TimeMs previous_ms = 0;
    for (TimeMs now_ms = 0; now_ms <= DAY_MS; now_ms += SECOND_MS) {
        if (kubelet_sample(&sampler, 10000, now_ms)) {
            cr_assert(now_ms - previous_ms >= 10000 && now_ms - previous_ms <= 20000);
            previous_ms = now_ms;
            samples++;
        }
    }
    cr_expect_float_eq(86400.0 / samples, 15, 0.15);

    KubeletSampler asked_once = kubelet_sampler(0, 7);
    kubelet_sample(&asked_once, 10000, DAY_MS);
    cr_expect_eq(asked_once.latest_ms, sampler.latest_ms, "asking must not shift the samples");
}

Test(metrics_server, a_pod_is_served_from_its_second_distinct_sample)
{
    StoredSamples stored = {0};
    cr_expect_eq(metrics_server_store(&stored, 0, 0, 15000), STORE_FIRST);
    cr_expect_eq(metrics_server_store(&stored, 0, 0, 15000), STORE_UNCHANGED);
    cr_expect_not(stored.has_pair);
    cr_expect_eq(metrics_server_store(&stored, 19000, 0, 15000), STORE_SINCE_LAST);
    cr_expect(stored.has_pair && stored.previous_ms == 0 && stored.last_ms == 19000);
}

Test(metrics_server, one_sample_of_a_young_container_is_enough)
{
    StoredSamples stored = {0};
    cr_expect_eq(metrics_server_store(&stored, 112000, 100000, 15000), STORE_SINCE_START);
    cr_expect(stored.has_pair && stored.previous_ms == 100000);
    StoredSamples too_young = {0};
    cr_expect_eq(metrics_server_store(&too_young, 109000, 100000, 15000), STORE_FIRST);
}
