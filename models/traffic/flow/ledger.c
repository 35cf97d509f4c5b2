/* Which of the admitted requests are on which try is not followed through the queues: those that leave are
 * taken to be a fair sample of all. */
#include "models/traffic/flow/ledger.h"

void ledger_free(Ledger *ledger)
{
    g_clear_pointer(&ledger->latencies, latencies_free);
    g_clear_pointer(&ledger->tries, g_free);
}

void ledger_configure(Ledger *ledger, const Service *service, double inflight)
{
    if (!ledger->latencies) {
        ledger->latencies = latencies_new();
    }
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
        ledger->delayed = ledger->delayed_s = 0;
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
    ledger->due = 0;
    for (int32_t i = 0; i <= ledger->retries; i++) {
        Tries *tries = &ledger->tries[i];
        repeated += i > 0 ? count : 0;
        count += due_share * tries->due;
        tries->due *= 1 - due_share;
        ledger->due += tries->due;
        tries->admitted += count * (1 - in_fact);
        total += count;
        count *= refused_share;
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

static double delayed_share(const Ledger *ledger)
{
    return ledger->delayed > 1e-9 ? MIN(1, ledger->delayed / (ledger->admitted + ledger->due)) : 0;
}

static void forget_delayed(Ledger *ledger, double count)
{
    const double kept = ledger->delayed > count ? 1 - count / ledger->delayed : 0;
    ledger->delayed *= kept;
    ledger->delayed_s *= kept;
}

/* Takes `count` from the admitted. If they failed, returns how many of them are due again. */
static double release(Ledger *ledger, double count, bool failed)
{
    if (ledger->admitted <= 0) {
        return 0;
    }
    const double part = count / ledger->admitted;
    double again = 0;
    ledger->admitted = 0;
    for (int32_t i = 0; i <= ledger->retries; i++) {
        Tries *tries = &ledger->tries[i];
        const double leaving = tries->admitted * part;
        tries->admitted = MAX(0, tries->admitted - leaving);
        ledger->admitted += tries->admitted;
        if (failed && i < ledger->retries) {
            tries[1].due += leaving;
            again += leaving;
        }
    }
    ledger->due += again;
    return again;
}

void ledger_fail(Ledger *ledger, FailureKind kind, double count)
{
    if (count <= 0) {
        return;
    }
    count = without_inherited(ledger, count);
    if (ledger->retries > 0) {
        const double delayed = delayed_share(ledger);
        const double again = release(ledger, count, true);
        count = MAX(0, count - again);
        forget_delayed(ledger, count * delayed);
        if (kind == FAILURE_TIMED_OUT || kind == FAILURE_HELD_TOO_LONG) {
            ledger->delayed += again * (1 - delayed);
            ledger->delayed_s += again * (kind == FAILURE_TIMED_OUT ? ledger->timeout_s : ledger->hold_s);
        }
    }
    ledger_give_up(ledger, kind, count);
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
    if (ledger->retries > 0) {
        const double delayed = count * delayed_share(ledger);
        if (delayed > 0) {
            Wait longer = *wait;
            longer.fixed_s += ledger->delayed_s / ledger->delayed;
            record(ledger, delayed, &longer, burn_s);
        }
        forget_delayed(ledger, delayed);
        release(ledger, count, false);
        count -= delayed;
    }
    record(ledger, count, wait, burn_s);
}
