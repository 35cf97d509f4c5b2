/* Which lifts get a run past what gave way. Each that stays was needed, and is filed under its limit. */
#pragma once

#include "sim/study/capacity/search.h"

/* Lifts limits until the goal is met at the load and on the seed of `failed`, or the search ends. */
void search_get_past(Search *search, LoadRun *failed, Bracket bracket);
