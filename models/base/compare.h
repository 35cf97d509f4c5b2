/* The order of two numbers, as sorting functions return it. */
#pragma once

/* Negative if `a` is the smaller, 0 if they are equal. Each is evaluated twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
