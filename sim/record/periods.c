#include "sim/record/periods.h"

#include <glib.h>
#include <math.h>
#include <string.h>

static void merge_nearest(Periods *periods)
{
    int nearest = 0;
    for (int i = 1; i + 1 < periods->count; i++) {
        if (periods->start_s[i + 1] - periods->end_s[i] <
            periods->start_s[nearest + 1] - periods->end_s[nearest]) {
            nearest = i;
        }
    }
    const size_t later = (size_t)(--periods->count - nearest);
    memmove(&periods->end_s[nearest], &periods->end_s[nearest + 1], later * sizeof(float));
    memmove(&periods->start_s[nearest + 1], &periods->start_s[nearest + 2], (later - 1) * sizeof(float));
}

void periods_add(Periods *periods, double start_s, double end_s)
{
    periods->first_s =
        periods->count > 0 ? periods->first_s : floor(start_s > 0 && end_s - start_s < 60 ? end_s : start_s);
    if (periods->count > 0 && (float)start_s <= periods->end_s[periods->count - 1]) {
        periods->end_s[periods->count - 1] = MAX(periods->end_s[periods->count - 1], (float)end_s);
        return;
    }
    if (periods->count == MOST_PERIODS) {
        merge_nearest(periods);
    }
    periods->start_s[periods->count] = (float)start_s;
    periods->end_s[periods->count++] = (float)end_s;
}

double periods_share_following(const Periods *effect, const Periods *cause, double delay_s)
{
    double following_s = 0, all_s = 0;
    for (int i = 0; i < effect->count; i++) {
        const double span_s = MAX(effect->end_s[i] - effect->start_s[i], 1);
        bool follows = false;
        for (int k = 0; k < cause->count && !follows; k++) {
            follows =
                effect->end_s[i] >= cause->start_s[k] && effect->start_s[i] <= cause->end_s[k] + delay_s;
        }
        following_s += follows ? span_s : 0;
        all_s += span_s;
    }
    return all_s > 0 ? following_s / all_s : 0;
}
