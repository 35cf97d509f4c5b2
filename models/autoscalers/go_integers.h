/* Integer arithmetic as Go does it on x86-64, in the cases that C leaves undefined. The controller has few
 * guards against overflow, so what it does with an absurd target or policy is part of its behavior. */
#pragma once

#include <stdint.h>

static inline int64_t go_add(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t go_multiply(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

/* int32(x) of a float64: truncated, and the lowest value if it does not fit. */
static inline int32_t go_int32(double x)
{
    return x >= INT32_MIN && x < 0x1p31 ? (int32_t)x : INT32_MIN;
}
