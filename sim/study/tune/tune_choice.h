/* Which of the points that have run is the answer. A difference that the seeds cannot show never decides. */
#pragma once

#include "sim/study/tune/tune_points.h"

/* The cheapest that meets the goal; among equals the one with the fewest scale events, then with the smallest
 * change, less any setting whose effect is noise. If none meets it, the nearest. NULL if all are barred. */
Point *search_choice(const Search *search);
