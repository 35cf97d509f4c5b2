/* Things in the order in which they fall due: a binary heap. A zeroed struct is an empty agenda. */
#pragma once

#include "models/traffic/requests/request.h"
#include "models/traffic/traffic.h"

typedef struct {
    double due;
    union {
        Request request;
        TrafficPod pod;
    };
} Appointment;

typedef struct {
    Appointment *items;
    int32_t count, size;
} Agenda;

static inline void agenda_free(Agenda *agenda)
{
    g_free(agenda->items);
    *agenda = (Agenda){0};
}

static inline double agenda_next(const Agenda *agenda)
{
    return agenda->count > 0 ? agenda->items[0].due : INFINITY;
}

/* Returns the new appointment, for the caller to say what it is about. */
static inline Appointment *agenda_add(Agenda *agenda, double due)
{
    if (agenda->count == agenda->size) {
        g_assert(agenda->size <= INT32_MAX / 4);
        agenda->size = MAX(2 * agenda->size, 1);
        agenda->items = g_renew(Appointment, agenda->items, (size_t)agenda->size);
    }
    int32_t hole = agenda->count++;
    for (; hole > 0 && agenda->items[(hole - 1) / 2].due > due; hole = (hole - 1) / 2) {
        agenda->items[hole] = agenda->items[(hole - 1) / 2];
    }
    agenda->items[hole].due = due;
    return &agenda->items[hole];
}

static inline void agenda_drop_first(Agenda *agenda)
{
    Appointment *items = agenda->items;
    const int32_t last = --agenda->count;
    if (last == 0) {
        return;
    }
    int32_t hole = 0;
    for (int32_t child = 1; child < last; child = 2 * hole + 1) {
        child += items[child + 1].due < items[child].due;
        if (items[child].due >= items[last].due) {
            break;
        }
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = items[last];
}
