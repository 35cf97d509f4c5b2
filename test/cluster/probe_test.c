/* Expected values: the kubelet's prober (pkg/kubelet/prober/worker.go) and its restart back-off. */
#include <criterion/criterion.h>

#include "models/cluster/probe.h"

Test(probe, the_initial_delay_skips_ticks_and_fires_nothing)
{
    const Probe probe = {.initial_delay_ms = 5000, .period_ms = 10000};
    cr_expect_eq(probe_next_attempt_ms(&probe, 100000, 100000, 100000), 110000);
    cr_expect_eq(probe_next_attempt_ms(&probe, 100000, 100000, 110001), 120000);
    cr_expect_eq(probe_next_attempt_ms(&probe, 96000, 100000, 100000), 106000, "the ticker keeps its phase");
}

Test(probe, thresholds_count_equal_results_in_a_row)
{
    const Probe probe = {.success_threshold = 2, .failure_threshold = 3};
    const bool results[] = {false, false, true, false, false, false, true, true};
    const ProbeVerdict verdicts[] = {PROBE_UNDECIDED, PROBE_UNDECIDED, PROBE_UNDECIDED, PROBE_UNDECIDED,
                                     PROBE_UNDECIDED, PROBE_FAILS,     PROBE_UNDECIDED, PROBE_PASSES};
    ProbeStreak streak = {0};
    for (size_t i = 0; i < sizeof results; i++) {
        cr_expect_eq(probe_record(&probe, &streak, results[i]), verdicts[i], "result %zu", i);
    }
}

Test(probe, restarts_back_off_to_five_minutes_and_reset_after_ten)
{
    const int64_t waits_s[] = {0, 10, 20, 40, 80, 160, 300, 300};
    RestartBackoff backoff = {0};
    TimeMs now_ms = SECOND_MS;
    for (size_t i = 0; i < sizeof waits_s / sizeof waits_s[0]; i++) {
        const TimeMs restart_ms = restart_backoff_next_ms(&backoff, now_ms);
        cr_expect_eq(restart_ms - now_ms, waits_s[i] * SECOND_MS, "restart %zu", i);
        now_ms = restart_ms + SECOND_MS;
    }
    now_ms += 10 * MINUTE_MS;
    cr_expect_eq(restart_backoff_next_ms(&backoff, now_ms), now_ms);
}
