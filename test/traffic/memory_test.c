/* Expected values: the definitions of a half-life and of the working set. */
#include <criterion/criterion.h>

#include "models/traffic/memory.h"

Test(memory, it_is_taken_at_once_and_given_back_with_a_half_life)
{
    const MemoryUse slow = {.release_half_life_ms = 30000};
    cr_expect_eq(memory_held_requests(&slow, 10, 50, SECOND_MS), 50);
    cr_expect_float_eq(memory_held_requests(&slow, 50, 10, MINUTE_MS), 10 + 40.0 / 4, 1e-9);
    cr_expect_eq(memory_held_requests(&(MemoryUse){.release_half_life_ms = TIME_NEVER}, 50, 10, DAY_MS), 50);
    cr_expect_eq(memory_held_requests(&(MemoryUse){0}, 50, 10, SECOND_MS), 10);
}

Test(memory, the_working_set_is_base_plus_requests_plus_leak)
{
    const MemoryUse use = {.base_bytes = 100, .per_request_bytes = 4, .leak_bytes_per_hour = 600};
    cr_expect_float_eq(memory_working_set_bytes(&use, 5, 10 * MINUTE_MS), 220, 1e-9);
}
