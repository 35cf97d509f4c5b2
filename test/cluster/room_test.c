/* The index is checked against a plain scan of the same rooms. */
#include "models/cluster/room.h"

#include <criterion/criterion.h>

#include "models/base/random.h"

static Room random_room(Random *random, int64_t pods)
{
    return (Room){{{random_below(random, 9), random_below(random, 9), random_below(random, 2)}},
                  pods,
                  1 + random_below(random, 3)};
}

Test(room, the_scarcest_amount_decides_how_many_fit)
{
    const Room room = {{{4000, 1000, 1}}, 10, 1};
    cr_expect_eq(room_count(&room, &(Room){{{1300, 1, 0}}, 1, 1}), 3);
    cr_expect_eq(room_count(&room, &(Room){{{1, 500, 0}}, 1, 1}), 2);
    cr_expect_eq(room_count(&room, &(Room){{{1, 1, 1}}, 1, 1}), 1);
    cr_expect_eq(room_count(&room, &(Room){{{0, 0, 0}}, 1, 1}), 10);
    cr_expect_eq(room_count(&room, &(Room){{{INT64_MAX, 0, 0}}, 1, 1}), 0);
    cr_expect_eq(room_count(&room, &(Room){{{1, 1, 0}}, 1, 2}), 0, "another pool");
}

Test(room, the_index_finds_what_a_scan_finds)
{
    enum {
        SLOTS = 70
    };
    Random random = random_stream(1);
    Room rooms[SLOTS] = {0};
    g_auto(RoomIndex) index = {0};
    int found = 0;
    for (uint32_t round = 0; round < 5000; round++) {
        const size_t slot = random_below(&random, MIN(SLOTS, round / 8 + 1));
        rooms[slot] = random_room(&random, random_below(&random, 3));
        room_index_set(&index, slot, rooms[slot]);

        const Room need = random_room(&random, 1);
        const size_t from = random_below(&random, SLOTS);
        size_t wanted = from;
        while (wanted < SLOTS && room_count(&rooms[wanted], &need) == 0) {
            wanted++;
        }
        found += wanted < SLOTS;
        cr_assert_eq(room_index_find(&index, from, &need), wanted < SLOTS ? wanted : NO_SLOT);
    }
    cr_expect(found > 500 && found < 4500, "both outcomes are covered");
}

Test(room, packing_fills_the_lowest_slots_first)
{
    const Room need = {{{1000, 0, 0}}, 1, 1};
    g_auto(RoomIndex) index = {0};
    room_index_set(&index, 0, (Room){{{2500, 0, 0}}, 9, 1});
    room_index_set(&index, 5, (Room){{{4000, 0, 0}}, 3, 1});
    cr_expect_eq(room_index_pack(&index, &need, 3), 3);
    cr_expect_eq(room_index_get(&index, 0).resources.of[RESOURCE_CPU], 500);
    cr_expect_eq(room_index_get(&index, 5).pods, 2);
    cr_expect_eq(room_index_pack(&index, &need, 100), 2);
}
