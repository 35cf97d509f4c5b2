/* The order of two numbers or strings, as sorting functions return it. */
#pragma once

#include <string.h>

/* Negative if `a` is the smaller, 0 if they are equal. Each is evaluated twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* For sorting an array of strings by their bytes. */
static inline int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
