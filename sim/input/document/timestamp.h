/* Dates with the year first, as ISO 8601 has them and as people loosen it: a space for the T or before the
 * zone, slashes, no seconds, or no time at all. */
#pragma once

#include <stdbool.h>

typedef struct {
    double unix_s;
    bool has_zone; /* else it is taken as UTC */
} Timestamp;

bool timestamp_parse(const char *text, Timestamp *timestamp);
