#include "sim/study/capacity/load_steps.h"

GArray *load_steps_new(double up_to, int *today)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(double));
    /* In thousandths, so that 1.15 is the double that its digits are read as. */
    for (gint64 decade = (gint64)(LEAST_MULTIPLE * 1000);; decade *= 10) {
        for (gint64 at = decade; at < 10 * decade; at += decade / (at < 2 * decade   ? 20
                                                                   : at < 5 * decade ? 10
                                                                                     : 4)) {
            const double multiple = MIN((double)at / 1000, up_to);
            if (at == 1000) {
                *today = (int)steps->len;
            }
            g_array_append_val(steps, multiple);
            if (multiple >= up_to) {
                return steps;
            }
        }
    }
}
