/* Which of the admitted requests are on which try is not followed through the queues: those that leave are
 * taken to be a fair sample of all. */
#include "models/traffic/flow/ledger.h"

/* So few that they are rounding errors. */
#define NOBODY 1e-12

void ledger_free(Ledger *ledger)
{
    g_clear_pointer(&ledger->latencies, latencies_free);
    g_clear_pointer(&ledger->tries, g_free);
}

void ledger_configure(Ledger *ledger, const Service *service, double inflight)
{
    latencies_configure(ledger->latencies, service);
    ledger->io_s = service->wait_per_request.mean_s;
    ledger->timeout_s = service->timeout_s;
    ledger->hold_s = service->hold_s;
    if (!ledger->tries || ledger->retries != service->retries) {
        g_free(ledger->tries);
        ledger->retries = service->retries;
        ledger->tries = g_new0(Tries, (size_t)service->retries + 1);
        ledger->tries[0].admitted = ledger->admitted = inflight;
        ledger->tries[service->retries].due = ledger->due;
    }
}

double ledger_count_tries(const Ledger *ledger, double fresh, double due_share, double refused_share)
{
    double total = 0;
    double count = fresh;
    for (int32_t i = 0; i <= ledger->retries; i++) {
        count += due_share * ledger->tries[i].due;
        total += count;
        count *= refused_share;
    }
    return total;
}

double ledger_try(Ledger *ledger, double fresh, double due_share, double refused_share, double in_fact)
{
    double total = 0;
    double repeated = 0;
    double count = fresh;
    double lost_s = 0;
    ledger->due = 0;
    for (int32_t i = 0; i <= ledger->retries; i++) {
        Tries *tries = &ledger->tries[i];
        repeated += i > 0 ? count : 0;
        count += due_share * tries->due;
        lost_s += due_share * tries->due_lost_s;
        tries->due *= 1 - due_share;
        tries->due_lost_s *= 1 - due_share;
        ledger->due += tries->due;
        tries->admitted += count * (1 - in_fact);
        tries->admitted_lost_s += lost_s * (1 - in_fact);
        total += count;
        count *= refused_share;
        lost_s *= refused_share;
    }
    ledger->admitted += total * (1 - in_fact);
    return total * in_fact > 0 ? MAX(0, 1 - repeated / (total * in_fact)) : 1;
}

static inline double without_inherited(Ledger *ledger, double count)
{
    const double inherited = MIN(count, ledger->inherited);
    ledger->inherited -= inherited;
    return count - inherited;
}

void ledger_give_up(Ledger *ledger, FailureKind kind, double count)
{
    ledger->totals.failed += count;
    ledger->totals.failed_by[kind] += count;
}

/* Takes `part` of the admitted. */
static void release(Ledger *ledger, double part)
{
    ledger->admitted = 0;
    for (int32_t i = 0; i <= ledger->retries; i++) {
        Tries *tries = &ledger->tries[i];
        tries->admitted *= MAX(0, 1 - part);
        tries->admitted_lost_s *= MAX(0, 1 - part);
        ledger->admitted += tries->admitted;
    }
}

void ledger_fail(Ledger *ledger, FailureKind kind, double count)
{
    if (count <= 0) {
        return;
    }
    count = without_inherited(ledger, count);
    if (ledger->retries > 0 && ledger->admitted > NOBODY) {
        const double part = count / ledger->admitted;
        const double lost_s = kind == FAILURE_TIMED_OUT       ? ledger->timeout_s
                              : kind == FAILURE_HELD_TOO_LONG ? ledger->hold_s
                                                              : 0;
        for (int32_t i = 0; i < ledger->retries; i++) {
            Tries *tries = &ledger->tries[i];
            const double again = tries->admitted * part;
            tries[1].due += again;
            tries[1].due_lost_s += tries->admitted_lost_s * part + (isfinite(lost_s) ? again * lost_s : 0);
            ledger->due += again;
            count -= again;
        }
        release(ledger, part);
    }
    ledger_give_up(ledger, kind, MAX(0, count));
}

static inline void record(Ledger *ledger, double count, const Wait *wait, double burn_s)
{
    ledger->totals.served += count;
    ledger->totals.latency_sum_s += count * (wait_mean_s(wait) + burn_s + ledger->io_s);
    latencies_add(ledger->latencies, count, wait, burn_s);
}

void ledger_serve(Ledger *ledger, double count, const Wait *wait, double burn_s)
{
    count = without_inherited(ledger, count);
    if (ledger->retries > 0 && ledger->admitted > NOBODY) {
        const double part = count / ledger->admitted;
        for (int32_t i = 1; i <= ledger->retries; i++) {
            const Tries *tries = &ledger->tries[i];
            if (tries->admitted > NOBODY && tries->admitted_lost_s > 0) {
                Wait longer = *wait;
                longer.fixed_s += tries->admitted_lost_s / tries->admitted;
                record(ledger, tries->admitted * part, &longer, burn_s);
                count -= tries->admitted * part;
            }
        }
        release(ledger, part);
    }
    record(ledger, MAX(0, count), wait, burn_s);
}
