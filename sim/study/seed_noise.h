/* Whether a verdict would be the same on another seed. Only a close one costs further runs, and at most two.
 */
#pragma once

#include "sim/record/result.h"

/* Fills in `within_noise`, `other_seeds`, `lowest` and `highest` of the result's expectations. */
void seed_noise_judge(Result *result);
