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

static void resize(Ring *ring, uint64_t size)
{
    Ring resized = *ring;
    resized.size = size;
    resized.slots = g_new(Request, size);
    for (uint64_t number = ring->first; number != ring->end; number++) {
        *ring_at(&resized, number) = *ring_at(ring, number);
    }
    g_free(ring->slots);
    *ring = resized;
}

void ring_grow(Ring *ring)
{
    resize(ring, MAX(2 * ring->size, FIRST_SIZE));
}

void ring_shrink_to_fit(Ring *ring)
{
    uint64_t size = FIRST_SIZE;
    while (size < ring_length(ring)) {
        size *= 2;
    }
    if (size < ring->size) {
        resize(ring, size);
    }
}
