/* The index is checked against a plain scan of the same nodes. */
#include "models/cluster/free_resources.h"

#include <criterion/criterion.h>

#include "models/base/random.h"

static FreeResources random_free(Random *random, int64_t pods)
{
    return (FreeResources){{{random_below(random, 9), random_below(random, 9), random_below(random, 2)}},
                           pods,
                           1 + random_below(random, 3)};
}

Test(available, the_scarcest_amount_decides_how_many_fit)
{
    const FreeResources available = {{{4000, 1000, 1}}, 10, 1};
    cr_expect_eq(free_resources_count(&available, &(FreeResources){{{1300, 1, 0}}, 1, 1}), 3);
    cr_expect_eq(free_resources_count(&available, &(FreeResources){{{1, 500, 0}}, 1, 1}), 2);
    cr_expect_eq(free_resources_count(&available, &(FreeResources){{{1, 1, 1}}, 1, 1}), 1);
    cr_expect_eq(free_resources_count(&available, &(FreeResources){{{0, 0, 0}}, 1, 1}), 10);
    cr_expect_eq(free_resources_count(&available, &(FreeResources){{{INT64_MAX, 0, 0}}, 1, 1}), 0);
    cr_expect_eq(free_resources_count(&available, &(FreeResources){{{1, 1, 0}}, 1, 2}), 0, "another site");
}

Test(available, the_index_finds_what_a_scan_finds)
{
    enum {
        SLOTS = 70
    };
    Random random = random_stream(1);
    FreeResources free_by_node[SLOTS] = {0};
    g_auto(FreeIndex) index = {0};
    int found = 0;
    for (uint32_t round = 0; round < 5000; round++) {
        const size_t slot = random_below(&random, MIN(SLOTS, round / 8 + 1));
        free_by_node[slot] = random_free(&random, random_below(&random, 3));
        free_index_set(&index, slot, free_by_node[slot]);

        const FreeResources need = random_free(&random, 1);
        const size_t from = random_below(&random, SLOTS);
        size_t wanted = from;
        while (wanted < SLOTS && free_resources_count(&free_by_node[wanted], &need) == 0) {
            wanted++;
        }
        found += wanted < SLOTS;
        cr_assert_eq(free_index_find(&index, from, &need), wanted < SLOTS ? wanted : NO_SLOT);
    }
    cr_expect(found > 500 && found < 4500, "both outcomes are covered");
}
