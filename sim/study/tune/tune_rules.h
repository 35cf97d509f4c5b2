/* What an answer must keep to, whatever the goal says: requests cover use, no autoscaler sits at its maximum
 * or is held up by memory, and scale events do not rise. Today's settings can break only the first, and only
 * for a request that is searched. */
#pragma once

#include "sim/study/tune/tune_axes.h"

typedef struct {
    const GPtrArray *axes;
    int64_t memory_floor_bytes;
    bool events_may_rise;
    /* By kind, the share of what a rule allows that must be left for other traffic. Today's settings need
     * leave none, and others no more than today's do. */
    double margins[FLAW_KINDS];
} Rules;

/* With the margins that a search starts from, and those of a confirmation. */
Rules rules_for_search(const GPtrArray *axes);
Rules rules_for_confirmation(const Rules *search);

/* Asks for more margin than `runs` left, as their settings had that `flaw` on other traffic. */
void rules_tighten(Rules *rules, Flaw flaw, const GPtrArray *baseline, const GPtrArray *runs);

/* The first that is broken. Both arrays hold a Result for each seed. */
Flaw rules_check(const Rules *rules, const GPtrArray *baseline, const GPtrArray *runs);
