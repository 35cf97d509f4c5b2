/* What a reader must know before acting on a tuning. Each adds to its `notes`, and none changes its answer.
 */
#pragma once

#include "sim/study/tune/tune.h"
#include "sim/study/tune/tune_trial.h"

/* What the goal is where no `expect` gives one. Sets `goal_is_baseline`. */
void tuning_note_goal(Tuning *tuning, const Result *baseline);

/* Where the chosen settings hold narrowly, serve worse or leave work undone. */
void tuning_note_chosen(Tuning *tuning, const Trial *chosen);

/* Where today's requests are below use, or the rule on scale events had to be `relaxed`. */
void tuning_note_rules(Tuning *tuning, bool relaxed, const Trial *baseline, const Trial *chosen);

/* Where the search saw only a part of the run. */
void tuning_note_searched_part(Tuning *tuning);
