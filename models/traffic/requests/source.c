#include "models/traffic/requests/source.h"

static Spread spread_of(const Dist *dist)
{
    return (Spread){dist->mean_s > 0 ? dist->kind : DIST_FIXED, sqrt(log1p(dist->cv * dist->cv))};
}

void work_configure(WorkSource *source, const Service *service)
{
    source->cpu = spread_of(&service->cpu_per_request);
    source->io = spread_of(&service->wait_per_request);
}

void exponentials_refill(Exponentials *ahead, Random *random)
{
    for (int i = DRAWS_AHEAD - 1; i >= 0; i--) {
        ahead->values[i] = -log(1 - random_uniform(random));
    }
    ahead->left = DRAWS_AHEAD;
}

double work_lognormal(Random *random, double sigma)
{
    return exp(sigma * (random_normal(random) - sigma / 2));
}

void source_init(Source *source, const Service *service, const TrafficSetup *setup)
{
    *source = (Source){.random = random_stream(random_key(setup->seed, setup->workload, "arrivals")),
                       .work.random = random_stream(random_key(setup->seed, setup->workload, "work"))};
    load_reader_init(&source->load, setup);
    source_configure(source, service);
}

void source_free(Source *source)
{
    load_reader_clear(&source->load);
}

void source_configure(Source *source, const Service *service)
{
    work_configure(&source->work, service);
    source->is_even = service->arrivals == ARRIVALS_EVEN;
    load_reader_forget(&source->load);
}

static void set_rate(Source *source, double from_s, double rps)
{
    source->from_s = from_s;
    source->rps = rps;
    source->gap_s = rps > 0 ? 1 / rps : 0;
}

void source_restart(Source *source, double from_s, double rps)
{
    set_rate(source, from_s, rps);
    /* Even arrivals keep their rhythm across time 0, and lie half a gap to either side of it. */
    const double phase = 0.5 - from_s * rps;
    source->next = source->is_even ? phase - floor(phase) : draw_exponential(&source->gaps, &source->random);
}

void source_follow_load(Source *source, const Service *service, TimeMs now_ms)
{
    const double rps = load_reader_rps(&source->load, service, now_ms);
    if (rps != source->rps || now_ms % SECOND_MS == 0) {
        const double now_s = time_to_s(now_ms);
        source->next = fmax(0, source->next - (now_s - source->from_s) * source->rps);
        set_rate(source, now_s, rps);
    }
}

int64_t source_take_impulses(Source *source, const Service *service, TimeMs now_ms)
{
    while (load_reader_next_impulse_ms(&source->load) <= now_ms) {
        source->owed += load_reader_take_impulse(&source->load, service);
    }
    const double count = floor(source->owed + 0.5);
    source->owed -= count;
    return (int64_t)count;
}
