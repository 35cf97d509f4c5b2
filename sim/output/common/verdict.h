/* What a run came to, in the words that lead the terminal and the plots. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/result.h"
#include "sim/spec/format.h"

typedef struct {
    const char *word; /* PASS or FAIL by the expectations; without any, OK, WARNING or BROKEN; or UNKNOWN */
    Style style;
    char *sentence;
} Verdict;

/* The result must have its findings. */
Verdict verdict_of_result(const Result *result);
void verdict_clear(Verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

/* Of a FAIL: the workload that the headline names, if there are several, and the finding that it points to.
 * Else NULL. */
const char *verdict_missing_workload(const Result *result);
const Finding *verdict_cause(const Result *result);

/* That finding as "CODE in WORKLOAD: MESSAGE", for the caller to free; or NULL. */
char *verdict_cause_text(const Result *result);

/* The first of the gravest level, or NULL. */
const Finding *verdict_worst_finding(const GPtrArray *findings);

/* The picked workload or all, those that miss a bound first and then the worst: an array that borrows each
 * WorkloadResult. */
GPtrArray *verdict_rank_workloads(const Result *result);

/* It has a load of its own. */
bool verdict_is_front_door(const WorkloadSpec *workload);
size_t verdict_front_door_count(const Spec *spec);

/* The first in that order that is not internal; for a picked callee, of those that lead to it. NULL only
 * without workloads. */
const WorkloadResult *verdict_worst_front_door(const Result *result);

/* "Worst five minutes: ..." of that one, or NULL if no request came. For the caller to free, like the next
 * three. */
char *verdict_worst_stretch(const Result *result);

/* "p95 of shop in the 5m from 1h" */
char *verdict_expectation_subject(const Expectation *expectation);

/* Of one that is within the noise: "within the noise of the seed: 280ms to 330ms over 4 seeds" */
char *verdict_noise(const Expectation *expectation);

/* "shop, 45m simulated, Kubernetes 1.37, flow engine" */
char *verdict_setting(const Result *result);

/* Of any workload. */
bool verdict_load_is_made_up(const Spec *spec);

/* Sentences to follow a verdict that rests on a made-up or partial load. */
void verdict_append_caveats(GString *text, const Result *result);

ShortText verdict_expectation_value(const Expectation *expectation);

/* Of requests, of which there may be none. */
ShortText verdict_failed_share(double failed, double requests);
