#include "models/cluster/probe.h"

#include <glib.h>

#define FIRST_BACKOFF_MS (10 * SECOND_MS)
#define LONGEST_BACKOFF_MS (5 * MINUTE_MS)
#define BACKOFF_RESET_MS (10 * MINUTE_MS)

TimeMs probe_next_attempt_ms(const Probe *probe, TimeMs ticker_ms, TimeMs container_start_ms, TimeMs from_ms)
{
    const TimeMs earliest_ms = MAX(from_ms, time_floor(container_start_ms) + probe->initial_delay_ms);
    if (earliest_ms <= ticker_ms) {
        return ticker_ms;
    }
    const int64_t ticks = (earliest_ms - ticker_ms + probe->period_ms - 1) / probe->period_ms;
    return ticker_ms + ticks * probe->period_ms;
}

ProbeVerdict probe_record(const Probe *probe, ProbeStreak *streak, bool passed)
{
    streak->count = streak->passed == passed ? streak->count + 1 : 1;
    streak->passed = passed;
    if (streak->count < (passed ? probe->success_threshold : probe->failure_threshold)) {
        return PROBE_UNDECIDED;
    }
    return passed ? PROBE_PASSES : PROBE_FAILS;
}

TimeMs restart_backoff_next_ms(RestartBackoff *backoff, TimeMs exit_ms)
{
    if (exit_ms - backoff->restarted_ms > BACKOFF_RESET_MS) {
        backoff->next_wait_ms = 0;
    }
    backoff->restarted_ms = exit_ms + backoff->next_wait_ms;
    backoff->next_wait_ms = CLAMP(2 * backoff->next_wait_ms, FIRST_BACKOFF_MS, LONGEST_BACKOFF_MS);
    return backoff->restarted_ms;
}
