/* Requests that wait, first come first served. A zeroed struct is an empty line.
 *
 * A long line keeps neighbours as one entry if they came within a 4096th of its oldest wait, so an endless
 * backlog grows only with the logarithm of its length. They lose their own work, which is drawn again. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "models/traffic/requests/request.h"
#include "models/traffic/requests/source.h"

typedef struct {
    Request *ring;
    size_t size; /* a power of two */
    size_t first, entries;
    int64_t count;
    int64_t abandoned; /* ahead of all those: work whose callers have gone */
} Fifo;

void fifo_free(Fifo *line);

/* `entered_s` must not fall from one request to the next. */
void fifo_push(Fifo *line, const Request *request);

/* It takes over the `entered_s` of the request that was first. */
void fifo_push_front(Fifo *line, Request request);

static inline int64_t fifo_length(const Fifo *line)
{
    return line->count + line->abandoned;
}

/* When the first caller will have waited for `patience_s`. */
static inline double fifo_deadline_s(const Fifo *line, double patience_s)
{
    return line->count > 0 ? line->ring[line->first].entered_s + patience_s : INFINITY;
}

/* The first request whose caller still waits. */
static inline Request fifo_pop(Fifo *line, WorkSource *spare)
{
    Request *first = &line->ring[line->first];
    Request request = *first;
    line->count--;
    if (first->followers > 0) {
        first->followers--;
        first->work = work_draw(spare);
        request.followers = 0;
    } else {
        line->first = (line->first + 1) & (line->size - 1);
        line->entries--;
    }
    return request;
}

/* The next piece of work, abandoned or not. */
static inline Request fifo_next(Fifo *line, WorkSource *spare)
{
    if (line->abandoned > 0) {
        line->abandoned--;
        return (Request){.work = work_draw(spare), .caller = CALLER_GONE};
    }
    return fifo_pop(line, spare);
}
