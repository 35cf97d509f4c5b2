#include "sim/engine/clock.h"

/* The queue is a binary heap, from index 1. */
typedef struct ClockEntry {
    TimeMs at_ms;
    uint64_t rank; /* the priority, above the order of setting */
    Timer *timer;
} ClockEntry;

enum {
    PRIORITY_SHIFT = 56,
    FIRST_CAPACITY = 64,
};

static bool comes_before(const ClockEntry *a, const ClockEntry *b)
{
    return a->at_ms != b->at_ms ? a->at_ms < b->at_ms : a->rank < b->rank;
}

static void put(Clock *clock, uint32_t place, ClockEntry entry)
{
    clock->queue[place] = entry;
    entry.timer->place = place;
}

/* Fills the hole at `place` with `entry`, moving it up or down to where it belongs. */
static void sift(Clock *clock, uint32_t place, ClockEntry entry)
{
    const ClockEntry *queue = clock->queue;
    for (; place > 1 && comes_before(&entry, &queue[place / 2]); place /= 2) {
        put(clock, place, queue[place / 2]);
    }
    for (uint32_t child = 2 * place; child <= clock->count; child = 2 * place) {
        if (child < clock->count && comes_before(&queue[child + 1], &queue[child])) {
            child++;
        }
        if (!comes_before(&queue[child], &entry)) {
            break;
        }
        put(clock, place, queue[child]);
        place = child;
    }
    put(clock, place, entry);
}

void clock_clear(Clock *clock)
{
    g_free(clock->queue);
    *clock = (Clock){0};
}

void clock_set(Clock *clock, Timer *timer, TimeMs at_ms, Priority priority, TimerFunc fire, void *owner)
{
    g_assert(at_ms >= clock->now_ms);
    timer->fire = fire;
    timer->owner = owner;
    if (!timer_is_set(timer)) {
        if (clock->count + 1 >= clock->capacity) {
            clock->capacity = MAX(2 * clock->capacity, FIRST_CAPACITY);
            clock->queue = g_renew(ClockEntry, clock->queue, clock->capacity);
        }
        timer->place = ++clock->count;
    }
    const uint64_t rank = (uint64_t)priority << PRIORITY_SHIFT | clock->timers_set++;
    sift(clock, timer->place, (ClockEntry){at_ms, rank, timer});
}

void clock_stop(Clock *clock, Timer *timer)
{
    if (!timer_is_set(timer)) {
        return;
    }
    const uint32_t place = timer->place;
    const ClockEntry last = clock->queue[clock->count--];
    timer->place = 0;
    if (place <= clock->count) {
        sift(clock, place, last);
    }
}

void clock_stop_all(Clock *clock)
{
    for (; clock->count > 0; clock->count--) {
        clock->queue[clock->count].timer->place = 0;
    }
}

bool clock_step(Clock *clock, TimeMs until_ms)
{
    if (clock->count == 0 || clock->queue[1].at_ms > until_ms) {
        return false;
    }
    Timer *timer = clock->queue[1].timer;
    clock->now_ms = clock->queue[1].at_ms;
    clock_stop(clock, timer);
    timer->fire(timer->owner);
    return true;
}
