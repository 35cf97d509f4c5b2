/* Feeding a checksum so that it is the same on every machine, and no two sequences give the same bytes. */
#pragma once

#include <glib.h>
#include <stdint.h>

void digest_whole(GChecksum *sum, uint64_t whole);
void digest_number(GChecksum *sum, double number);
void digest_numbers(GChecksum *sum, const double *numbers, size_t count);
void digest_text(GChecksum *sum, const char *text);

#define DIGEST_NUMBERS(sum, ...)                                                                             \
    digest_numbers(sum, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
