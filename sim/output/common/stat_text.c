#include "sim/output/common/stat_text.h"

#include <math.h>

static const struct {
    const char *heading;
    ShortText (*in_words)(double);
} LOOKS[STAT_KINDS] = {
    [STAT_COST] = {"cost", format_money},
    [STAT_P50] = {"p50", format_duration},
    [STAT_P95] = {"p95", format_duration},
    [STAT_P99] = {"p99", format_duration},
    [STAT_FAILED] = {"failed", format_percent},
    [STAT_SCALE_EVENTS] = {"scale events", format_number},
    [STAT_POD_HOURS] = {"pod-hours", format_number},
};

const char *stat_heading(StatKind kind)
{
    return LOOKS[kind].heading;
}

ShortText format_stat(StatKind kind, double stat)
{
    return LOOKS[kind].in_words(stat);
}

const char *difference_without_stat(Difference difference)
{
    if (isnan(difference.mean)) {
        return "-";
    }
    if (difference.change == CHANGE_NONE) {
        return "same";
    }
    return difference.change == CHANGE_NOISE ? "within noise" : NULL;
}
