/* The clock and its event queue. It knows no model.
 *
 * Timers fire in order of time, then priority, then the order in which they were set. A timer lives inside
 * its owner, so setting one allocates nothing; it must be stopped before its owner is freed. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "models/base/time.h"

/* Within one moment, causes come before what reacts to them. */
typedef enum {
    PRIORITY_SCENARIO,
    PRIORITY_PODS, /* kubelets, ReplicaSets and booting nodes */
    PRIORITY_SCHEDULER,
    PRIORITY_METRICS,
    PRIORITY_AUTOSCALERS,
    PRIORITY_OBSERVERS,
} Priority;

typedef void (*TimerFunc)(void *owner);

/* A zeroed timer is stopped. */
typedef struct {
    TimerFunc fire;
    void *owner;
    uint32_t place; /* in the queue, from 1 */
} Timer;

typedef struct {
    TimeMs now_ms;
    struct ClockEntry *queue;
    uint32_t count, capacity;
    uint64_t timers_set;
} Clock;

void clock_clear(Clock *clock);

/* Sets a timer, or moves one that is running. `at_ms` must not be in the past. */
void clock_set(Clock *clock, Timer *timer, TimeMs at_ms, Priority priority, TimerFunc fire, void *owner);
void clock_stop(Clock *clock, Timer *timer);
void clock_stop_all(Clock *clock);

static inline bool timer_is_set(const Timer *timer)
{
    return timer->place != 0;
}

/* Fires the next timer, unless it is later than `until_ms`. */
bool clock_step(Clock *clock, TimeMs until_ms);
