#include "sim/study/tune/tune_headroom.h"

/* Loads are counted in twentieths of today's. */
enum {
    TODAY = 20,
    LEAST = 5,
    MOST = 80,
    FIRST_STRIDE = 4,
};

/* NULL if the load is beyond what can be simulated. */
static Trial *scaled_trial(const Inputs *inputs, const Candidate *candidate, double scale)
{
    const Origin origin = {g_intern_static_string("tune"), 0};
    g_autoptr(Value) settings = candidate->settings ? value_copy(candidate->settings) : value_new_map(origin);
    for (size_t i = 0; i < candidate->spec->workload_count; i++) {
        const WorkloadSpec *workload = &candidate->spec->workloads[i];
        g_autofree char *path = g_strconcat(workload->name, ":app.load_scale", NULL);
        if (workload->app.model.load) {
            value_put(
                settings, path,
                value_new_number(origin, workload->app.model.load_scale / inputs_load_scale(inputs) * scale));
        }
    }
    g_autoptr(GError) refusal = NULL;
    return trial_new(inputs, settings, &refusal);
}

/* Between the most that held and the least that broke; either is 0 until there is one. */
static int next_load(int held, int broke)
{
    if (!broke) {
        return MIN(held + MAX(held - TODAY, FIRST_STRIDE), MOST);
    }
    return held ? (held + broke) / 2 : MAX(broke - MAX(TODAY - broke, FIRST_STRIDE), LEAST);
}

bool headroom_measure(const Search *search, const HeadroomBasis *basis, const Trial *trial, bool holds,
                      TuneHeadroom *headroom, GError **error)
{
    TunePass pass = basis->pass;
    pass.plan.first.cutoff.ratio = GOAL_CLEAR_MISS;
    int held = holds ? TODAY : 0, broke = holds ? 0 : TODAY;
    while (held != MOST && broke != LEAST && broke != held + 1) {
        const int load = next_load(held, broke);
        const double scale = (double)load / TODAY;
        g_autoptr(Trial) scaled = scaled_trial(search->inputs, trial->candidate, scale);
        if (!scaled) {
            *headroom = (TuneHeadroom){held ? (double)held / TODAY : NAN, true};
            return true;
        }
        if (!trials_run(&scaled, 1, basis->baseline, &pass, scale, error)) {
            return false;
        }
        *(scaled->verdict.meets ? &held : &broke) = load;
    }
    *headroom = (TuneHeadroom){(double)held / TODAY, !broke};
    return true;
}
