/* What the screen, the JSON and the files of `tune` say alike. Everything is for the caller to free. */
#pragma once

#include "sim/study/tune/tune.h"

/* Today's settings, as the search saw them. */
static inline const Candidate *tune_today(const Tuning *tuning)
{
    return tuning->candidates->pdata[0];
}

static inline bool tune_changes_something(const Tuning *tuning)
{
    return value_count(tuning_chosen(tuning)->settings) > 0;
}

/* The answer, with what it must not be read without. */
char *tune_headline(const Tuning *tuning);

/* What settings with that flaw do: "fail a drill". It is a literal. */
const char *tune_flaw_phrase(FlawKind kind);

/* The rest need a tuning that is not partial. */

/* A sentence for each feature of the chosen settings that some clusters lack. */
GPtrArray *tune_gate_warnings(const Tuning *tuning);

/* The flags that give another command the made-up loads of this tuning, or NULL if there are none. */
char *tune_made_up_flags(const Tuning *tuning);

/* A sentence for each missed bound on latency that lies under the time of a request that never waits. */
GPtrArray *tune_service_limits(const Tuning *tuning);
