/* A service's load as a run goes through it: the rate of each second, and each impulse once.
 *
 * It is read a block of seconds at a time, with `load_scale` and the noise of the seed, so all engines meet
 * the same load. Time must not go back. */
#pragma once

#include "models/traffic/traffic.h"

enum {
    LOAD_BLOCK_S = 128
};

typedef struct {
    CurveContext context;
    int64_t first_s, end_s; /* of the block */
    GArray *impulses;
    guint next_impulse;
    double rps[LOAD_BLOCK_S];
} LoadReader;

CurveContext load_context(const TrafficSetup *setup);

void load_reader_init(LoadReader *reader, const TrafficSetup *setup);
void load_reader_clear(LoadReader *reader);

/* The service has changed. */
static inline void load_reader_forget(LoadReader *reader)
{
    reader->end_s = 0;
}

void load_reader_read_block(LoadReader *reader, const ServerModel *model, TimeMs now_ms);

/* Of the second that holds `now_ms`. Call it at least at every whole second, before the two below. */
static inline double load_reader_rps(LoadReader *reader, const ServerModel *model, TimeMs now_ms)
{
    const int64_t second = now_ms / SECOND_MS;
    if (second >= reader->end_s) {
        load_reader_read_block(reader, model, now_ms);
    }
    return model->load ? reader->rps[second - reader->first_s] * model->load_scale : 0;
}

/* TIME_NEVER if there is none in this block. */
static inline TimeMs load_reader_next_impulse_ms(const LoadReader *reader)
{
    return reader->next_impulse < reader->impulses->len
               ? g_array_index(reader->impulses, Impulse, reader->next_impulse).at_ms
               : TIME_NEVER;
}

/* The requests in the next impulse. */
static inline double load_reader_take_impulse(LoadReader *reader, const ServerModel *model)
{
    return g_array_index(reader->impulses, Impulse, reader->next_impulse++).count * model->load_scale;
}
