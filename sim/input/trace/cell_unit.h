/* What a dashboard writes after a number: a magnitude, a rate's unit, or both, as in "1.20K req/s". */
#pragma once

#include "sim/input/trace/cell_number.h"

/* The magnitude is applied to `number`. `per_s` is the seconds that the unit counts in; 0 without a unit. */
bool cell_unit_parse(const char *text, CellNumber *number, double *per_s);
