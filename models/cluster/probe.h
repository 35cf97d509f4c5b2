/* A probe as the kubelet times it, and the wait before a container that has died is started again.
 *
 * A probe is a ticker with a filter: ticks that come before its initial delay are skipped, and nothing fires
 * when the delay ends. So a 5 s delay with a 10 s period is first tried at 10 s. */
#pragma once

#include "models/cluster/pod_template.h"

/* The first of the ticks at `ticker_ms` + k x period that the kubelet runs, at or after `from_ms`. */
TimeMs probe_next_attempt_ms(const Probe *probe, TimeMs ticker_ms, TimeMs container_start_ms, TimeMs from_ms);

/* The latest results in a row that were the same. Zeroed for a new container. */
typedef struct {
    bool passed;
    int32_t count;
} ProbeStreak;

typedef enum {
    PROBE_UNDECIDED, /* short of its threshold */
    PROBE_PASSES,
    PROBE_FAILS,
} ProbeVerdict;

ProbeVerdict probe_record(const Probe *probe, ProbeStreak *streak, bool passed);

/* CrashLoopBackOff. Zeroed for a new pod. */
typedef struct {
    TimeMs next_wait_ms;
    TimeMs restarted_ms;
} RestartBackoff;

/* When a container that exited at `exit_ms` may start again. */
TimeMs restart_backoff_next_ms(RestartBackoff *backoff, TimeMs exit_ms);
