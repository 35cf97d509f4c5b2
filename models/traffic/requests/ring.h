/* Requests in the order in which they were added, each under a sequence number that stays valid until the
 * front has passed it. A zeroed struct is an empty ring. */
#pragma once

#include <glib.h>

#include "models/traffic/requests/request.h"

typedef struct {
    Request *slots;
    uint64_t size;       /* a power of two */
    uint64_t first, end; /* sequence numbers, which may wrap around */
} Ring;

void ring_clear(Ring *ring);
Ring ring_copy(const Ring *ring);
void ring_grow(Ring *ring);
void ring_shrink_to_fit(Ring *ring);

static inline uint64_t ring_length(const Ring *ring)
{
    return ring->end - ring->first;
}

static inline Request *ring_at(const Ring *ring, uint64_t number)
{
    return &ring->slots[number & (ring->size - 1)];
}

/* The new slot at the back, for the caller to fill. */
static inline Request *ring_append(Ring *ring)
{
    if (G_UNLIKELY(ring_length(ring) == ring->size)) {
        ring_grow(ring);
    }
    return ring_at(ring, ring->end++);
}
