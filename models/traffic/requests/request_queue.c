#include "models/traffic/requests/request_queue.h"

bool request_queue_merge(RequestQueue *queue, const Request *request, QueueResolution resolution)
{
    const Ring *entries = &queue->entries;
    Request *last = ring_at(entries, entries->end - 1);
    const double oldest_wait_s = request->sent_s - ring_at(entries, entries->first)->sent_s;
    const double near_s = MIN(oldest_wait_s / (double)resolution.entries, resolution.most_apart_s);
    const bool alike = !last->is_call && !request->is_call && last->failures == request->failures &&
                       last->caller == request->caller && last->count <= UINT32_MAX - request->count &&
                       request->sent_s - last->sent_s <= near_s &&
                       fabs(request->arrived_s - last->arrived_s) <= near_s;
    last->count += alike ? request->count : 0;
    return alike;
}

void request_queue_push_front(RequestQueue *queue, Request request)
{
    Ring *entries = &queue->entries;
    if (ring_length(entries) == entries->size) {
        ring_grow(entries);
    }
    request.sent_s = fmin(request.sent_s, request_queue_deadline_s(queue, 0));
    *ring_at(entries, --entries->first) = request;
    queue->length += request.count;
}
