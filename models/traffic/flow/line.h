/* A first-come, first-served line of requests, kept as cohorts. Counts are expected values, so fractional. A
 * line has a bounded size: when it grows long, neighbours are joined, which blurs ages by under 1% of the
 * oldest. A zeroed struct is an empty line. */
#pragma once

#include <stddef.h>

/* How long some requests have waited: all of them `fixed_s`, and `share` of them a random time on top. */
typedef struct {
    double fixed_s;
    double share;
    double mean_s, variance_s2, limit_s; /* of the random time; no limit is INFINITY */
} Wait;

typedef struct {
    double count;
    double from_s, to_s; /* they joined the line evenly between these times */
    Wait wait;           /* before that */
} Cohort;

typedef struct {
    Cohort *cohorts;
    size_t first, end, allocated;
    double count;
} Line;

static inline double wait_mean_s(const Wait *wait)
{
    return wait->fixed_s + wait->share * wait->mean_s;
}

void line_free(Line *line);

static inline void line_empty(Line *line)
{
    line->first = line->end = 0;
    line->count = 0;
}

void line_make_room(Line *line);

/* Takes the cohort unless its count is 0. */
static inline void line_push(Line *line, const Cohort *cohort)
{
    if (cohort->count > 0) {
        if (line->end == line->allocated) {
            line_make_room(line);
        }
        line->cohorts[line->end++] = *cohort;
        line->count += cohort->count;
    }
}

/* Removes up to `count` requests from the first cohort, and returns them. The line must not be empty. */
Cohort line_pop(Line *line, double count);

/* Removes those who joined by `time_s`, and returns their number. */
double line_expire(Line *line, double time_s);

/* Appends `share` of each cohort of `from`. */
void line_append(Line *line, const Line *from, double share);

/* Scales every cohort so that the line holds `count`. An empty line stays empty. */
void line_resize(Line *line, double count);
