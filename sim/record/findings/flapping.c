/* Scaling that reverses again and again. A reversal is a scale-up soon after a scale-down: pods were removed
 * that were still needed. */
#include "sim/record/findings/detector.h"

#define SOON_MS (5 * MINUTE_MS)

/* An autoscaler that decides every few seconds moves by a pod or two all the time, so its swing must be this
 * share of the pods, down and up again. */
#define LEAST_SWING (1.0 / 3)

enum {
    NOTABLE_IN_AN_HOUR = 4,
    HARMFUL_IN_AN_HOUR = 6,
    USUAL_WINDOW_S = 300,
    LONG_WINDOW_S = 1200, /* leaves room for three cycles an hour */
};

typedef struct {
    const WorkloadSpec *workload; /* the version in force */
    int32_t crest, trough;        /* of the descent under way; both 0 without one */
    TimeMs down_ms;
    int32_t fewest, most; /* over all reversals */
    Periods periods;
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

static void note(void *state, const WorkloadSpec *workload, const Event *event)
{
    Reversals *reversals = state;
    if (event->kind != EVENT_SCALED || !event->by) {
        return;
    }
    if (event->to < event->from) {
        const bool goes_on = reversals->crest > 0 && event->at_ms - reversals->down_ms <= SOON_MS;
        reversals->crest = goes_on ? MAX(reversals->crest, event->from) : event->from;
        reversals->trough = goes_on ? MIN(reversals->trough, event->to) : event->to;
        reversals->down_ms = event->at_ms;
        return;
    }
    const double least = event->by == &HPA_AUTOSCALER ? 1 : fmax(LEAST_SWING * reversals->crest, 2);
    if (MIN(reversals->crest, event->to) - reversals->trough < least) {
        return;
    }
    if (event->at_ms - reversals->down_ms <= SOON_MS) {
        reversals->fewest =
            reversals->count == 0 ? reversals->trough : MIN(reversals->fewest, reversals->trough);
        reversals->most = MAX(reversals->most, reversals->crest);
        reversals->workload = workload;
        periods_add(&reversals->periods, time_to_s(reversals->down_ms), time_to_s(event->at_ms));
        note_reversal(reversals, event->at_ms);
    }
    reversals->crest = reversals->trough = 0;
}

static void widen_band(Report *report, const HpaSpec *hpa)
{
    const double usual = hpa_default_flags().tolerance;
    const bool up = hpa->has_behavior && hpa->up.has_tolerance &&
                    hpa_tolerance_up(hpa, &report->spec->control.hpa) < usual;
    const bool down = hpa->has_behavior && hpa->down.has_tolerance &&
                      hpa_tolerance_down(hpa, &report->spec->control.hpa) < usual;
    if (up || down) {
        report_fix_more(report, "Widen the tolerance too.");
    }
    if (up) {
        report_set_in_hpa(report, "behavior.scaleUp.tolerance=%g", usual);
    }
    if (down) {
        report_set_in_hpa(report, "behavior.scaleDown.tolerance=%g", usual);
    }
}

static void report_flapping(const void *state, Report *report)
{
    const Reversals *reversals = state;
    if (reversals->densest < NOTABLE_IN_AN_HOUR ||
        report->workload->scaled_job) { /* Jobs end of themselves */
        return;
    }
    const WorkloadSpec *workload = reversals->workload;
    report_raise(report, CODE_FLAPPING, reversals->densest >= HARMFUL_IN_AN_HOUR ? LEVEL_WARNING : LEVEL_INFO,
                 "%s times %s added pods within %s of removing some, %s or more of them in the hour from %s. "
                 "The count "
                 "swung between %d and %d.",
                 format_number((double)reversals->count).text, workload->range.by->name,
                 format_ms(SOON_MS).text, format_number((double)reversals->densest).text,
                 format_time(time_to_s(time_floor(reversals->densest_from_ms))).text, reversals->fewest,
                 reversals->most);
    report_measured(report, &reversals->periods, (double)reversals->count, 0);
    const AutoscalerSetting window = autoscaler_setting(report->spec, workload, SETTING_SCALE_DOWN_WINDOW);
    if (window.path) {
        report_more(report, "Its scale-down window is %s.", format_duration(window.value).text);
    }
    const HpaSpec *hpa = autoscaler_exposes_hpa(workload) ? &workload_hpa(workload)->spec : NULL;
    if (hpa) {
        report_more(report, "Its tolerance is %s up and %s down.",
                    format_percent(hpa_tolerance_up(hpa, &report->spec->control.hpa)).text,
                    format_percent(hpa_tolerance_down(hpa, &report->spec->control.hpa)).text);
    }
    static const int WINDOWS_S[] = {USUAL_WINDOW_S, LONG_WINDOW_S};
    for (size_t i = 0; i < G_N_ELEMENTS(WINDOWS_S); i++) {
        if (window.value < WINDOWS_S[i]) {
            report_fix(report, "Keep pods for longer, at the price of some more pod-hours.");
            report_set_autoscaler(report, SETTING_SCALE_DOWN_WINDOW, WINDOWS_S[i]);
        }
        if (window.value < WINDOWS_S[i] && hpa) {
            widen_band(report, hpa);
            report_note_behavior(report, hpa);
        }
    }
    report_fix_by_reserve(report, ceil(report->run->replicas_mean));
}

const Detector DETECT_FLAPPING = {
    .state_size = sizeof(Reversals), .on_event = note, .report = report_flapping};
