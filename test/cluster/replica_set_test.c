/* Expected values: ActivePodsWithRanks in pkg/controller/controller_utils.go, and client-go's rate limiter.
 */
#include <criterion/criterion.h>

#include "models/cluster/replica_set.h"

static const DeletionRank SETTLED = {.scheduled = true,
                                     .running = true,
                                     .ready = true,
                                     .neighbours = 1,
                                     .ready_for_ms = 100000,
                                     .age_ms = 110000,
                                     .uid = 5};

static void expect_order(DeletionRank first, DeletionRank second, const char *why)
{
    cr_expect_lt(replica_set_compare_for_deletion(&first, &second), 0, "%s", why);
    cr_expect_gt(replica_set_compare_for_deletion(&second, &first), 0, "%s", why);
}

Test(replica_set, the_first_difference_decides_who_goes)
{
    DeletionRank unready = SETTLED;
    unready.ready = false;
    DeletionRank pending = unready;
    pending.running = false;
    DeletionRank unscheduled = pending;
    unscheduled.scheduled = false;
    DeletionRank contended = SETTLED;
    contended.neighbours = 3;
    DeletionRank young = SETTLED;
    young.ready_for_ms = 60000;
    young.uid = 9;
    DeletionRank restarted = SETTLED;
    restarted.restarts = 1;
    restarted.uid = 9;

    expect_order(unscheduled, pending, "no node");
    expect_order(pending, unready, "Pending");
    expect_order(unready, contended, "not Ready");
    expect_order(contended, young, "shares its node");
    expect_order(young, restarted, "Ready for less than 68.7 s");
    expect_order(restarted, SETTLED, "restarted");
}

Test(replica_set, ages_in_one_bucket_fall_to_the_uid)
{
    DeletionRank older = SETTLED;
    older.ready_for_ms = 130000; /* the bucket runs from 68.7 to 137 s */
    older.uid = 1;
    expect_order(older, SETTLED, "lower UID");
}

Test(replica_set, retries_double_from_5_ms_to_1000_s)
{
    cr_expect_eq(replica_set_retry_ms(1), 5);
    cr_expect_eq(replica_set_retry_ms(11), 5120);
    cr_expect_eq(replica_set_retry_ms(19), 1000 * SECOND_MS);
    cr_expect_eq(replica_set_retry_ms(INT32_MAX), 1000 * SECOND_MS);
}
