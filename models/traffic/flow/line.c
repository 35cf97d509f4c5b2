#include "models/traffic/flow/line.h"

#include <glib.h>
#include <string.h>

enum {
    MOST_COHORTS = 512,
    SPANS_KEPT = 128, /* joining leaves at most twice as many cohorts */
};

void line_free(Line *line)
{
    g_free(line->cohorts);
    *line = (Line){0};
}

/* Keeps the mean wait. */
static void join(Cohort *into, const Cohort *next)
{
    const double count = into->count + next->count;
    const double waiters = into->count * into->wait.share;
    const double more_waiters = next->count * next->wait.share;
    const double part = more_waiters > 0 ? more_waiters / (waiters + more_waiters) : 0;
    into->wait.fixed_s += (next->wait.fixed_s - into->wait.fixed_s) * next->count / count;
    into->wait.share = (waiters + more_waiters) / count;
    into->wait.mean_s += (next->wait.mean_s - into->wait.mean_s) * part;
    into->wait.variance_s2 += (next->wait.variance_s2 - into->wait.variance_s2) * part;
    into->wait.limit_s = MAX(into->wait.limit_s, next->wait.limit_s);
    into->to_s = MAX(into->to_s, next->to_s);
    into->count = count;
}

static void coarsen(Line *line)
{
    Cohort *cohorts = line->cohorts;
    double variation_s = 0; /* the time that the line spans, or more where appended lines overlap */
    for (size_t i = 0; i < line->end; i++) {
        variation_s += ABS(cohorts[i].to_s - (i ? cohorts[i - 1].to_s : cohorts[0].from_s));
    }
    size_t last = 0;
    for (size_t i = 1; i < line->end; i++) {
        if (ABS(cohorts[i].to_s - cohorts[last].from_s) <= variation_s / SPANS_KEPT) {
            join(&cohorts[last], &cohorts[i]);
        } else {
            cohorts[++last] = cohorts[i];
        }
    }
    line->end = last + 1;
}

void line_make_room(Line *line)
{
    if (line->first > 0) {
        line->end -= line->first;
        memmove(line->cohorts, line->cohorts + line->first, line->end * sizeof(Cohort));
        line->first = 0;
    }
    if (line->end >= MOST_COHORTS) {
        coarsen(line);
    }
    if (2 * line->end >= line->allocated) {
        line->allocated = MAX(4, 2 * line->allocated);
        line->cohorts = g_renew(Cohort, line->cohorts, line->allocated);
    }
}

Cohort line_pop(Line *line, double count)
{
    g_assert(line->first < line->end);
    Cohort *head = &line->cohorts[line->first];
    Cohort taken = *head;
    if (count < head->count) {
        taken.count = count;
        taken.to_s = head->from_s + (head->to_s - head->from_s) * count / head->count;
        head->from_s = taken.to_s;
        head->count -= count;
    } else if (++line->first == line->end) {
        line_empty(line);
        return taken;
    }
    /* Rounding must not make a line that has a cohort look empty. */
    line->count = MAX(line->count - taken.count, line->cohorts[line->first].count);
    return taken;
}

double line_expire(Line *line, double time_s)
{
    double expired = 0;
    while (line->count > 0) {
        const Cohort *head = &line->cohorts[line->first];
        if (head->to_s > time_s) {
            if (head->from_s < time_s) {
                expired +=
                    line_pop(line, head->count * (time_s - head->from_s) / (head->to_s - head->from_s)).count;
            }
            break;
        }
        expired += line_pop(line, head->count).count;
    }
    return expired;
}

void line_append(Line *line, const Line *from, double share)
{
    for (size_t i = from->first; i < from->end; i++) {
        Cohort cohort = from->cohorts[i];
        cohort.count *= share;
        line_push(line, &cohort);
    }
}

void line_resize(Line *line, double count)
{
    if (count <= 0) {
        line_empty(line);
    } else if (line->count > 0) {
        size_t end = line->first;
        for (size_t i = line->first; i < line->end; i++) {
            Cohort cohort = line->cohorts[i];
            cohort.count = cohort.count / line->count * count;
            if (cohort.count > 0) {
                line->cohorts[end++] = cohort;
            }
        }
        line->end = end;
        line->count = end > line->first ? count : 0;
    }
}
