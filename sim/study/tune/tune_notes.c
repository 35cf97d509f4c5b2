#include "sim/study/tune/tune_notes.h"

#include "sim/spec/format.h"
#include "sim/study/tune/tune_resources.h"

void tuning_note_goal(Tuning *tuning, const Result *baseline)
{
    const Spec *spec = baseline->spec;
    tuning->goal_is_baseline = baseline->expectations->len == 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (goal_holds_to_baseline(spec, i) && baseline->workloads[i].requests > 0) {
            sentences_add(
                tuning->notes,
                "No `expect` bounds the service of %s, so its mean p95, p99%s may be at most %g%% above "
                "today's.",
                spec->workloads[i].name,
                baseline->workloads[i].is_queue ? ", failures and backlog" : " and failures",
                GOAL_SLACK * 100);
        }
        if (goal_holds_failures_to_baseline(spec, i) && baseline->workloads[i].requests > 0) {
            sentences_add(tuning->notes,
                          "An optional call hides the failures of %s from the front door, so they may be at "
                          "most %g%% above today's.",
                          spec->workloads[i].name, GOAL_SLACK * 100);
        }
    }
}

void tuning_note_chosen(Tuning *tuning, const Trial *chosen)
{
    const Result *run = chosen->runs->pdata[0];
    if (trial_passes(chosen) && !trial_is_safe(chosen)) {
        sentences_add(tuning->notes,
                      "The goal held in every fresh seed, but by less than the seeds differ: expect it to be "
                      "missed now and then.");
    }
    if (!chosen->verdict.guards_hold) {
        sentences_add(tuning->notes, "The nearest settings %s.",
                      chosen->verdict.leaves_work
                          ? "leave more work unfinished at the end of the run than today's do"
                          : "serve worse than today's");
    }
    for (size_t i = 0; i < run->workload_count; i++) {
        const WorkloadResult *one = &run->workloads[i];
        if (one->unfinished >= 1 && one->unfinished > one->requests / 100) {
            sentences_add(tuning->notes,
                          "%s ends the run with %.1f%% of its work unfinished, which no latency counts.",
                          one->name, 100 * one->unfinished / one->requests);
        }
    }
}

void tuning_note_rules(Tuning *tuning, bool relaxed, const Trial *baseline, const Trial *chosen)
{
    if (baseline->flaw.kind != FLAW_NONE) {
        sentences_add(tuning->notes, "Today's %s request is below what the pods use, so it cannot stay.",
                      baseline->flaw.kind == FLAW_MEMORY ? "memory" : "CPU");
    }
    const Spec *today = baseline->candidate->spec, *tuned = chosen->candidate->spec;
    for (size_t i = 0; i < today->workload_count; i++) {
        if (resources_are_guaranteed(&today->workloads[i].pod) &&
            !resources_are_guaranteed(&tuned->workloads[i].pod)) {
            sentences_add(tuning->notes, "With these settings the QoS class of %s is no longer Guaranteed.",
                          today->workloads[i].name);
        }
    }
    if (relaxed && trial_passes(chosen) && chosen->scale_events > baseline->scale_events) {
        sentences_add(tuning->notes,
                      "Scale events rise, as no settings that were tried passed without that.");
    }
}

void tuning_note_searched_part(Tuning *tuning)
{
    const Candidate *today = tuning->candidates->pdata[0];
    if (tuning->searched_ms < today->spec->duration_ms && !tuning->out_of_reach) {
        sentences_add(
            tuning->notes,
            "The search saw %s of the run, from %s on, and each setting's effect is over that time. "
            "The confirmation runs all %s.",
            format_ms(tuning->searched_ms).text, format_time(time_to_s(tuning->searched_from_ms)).text,
            format_ms(today->spec->duration_ms).text);
    }
    if (tuning->held_out_ms > 0 && !tuning->out_of_reach) {
        sentences_add(tuning->notes, "The last %s of the trace %s held out from the search.",
                      format_count((double)tuning->held_out_ms / (double)DAY_MS, "day").text,
                      tuning->held_out_ms > DAY_MS ? "were" : "was");
    }
}
