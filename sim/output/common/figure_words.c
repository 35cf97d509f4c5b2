#include "sim/output/common/figure_words.h"

#include <math.h>

static const struct {
    const char *heading;
    Words (*in_words)(double);
} LOOKS[FIGURE_KINDS] = {
    [FIGURE_COST] = {"cost", words_money},
    [FIGURE_P50] = {"p50", words_duration},
    [FIGURE_P95] = {"p95", words_duration},
    [FIGURE_P99] = {"p99", words_duration},
    [FIGURE_FAILED] = {"failed", words_percent},
    [FIGURE_SCALE_EVENTS] = {"scale events", words_number},
    [FIGURE_POD_HOURS] = {"pod-hours", words_number},
};

const char *figure_heading(FigureKind kind)
{
    return LOOKS[kind].heading;
}

Words figure_words(FigureKind kind, double figure)
{
    return LOOKS[kind].in_words(figure);
}

const char *difference_without_figure(Difference difference)
{
    if (isnan(difference.mean)) {
        return "-";
    }
    if (difference.change == CHANGE_NONE) {
        return "same";
    }
    return difference.change == CHANGE_NOISE ? "within noise" : NULL;
}
