/* The times during which something held, in fixed memory. Past MOST_PERIODS, the two nearest become one. */
#pragma once

#include <stdbool.h>

enum {
    MOST_PERIODS = 8
};

/* Zeroed: none. */
typedef struct {
    int count;
    double
        first_s; /* the whole second at which it was noticed; the start, where that is 0 or a minute before */
    float start_s[MOST_PERIODS], end_s[MOST_PERIODS];
} Periods;

/* `start_s` must not go back. */
void periods_add(Periods *periods, double start_s, double end_s);

/* The share of the time of `effect` that is in periods which touch one of `cause`, or begin within `delay_s`
 * of its end. Such a period counts whole, as trouble can outlast its cause. */
double periods_share_following(const Periods *effect, const Periods *cause, double delay_s);
