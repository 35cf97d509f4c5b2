/* Round numbers, for values that people read or would have written. */
#pragma once

#include <math.h>

/* To two significant digits: 1,234 gives 1,200. */
static inline double round_two_digits(double number)
{
    const double grain = pow(10, floor(log10(fabs(number))) - 1);
    return number != 0 ? round(number / grain) * grain : 0;
}

/* The least of 1, 2 and 5 times a power of ten that is not below `least`, which is positive. */
static inline double round_step_up(double least)
{
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}
