#include "models/traffic/requests/source.h"

UnitDist unit_dist_of(const Dist *dist)
{
    return (UnitDist){dist->mean_s > 0 ? dist->kind : DIST_FIXED, sqrt(log1p(dist->cv * dist->cv))};
}

void work_configure(WorkSource *source, const ServerModel *model)
{
    source->cpu = unit_dist_of(&model->cpu_per_request);
    source->io = unit_dist_of(&model->wait_per_request);
}

double work_lognormal(Random *random, double sigma)
{
    return exp(sigma * (random_normal(random) - sigma / 2));
}

void source_configure(Source *source, const ServerModel *model)
{
    work_configure(&source->work, model);
    source->is_even = model->arrivals == ARRIVALS_EVEN;
}

/* A Poisson process has no memory, so it may begin anew at any moment. */
void source_reseed(Source *source, uint64_t key)
{
    source->random = random_stream(key);
    source->work.random = random_stream(random_mix(key));
    source->next = source->is_even ? source->next : random_exponential(&source->random);
}

int source_draw_block(Source *source, double expected, ArrivalBlock *block)
{
    Random random = source->random;
    double next = source->next;
    int count = 0;
    for (; count < SOURCE_BLOCK && next < expected; count++) {
        block->at[count] = next;
        next += source->is_even ? 1 : random_exponential(&random);
    }
    source->random = random;
    source->next = next;

    WorkSource *work = &source->work;
    const bool usual = work->cpu.kind == DIST_EXPONENTIAL && work->io.kind == DIST_FIXED;
    if (usual) {
        random = work->random;
        for (int i = 0; i < count; i++) {
            block->work[i] = (Work){(float)random_exponential(&random), 1};
        }
        work->random = random;
    }
    for (int i = 0; !usual && i < count; i++) {
        block->work[i] = work_draw(work);
    }
    return count;
}
