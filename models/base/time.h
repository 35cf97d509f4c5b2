/* Simulated time: whole milliseconds since the start of a run. It is an integer so that "at the same moment"
 * is exact. Times before the run are negative. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef int64_t TimeMs;

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* Later than any run, and safe to add to or to negate. */
#define TIME_NEVER (INT64_MAX / 4)

static inline double time_to_s(TimeMs time_ms)
{
    return (double)time_ms / 1000.0;
}

static inline TimeMs time_from_s(double seconds)
{
    return seconds >= time_to_s(TIME_NEVER) ? TIME_NEVER : llround(seconds * 1000.0);
}

/* The whole second at or before a time, as the API server stores timestamps. */
static inline TimeMs time_floor(TimeMs time_ms)
{
    const TimeMs rest_ms = time_ms % SECOND_MS;
    return time_ms - (rest_ms < 0 ? rest_ms + SECOND_MS : rest_ms);
}
