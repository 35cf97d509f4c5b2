/* Settings and their stats as CSV. The names of columns are part of the public interface. */
#pragma once

#include "sim/study/candidate.h"

/* A header, and a row for each candidate. */
void csv_append_candidates(GString *text, const GPtrArray *candidates);

/* The headings of every stat's two columns, and the cells of one stat. Each comes after a comma. */
void csv_append_stat_names(GString *text);
void csv_append_spread(GString *text, Spread spread);
