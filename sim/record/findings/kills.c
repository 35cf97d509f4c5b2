#include "sim/record/findings/kills.h"

#include "sim/record/recorders.h"

void kills_note(Kills *kills, const Event *event, EventKind cause)
{
    if (event->kind == cause) {
        kills->count++;
        periods_add_event(&kills->periods, event);
    } else if (event->kind == EVENT_POD_RESTARTED && event->cause == cause) {
        periods_add(&kills->periods, fmax(time_to_s(event->at_ms - event->waited_ms), kills->periods.first_s),
                    time_to_s(event->at_ms));
        kills->backoff_ms += event->waited_ms;
        kills->longest_backoff_ms = MAX(kills->longest_backoff_ms, event->waited_ms);
    }
}

void report_kills(Report *report, const Kills *kills)
{
    if (kills->backoff_ms > 0) {
        report_more(report, "Pods waited in CrashLoopBackOff for %s in all, and up to %s at a time.",
                    format_ms(kills->backoff_ms).text, format_ms(kills->longest_backoff_ms).text);
    }
    const double *failed_by = report->run->failed_by;
    const double lost =
        failed_by[FAILURE_POD_DIED] + failed_by[FAILURE_NOT_LISTENING] + failed_by[FAILURE_NO_READY_POD];
    report_measured(report, &kills->periods, (double)kills->count, lost);
    if (lost >= SOME_REQUESTS) {
        report_more(report, "In the whole run, about %s met a dead pod or none.",
                    format_some_requests(lost).text);
    }
}
