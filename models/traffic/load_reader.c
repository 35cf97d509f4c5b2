#include "models/traffic/load_reader.h"

#include "models/base/random.h"

CurveContext load_context(const TrafficSetup *setup)
{
    return (CurveContext){.noise_key = random_key(setup->seed, setup->workload, "load"),
                          .starts_at_unix_s = setup->starts_at_unix_s};
}

void load_reader_init(LoadReader *reader, const TrafficSetup *setup)
{
    *reader =
        (LoadReader){.context = load_context(setup), .impulses = g_array_new(FALSE, FALSE, sizeof(Impulse))};
}

void load_reader_clear(LoadReader *reader)
{
    g_array_unref(reader->impulses);
}

void load_reader_read_block(LoadReader *reader, const ServerModel *model, TimeMs now_ms)
{
    reader->first_s = now_ms / SECOND_MS;
    reader->end_s = reader->first_s + LOAD_BLOCK_S;
    reader->next_impulse = 0;
    g_array_set_size(reader->impulses, 0);
    if (model->load) {
        curve_rates(model->load, &reader->context, reader->first_s, LOAD_BLOCK_S, reader->rps);
        curve_impulses(model->load, &reader->context, now_ms, reader->end_s * SECOND_MS, reader->impulses);
    }
}
