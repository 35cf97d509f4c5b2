/* Requests that wait, first come first served. A zeroed struct is an empty queue.
 *
 * A long queue keeps neighbours as one entry if they came within a small share of its oldest wait, so an
 * endless backlog grows only with the logarithm of its length. */
#pragma once

#include "models/traffic/requests/ring.h"
#include "models/traffic/requests/source.h"

typedef struct {
    uint64_t entries;    /* that a queue has before it merges neighbours, and the inverse of that share */
    double most_apart_s; /* neighbours that are further apart are never merged */
} QueueResolution;

#define QUEUE_FINE ((QueueResolution){4096, INFINITY})
#define QUEUE_COARSE ((QueueResolution){64, INFINITY}) /* for work whose latency nobody sees */

typedef struct {
    Ring entries;
    int64_t length; /* in requests */
} RequestQueue;

static inline void request_queue_clear(RequestQueue *queue)
{
    ring_clear(&queue->entries);
    queue->length = 0;
}

static inline RequestQueue request_queue_copy(const RequestQueue *queue)
{
    return (RequestQueue){ring_copy(&queue->entries), queue->length};
}

/* False if it differs too much from the last entry. */
bool request_queue_merge(RequestQueue *queue, const Request *request, QueueResolution resolution);

/* `sent_s` should not fall from one request to the next. */
static inline void request_queue_push(RequestQueue *queue, const Request *request, QueueResolution resolution)
{
    queue->length += request->count;
    if (ring_length(&queue->entries) < resolution.entries ||
        !request_queue_merge(queue, request, resolution)) {
        *ring_append(&queue->entries) = *request;
    }
}

/* Its `sent_s` becomes no later than that of the request that was first. */
void request_queue_push_front(RequestQueue *queue, Request request);

/* When the first caller will have waited for `patience_s`. */
static inline double request_queue_deadline_s(const RequestQueue *queue, double patience_s)
{
    return queue->length > 0 ? ring_at(&queue->entries, queue->entries.first)->sent_s + patience_s : INFINITY;
}

/* The first entry, or its first `most` requests. Those that stay behind draw their work from `spare`. */
static inline Request request_queue_pop(RequestQueue *queue, uint32_t most, WorkSource *spare)
{
    Request *first = ring_at(&queue->entries, queue->entries.first);
    Request request = *first;
    if (G_UNLIKELY(first->count > most)) {
        first->count -= most;
        first->work = work_draw(spare);
        request.count = most;
    } else {
        queue->entries.first++;
    }
    queue->length -= request.count;
    return request;
}
