#include "models/traffic/requests/fifo.h"

enum {
    LONG_LINE = 4096
};

void fifo_free(Fifo *line)
{
    g_free(line->ring);
    *line = (Fifo){0};
}

static Request *entry_at(const Fifo *line, size_t index)
{
    return &line->ring[(line->first + index) & (line->size - 1)];
}

static void grow(Fifo *line)
{
    const size_t size = MAX(2 * line->size, 8);
    Request *ring = g_new0(Request, size);
    for (size_t i = 0; i < line->entries; i++) {
        ring[i] = *entry_at(line, i);
    }
    g_free(line->ring);
    line->ring = ring;
    line->size = size;
    line->first = 0;
}

static bool can_follow(const Fifo *line, const Request *last, const Request *request)
{
    const double near_s = (request->entered_s - entry_at(line, 0)->entered_s) / LONG_LINE;
    return last->failures == request->failures && last->caller == request->caller &&
           last->followers < UINT32_MAX && request->entered_s - last->entered_s <= near_s &&
           fabs(request->arrived_s - last->arrived_s) <= near_s;
}

void fifo_push(Fifo *line, const Request *request)
{
    line->count++;
    if (line->entries >= LONG_LINE && can_follow(line, entry_at(line, line->entries - 1), request)) {
        entry_at(line, line->entries - 1)->followers++;
        return;
    }
    if (line->entries == line->size) {
        grow(line);
    }
    *entry_at(line, line->entries++) = *request;
}

void fifo_push_front(Fifo *line, Request request)
{
    if (line->entries == line->size) {
        grow(line);
    }
    request.entered_s = MIN(request.entered_s, fifo_deadline_s(line, 0));
    line->first = (line->first - 1) & (line->size - 1);
    line->ring[line->first] = request;
    line->entries++;
    line->count++;
}
