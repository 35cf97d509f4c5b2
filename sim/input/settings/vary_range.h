/* The text LOW..HIGH[:STEP], brought to one unit: the smallest that it names. */
#pragma once

#include "sim/input/settings/vary.h"

/* It starts with a number and has "..", which a path such as ../day.csv does not. */
bool vary_looks_like_range(const char *text);

/* Fills in all of a range but its values. Its path must be there. */
bool vary_range_read(Vary *range, const char *text, Origin origin, GError **error);
