#include "models/cluster/slot_counts.h"

#include <glib.h>

enum {
    FIRST_SIZE = 8
};

void slot_counts_clear(SlotCounts *counts)
{
    g_free(counts->entries);
    *counts = (SlotCounts){0};
}

static void grow(SlotCounts *counts)
{
    const size_t size = MAX(2 * counts->size, FIRST_SIZE);
    const SlotCounts grown = {g_new0(SlotCount, size), size, counts->used};
    for (size_t i = 0; i < counts->size; i++) {
        if (counts->entries[i].count != 0) {
            grown.entries[slot_counts_place(&grown, counts->entries[i].slot)] = counts->entries[i];
        }
    }
    g_free(counts->entries);
    *counts = grown;
}

/* Moves back the entries that a search would no longer reach past the vacant one. */
static void close_gap(SlotCounts *counts, size_t gap)
{
    const size_t mask = counts->size - 1;
    for (size_t place = (gap + 1) & mask; counts->entries[place].count != 0; place = (place + 1) & mask) {
        const size_t home = slot_counts_home(counts, counts->entries[place].slot);
        if (((place - home) & mask) >= ((place - gap) & mask)) {
            counts->entries[gap] = counts->entries[place];
            counts->entries[place].count = 0;
            gap = place;
        }
    }
}

void slot_counts_add(SlotCounts *counts, size_t slot, int64_t change)
{
    if (2 * (counts->used + 1) > counts->size) {
        grow(counts);
    }
    const size_t place = slot_counts_place(counts, slot);
    SlotCount *entry = &counts->entries[place];
    counts->used += entry->count == 0;
    *entry = (SlotCount){slot, entry->count + change};
    if (entry->count == 0) {
        counts->used--;
        close_gap(counts, place);
    }
}
