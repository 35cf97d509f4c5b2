#include "models/cluster/replica_set.h"

#include <glib.h>

#include "models/base/compare.h"

#define FIRST_RETRY_MS INT64_C(5)
#define LONGEST_RETRY_MS (1000 * SECOND_MS)
#define DOUBLINGS_PAST_LONGEST 20

/* Of its nanoseconds, to the base 2 and rounded down. */
static int age_bucket(TimeMs age_ms)
{
    return age_ms > 0 ? (int)g_bit_storage((gulong)MIN(age_ms, INT64_MAX / 1000000) * 1000000) : 0;
}

/* The younger goes first, but ages within a factor of two count as equal and the UID decides. */
static int compare_ages(TimeMs a_ms, TimeMs b_ms, const DeletionRank *a, const DeletionRank *b)
{
    const int a_bucket = age_bucket(a_ms), b_bucket = age_bucket(b_ms);
    return a_bucket != b_bucket ? COMPARE(a_bucket, b_bucket) : COMPARE(a->uid, b->uid);
}

int replica_set_compare_for_deletion(const DeletionRank *a, const DeletionRank *b)
{
    if (a->scheduled != b->scheduled) {
        return COMPARE(a->scheduled, b->scheduled);
    }
    if (a->running != b->running) {
        return COMPARE(a->running, b->running);
    }
    if (a->ready != b->ready) {
        return COMPARE(a->ready, b->ready);
    }
    if (a->neighbours != b->neighbours) {
        return COMPARE(b->neighbours, a->neighbours);
    }
    if (a->ready && a->ready_for_ms != b->ready_for_ms) {
        return compare_ages(a->ready_for_ms, b->ready_for_ms, a, b);
    }
    if (a->restarts != b->restarts) {
        return COMPARE(b->restarts, a->restarts);
    }
    return compare_ages(a->age_ms, b->age_ms, a, b);
}

TimeMs replica_set_retry_ms(int32_t failures)
{
    g_assert(failures > 0);
    return MIN(FIRST_RETRY_MS << MIN(failures - 1, DOUBLINGS_PAST_LONGEST), LONGEST_RETRY_MS);
}
