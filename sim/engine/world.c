#include "sim/engine/world.h"

#include "sim/spec/error.h"

void world_subscribe(World *world, const Hooks *hooks)
{
    if (!g_ptr_array_find(world->subscribers, hooks, NULL)) {
        g_ptr_array_add(world->subscribers, (Hooks *)hooks);
    }
}

void world_announce(World *world, Event event)
{
    event.at_ms = world->clock.now_ms;
    for (size_t i = 0; i < world->observer_count; i++) {
        if (world->observers[i].on_event) {
            world->observers[i].on_event(world->observers[i].context, &event);
        }
    }
}

void world_fail(World *world, const char *format, ...)
{
    if (world->error) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    world->error = g_error_new_valist(HPASIM_ERROR, ERROR_INPUT, format, arguments);
    va_end(arguments);
}

TimeMs world_phase_ms(const World *world, TimeMs phase_ms, TimeMs period_ms, const char *owner,
                      const char *purpose)
{
    if (phase_ms != PHASE_RANDOM) {
        return phase_ms;
    }
    Random random = random_stream(random_key(world->seed, owner, purpose));
    return time_floor((TimeMs)(random_uniform(&random) * (double)period_ms));
}
