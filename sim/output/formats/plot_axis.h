/* The vertical axis of a panel: a range with round ends that holds the values, and labelled marks. */
#pragma once

#include "sim/output/formats/plot.h"
#include "sim/spec/words.h"

enum {
    AXIS_MARKS_MOST = 16
};

typedef struct {
    bool logarithmic;
    double low, high;
    size_t mark_count;
    double marks[AXIS_MARKS_MOST];
    Words labels[AXIS_MARKS_MOST];
} Axis;

/* `least` is the smallest value above zero, `most` the largest; both are NAN if there is none. */
Axis plot_axis(Scale scale, double least, double most);
