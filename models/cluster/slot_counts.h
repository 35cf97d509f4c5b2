/* A count for each of a few slots among many: a hash table with linear probing, whose lookup is inlined, as
 * the filter makes one for each rule and node. A zeroed struct has every count at 0. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t slot;
    int64_t count; /* 0 in a vacant entry */
} SlotCount;

typedef struct {
    SlotCount *entries;
    size_t size; /* a power of two, and at least twice `used` */
    size_t used; /* the slots whose count is not 0 */
} SlotCounts;

void slot_counts_clear(SlotCounts *counts);
void slot_counts_add(SlotCounts *counts, size_t slot, int64_t change);

static inline size_t slot_counts_home(const SlotCounts *counts, size_t slot)
{
    return (size_t)(slot * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (counts->size - 1);
}

/* The slot's entry, or the vacant one that it would get. `size` must not be 0. */
static inline size_t slot_counts_place(const SlotCounts *counts, size_t slot)
{
    size_t place = slot_counts_home(counts, slot);
    while (counts->entries[place].count != 0 && counts->entries[place].slot != slot) {
        place = (place + 1) & (counts->size - 1);
    }
    return place;
}

static inline int64_t slot_counts_get(const SlotCounts *counts, size_t slot)
{
    return counts->used > 0 ? counts->entries[slot_counts_place(counts, slot)].count : 0;
}
