/* Scaling that reverses again and again. A reversal is a scale-up soon after a scale-down: pods were removed
 * that were still needed. */
#include "sim/record/findings/detector.h"

#define SOON_MS (5 * MINUTE_MS)

enum {
    NOTABLE_IN_AN_HOUR = 4,
    HARMFUL_IN_AN_HOUR = 6,
    USUAL_WINDOW_S = 300,
    LONG_WINDOW_S = 1200, /* leaves room for three cycles an hour */
};

typedef struct {
    const HpaSpec *hpa;
    const HpaFlags *flags;
    bool went_down;
    TimeMs down_ms;
    int64_t count;
    TimeMs latest_ms[HARMFUL_IN_AN_HOUR]; /* a ring */
    int64_t densest;                      /* in one hour, as far as the ring shows */
    TimeMs densest_from_ms;
} Reversals;

static void note_reversal(Reversals *reversals, TimeMs at_ms)
{
    reversals->latest_ms[reversals->count++ % HARMFUL_IN_AN_HOUR] = at_ms;
    int64_t recent = 0;
    TimeMs first_ms = at_ms;
    for (int64_t i = 0; i < MIN(reversals->count, HARMFUL_IN_AN_HOUR); i++) {
        if (at_ms - reversals->latest_ms[i] < HOUR_MS) {
            recent++;
            first_ms = MIN(first_ms, reversals->latest_ms[i]);
        }
    }
    if (recent > reversals->densest) {
        reversals->densest = recent;
        reversals->densest_from_ms = first_ms;
    }
}

static void note(void *state, const Sync *sync)
{
    Reversals *reversals = state;
    const HpaDecision *decision = sync->decision;
    if (!sync->winner || decision->after == decision->before) {
        return;
    }
    const bool down = decision->after < decision->before;
    if (!down && reversals->went_down && decision->at_ms - reversals->down_ms <= SOON_MS) {
        reversals->hpa = &sync->hpa->spec;
        reversals->flags = sync->flags;
        note_reversal(reversals, decision->at_ms);
    }
    reversals->went_down = down;
    reversals->down_ms = decision->at_ms;
}

static void report_flapping(const void *state, Report *report)
{
    const Reversals *reversals = state;
    if (reversals->densest < NOTABLE_IN_AN_HOUR) {
        return;
    }
    const HpaSpec *hpa = reversals->hpa;
    const double window_s = time_to_s(hpa_window_down_ms(hpa, reversals->flags));
    const double up = hpa_tolerance_up(hpa, reversals->flags);
    const double down = hpa_tolerance_down(hpa, reversals->flags);
    report_raise(
        report, "flapping", reversals->densest >= HARMFUL_IN_AN_HOUR ? LEVEL_WARNING : LEVEL_INFO,
        "%s times the HPA added pods within %s of removing some, %s or more of them in the hour from "
        "%s. Its scale-down window is %s, and its tolerance %s up and %s down.",
        format_number((double)reversals->count).text, format_ms(SOON_MS).text,
        format_number((double)reversals->densest).text,
        format_time(time_to_s(time_floor(reversals->densest_from_ms))).text, format_duration(window_s).text,
        format_percent(up).text, format_percent(down).text);
    const double usual = hpa_default_flags().tolerance;
    const bool widen_up = up < usual && hpa->has_behavior && hpa->up.has_tolerance;
    const bool widen_down = down < usual && hpa->has_behavior && hpa->down.has_tolerance;
    report_fix(report, "Keep pods for longer%s, at the price of some more pod-hours.",
               widen_up || widen_down ? " and widen the band" : "");
    report_note_behavior(report, hpa);
    report_set(report, "hpa.behavior.scaleDown.stabilizationWindowSeconds=%d",
               window_s < USUAL_WINDOW_S ? USUAL_WINDOW_S : LONG_WINDOW_S);
    if (widen_up) {
        report_set(report, "hpa.behavior.scaleUp.tolerance=%g", usual);
    }
    if (widen_down) {
        report_set(report, "hpa.behavior.scaleDown.tolerance=%g", usual);
    }
}

const Detector DETECT_FLAPPING = {.state_size = sizeof(Reversals), .synced = note, .report = report_flapping};
