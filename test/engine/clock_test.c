/* Expected order: the clock's own guarantee of time, then priority, then the order of setting. */
#include <criterion/criterion.h>

#include "models/base/random.h"
#include "sim/engine/clock.h"

enum {
    ALARMS = 500
};

typedef struct {
    Timer timer;
    int64_t order; /* sorts as the guarantee says; -1 once stopped */
    int64_t *last_fired;
} Alarm;

static void ring(void *owner)
{
    Alarm *alarm = owner;
    cr_assert_gt(alarm->order, *alarm->last_fired);
    *alarm->last_fired = alarm->order;
    alarm->order = -1;
}

Test(clock, timers_fire_in_order_however_they_were_moved_and_stopped)
{
    Random random = random_stream(3);
    Clock clock = {0};
    int64_t last_fired = -1;
    g_autofree Alarm *alarms = g_new0(Alarm, ALARMS);
    for (int64_t step = 0; step < INT64_C(8) * ALARMS; step++) {
        Alarm *alarm = &alarms[step < ALARMS ? step : random_below(&random, ALARMS)];
        const TimeMs at_ms = random_below(&random, 40);
        const Priority priority = (Priority)random_below(&random, PRIORITY_OBSERVERS + 1);
        alarm->last_fired = &last_fired;
        alarm->order = (at_ms * 10 + priority) * 100000 + step;
        clock_set(&clock, &alarm->timer, at_ms, priority, ring, alarm);
        if (random_below(&random, 5) == 0) {
            clock_stop(&clock, &alarm->timer);
            alarm->order = -1;
        }
    }
    while (clock_step(&clock, 19)) {
    }
    cr_expect_eq(clock.now_ms, 19);
    while (clock_step(&clock, TIME_NEVER)) {
    }
    for (int i = 0; i < ALARMS; i++) {
        cr_expect_eq(alarms[i].order, -1, "alarm %d never fired", i);
    }
    clock_clear(&clock);
}
