/* Expected values are those of a plain array that gets the same changes. */
#include "models/cluster/slot_counts.h"

#include <criterion/criterion.h>

#include "models/base/random.h"

enum {
    SLOTS = 100,
    STRIDE = 37,
};

Test(slot_counts, agree_with_an_array)
{
    Random random = random_stream(1);
    SlotCounts counts = {0};
    int64_t expected[SLOTS] = {0};
    for (int round = 0; round < 20000; round++) {
        const size_t changed = random_below(&random, SLOTS);
        const int64_t change =
            random_below(&random, 2) ? -expected[changed] : (int64_t)random_below(&random, 5) - 2;
        expected[changed] += change;
        slot_counts_add(&counts, changed * STRIDE, change);
        size_t used = 0, wrong = 0;
        for (size_t i = 0; i < SLOTS; i++) {
            used += expected[i] != 0;
            wrong += slot_counts_get(&counts, i * STRIDE) != expected[i];
        }
        if (wrong > 0 || used != counts.used) {
            cr_assert_fail("round %d", round);
        }
    }
    slot_counts_clear(&counts);
    cr_expect_eq(slot_counts_get(&counts, 0), 0);
}
