/* The vertical axis of a panel: a range with round ends that holds the values, and labelled marks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "sim/spec/format.h"

typedef enum {
    SCALE_NUMBER,
    SCALE_COUNT,
    SCALE_SHARE,
    SCALE_BYTES,
    SCALE_SECONDS, /* logarithmic where the values call for it */
} Scale;

enum {
    AXIS_MARKS_MOST = 16
};

typedef struct {
    bool logarithmic;
    double low, high;
    size_t mark_count;
    double marks[AXIS_MARKS_MOST];
    ShortText labels[AXIS_MARKS_MOST];
} Axis;

/* `least` is the smallest value above zero, `most` the largest; both are NAN if there is none. */
Axis plot_axis(Scale scale, double least, double most);

/* A linear one that need not start at zero, for values that lie close together. */
Axis plot_axis_between(Scale scale, double least, double most);
