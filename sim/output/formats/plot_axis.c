#include "sim/output/formats/plot_axis.h"

#include <glib.h>
#include <math.h>

#include "models/base/round.h"

enum {
    LINEAR_STEPS_MOST = 4,
    LOGARITHMIC_FROM_RATIO = 20,
    DECADES_MOST = 6,
};

static void add_mark(Axis *axis, Scale scale, double value)
{
    g_assert(axis->mark_count < AXIS_MARKS_MOST);
    axis->marks[axis->mark_count] = value;
    axis->labels[axis->mark_count++] = scale == SCALE_SHARE     ? format_percent(value)
                                       : scale == SCALE_BYTES   ? format_bytes(value)
                                       : scale == SCALE_SECONDS ? format_duration(value)
                                                                : format_number(value);
}

static double round_step(Scale scale, double least_step)
{
    if (scale == SCALE_BYTES) {
        return exp2(ceil(log2(least_step)));
    }
    const double step = round_step_up(least_step);
    return scale == SCALE_COUNT ? fmax(1, step) : step;
}

static Axis logarithmic_axis(double least_s, double most_s)
{
    Axis axis = {.logarithmic = true, .high = most_s * 1.5};
    axis.low = fmax(least_s / 1.5, axis.high / pow(10, DECADES_MOST));
    const bool with_threes = axis.high < axis.low * 500;
    for (int power = (int)floor(log10(axis.low)); pow(10, power) <= axis.high; power++) {
        for (int digit = 1; digit <= (with_threes ? 3 : 1); digit += 2) {
            const double mark = digit * pow(10, power);
            if (mark >= axis.low && mark <= axis.high) {
                add_mark(&axis, SCALE_SECONDS, mark);
            }
        }
    }
    return axis;
}

Axis plot_axis(Scale scale, double least, double most)
{
    if (scale == SCALE_SECONDS && most > least * LOGARITHMIC_FROM_RATIO) {
        return logarithmic_axis(least, most);
    }
    Axis axis = {.high = most > 1e-9 ? most * 1.08 : 1};
    const double step = round_step(scale, axis.high / (LINEAR_STEPS_MOST + 1));
    for (int i = 0; i * step <= axis.high; i++) {
        add_mark(&axis, scale, i * step);
    }
    return axis;
}

Axis plot_axis_between(Scale scale, double least, double most)
{
    const double margin = fmax(most - least, most / 20) / 5;
    Axis axis = {.low = least - margin, .high = most + margin};
    const double step = round_step(scale, (axis.high - axis.low) / (LINEAR_STEPS_MOST + 1));
    const double first = ceil(axis.low / step);
    for (int i = 0; (first + i) * step <= axis.high; i++) {
        add_mark(&axis, scale, (first + i) * step);
    }
    return axis;
}
