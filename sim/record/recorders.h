/* The observers that fill in a Result, each its own part. A recorder writes to the result as the run goes. */
#pragma once

#include "sim/record/result.h"

/* An interval's share of a count need not be whole, so "none" is anything under half a request. */
#define SOME_REQUESTS 0.5

/* Whether requests cost more in a new pod. */
static inline bool app_warms_up(const AppSpec *app)
{
    return app->warmup_ms > 0 && app->warmup_slowdown > 1;
}

typedef struct {
    Observer observer;
    GDestroyNotify release;        /* of its context */
    void (*finish)(void *context); /* after a run that succeeded, when the totals are in; may be NULL */
} Recorder;

/* Ticks at the start and the end only. */
Recorder totals_recorder(Result *result);

/* These tick each second and several times a window, so they exist only where the spec calls for them. */
bool backlog_is_watched(const Spec *spec);
Recorder backlog_recorder(Result *result);
bool zero_is_watched(const Spec *spec);
Recorder zero_recorder(Result *result);
bool expectations_have_windows(const Result *result);
Recorder expectation_windows_recorder(Result *result);

/* Sets result->stopped. It reads what the backlog and the windows have recorded. */
Recorder cutoff_recorder(Result *result, const Cutoff *cutoff);

/* Lists the expectations before the run, and judges them after it. */
void expectations_list(Result *result);
void expectations_judge(Result *result);

Recorder worst_stretch_recorder(Result *result);
Recorder episodes_recorder(Result *result);
TimeMs episodes_step_ms(const Spec *spec); /* how often that looks */
Recorder events_recorder(Result *result);
Recorder findings_recorder(Result *result);
Recorder playback_recorder(Result *result, size_t workload);

/* Sets result->sample_s. Fails if the timeline would be too large. */
bool timeline_choose_sample(Result *result, TimeMs asked_ms, GError **error);
Recorder timeline_recorder(Result *result);
Recorder dependency_timeline_recorder(Result *result);
