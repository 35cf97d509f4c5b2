/* A time for each of a fixed number of places, and which is first: a tournament tree. Changing a time takes
 * the same few steps whatever it is, so no branch is mispredicted. A zeroed struct needs tournament_reset. */
#pragma once

#include "models/traffic/requests/heap.h"

typedef struct {
    uint32_t leaves;
    HeapEntry *entries; /* the root is at 1 */
} Tournament;

static inline void tournament_clear(Tournament *tournament)
{
    g_free(tournament->entries);
    *tournament = (Tournament){0};
}

/* So many places, none of which is ever due. */
static inline void tournament_reset(Tournament *tournament, uint32_t count)
{
    const uint32_t leaves = count > 1 ? 1U << g_bit_storage(count - 1) : 1;
    if (leaves != tournament->leaves) {
        *tournament = (Tournament){leaves, g_renew(HeapEntry, tournament->entries, 2 * (size_t)leaves)};
    }
    for (uint32_t i = 0; i < 2 * leaves; i++) {
        tournament->entries[i] = (HeapEntry){INFINITY, 0};
    }
}

static inline HeapEntry tournament_first(const Tournament *tournament)
{
    return tournament->entries[1];
}

static inline void tournament_set(Tournament *tournament, uint32_t place, double due)
{
    HeapEntry *entries = tournament->entries;
    size_t at = (size_t)tournament->leaves + place;
    if (entries[at].due == due) {
        return;
    }
    HeapEntry first = {due, place};
    entries[at] = first;
    for (; at > 1; at /= 2) {
        const HeapEntry other = entries[at ^ 1];
        first.id ^= (first.id ^ other.id) & -(uint64_t)(other.due < first.due);
        first.due = MIN(other.due, first.due);
        entries[at / 2] = first;
    }
}
