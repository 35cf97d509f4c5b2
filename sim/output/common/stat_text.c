#include "sim/output/common/stat_text.h"

#include <math.h>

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
