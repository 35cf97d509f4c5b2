/* Identifiers in the order in which they fall due: a binary min-heap. A zeroed struct is an empty heap. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdint.h>

typedef struct {
    double due;
    uint64_t id;
} HeapEntry;

typedef struct {
    HeapEntry *entries;
    int32_t count, size;
} Heap;

static inline void heap_clear(Heap *heap)
{
    g_free(heap->entries);
    *heap = (Heap){0};
}

static inline Heap heap_copy(const Heap *heap)
{
    return (Heap){g_memdup2(heap->entries, (size_t)heap->count * sizeof(HeapEntry)), heap->count,
                  heap->count};
}

static inline double heap_first_due(const Heap *heap)
{
    return heap->count > 0 ? heap->entries[0].due : INFINITY;
}

static inline void heap_push(Heap *heap, double due, uint64_t id)
{
    if (G_UNLIKELY(heap->count == heap->size)) {
        g_assert(heap->size <= INT32_MAX / 4);
        heap->size = MAX(2 * heap->size, 2);
        heap->entries = g_renew(HeapEntry, heap->entries, (size_t)heap->size);
    }
    int32_t hole = heap->count++;
    for (; hole > 0 && heap->entries[(hole - 1) / 2].due > due; hole = (hole - 1) / 2) {
        heap->entries[hole] = heap->entries[(hole - 1) / 2];
    }
    heap->entries[hole] = (HeapEntry){due, id};
}

/* Removes the first entry, and returns its identifier. */
static inline uint64_t heap_pop(Heap *heap)
{
    HeapEntry *entries = heap->entries;
    const uint64_t id = entries[0].id;
    const int32_t last = --heap->count;
    int32_t hole = 0;
    for (int32_t child = 1; child < last; child = 2 * hole + 1) {
        child += entries[child + 1].due < entries[child].due;
        if (entries[child].due >= entries[last].due) {
            break;
        }
        entries[hole] = entries[child];
        hole = child;
    }
    entries[hole] = entries[last];
    return id;
}
