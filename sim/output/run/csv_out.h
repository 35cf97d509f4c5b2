/* Results as CSV. A figure that does not exist is an empty cell, and no name can become a spreadsheet's
 * formula. The names of columns are part of the public interface. */
#pragma once

#include "sim/study/candidate.h"
#include "sim/study/sweep/sweep.h"

/* With several sources, `candidate` names each in a last column; else it is NULL. Text that is still empty
 * gets the header first. */
void csv_append_timeline(GString *text, const Result *result, const char *candidate);

/* A header, and a row for each candidate. */
void csv_append_candidates(GString *text, const GPtrArray *candidates);

/* The same for a sweep, with a column for each setting and one that says why a row was skipped. */
void csv_append_sweep(GString *text, const Sweep *sweep);
