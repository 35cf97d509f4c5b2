#include "models/traffic/requests/ring.h"

enum {
    FIRST_SIZE = 4
};

void ring_clear(Ring *ring)
{
    g_free(ring->slots);
    *ring = (Ring){0};
}

Ring ring_copy(const Ring *ring)
{
    Ring copy = {.first = ring->first, .end = ring->end};
    if (ring_length(ring) > 0) {
        copy.size = ring->size;
        copy.slots = g_memdup2(ring->slots, ring->size * sizeof(Request));
    }
    return copy;
}

void ring_grow(Ring *ring)
{
    Ring grown = *ring;
    grown.size = MAX(2 * ring->size, FIRST_SIZE);
    grown.slots = g_new(Request, grown.size);
    for (uint64_t number = ring->first; number != ring->end; number++) {
        *ring_at(&grown, number) = *ring_at(ring, number);
    }
    g_free(ring->slots);
    *ring = grown;
}
