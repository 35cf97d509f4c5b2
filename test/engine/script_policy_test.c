/* Expected values are what the functions return, at the syncs of 10, 25, 40 ... s. */
#include <criterion/criterion.h>

#include "test/support/timeline.h"

Test(script_policy, takes_the_place_of_the_hpa_and_is_rounded_up)
{
    g_autoptr(Played) played = play(
        (SmallRun){.hpa = HPA_ON_CPU(1, 3, 50),
                   .app = "load = 100, autoscaler = function(state) return state.t < 60 and 1 or 6.5 end"});
    cr_expect_eq(FIRST_REACHING(played, replicas, 2, 0), 70);
    cr_expect_eq(played_at(played, 70)->replicas, 7);
    cr_expect_eq(played_at(played, 500)->replicas, 7);
}
