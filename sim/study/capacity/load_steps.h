/* The multiples of the load that a search may try: round numbers, each at most 5% above the one before. */
#pragma once

#include <glib.h>

#define LEAST_MULTIPLE 0.1

/* Of double, rising from LEAST_MULTIPLE to `up_to`, which is at least 1. One of them is 1, at `*today`. */
GArray *load_steps_new(double up_to, int *today);
