#include "sim/output/formats/time_axis.h"

#include <glib.h>

double time_axis_step_s(double span_s, int most)
{
    enum {
        M = 60,
        H = 60 * M,
        D = 24 * H
    };
    static const int STEPS_S[] = {1,      2,      5,      10,     15,     30,     M,      2 * M, 5 * M,
                                  10 * M, 15 * M, 30 * M, H,      2 * H,  3 * H,  4 * H,  6 * H, 12 * H,
                                  D,      2 * D,  7 * D,  14 * D, 30 * D, 60 * D, 120 * D};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(STEPS_S) && span_s > (double)STEPS_S[i] * most) {
        i++;
    }
    return STEPS_S[i];
}
