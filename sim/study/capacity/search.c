#include "sim/study/capacity/search.h"

double search_multiple_at(const Search *search, int step)
{
    return step == NO_STEP ? NAN : g_array_index(search->steps, double, step);
}

bool search_goes_on(const Search *search)
{
    return !search->error && search->study->end == CAPACITY_REACHED;
}

RecordOptions search_whole_run(const Search *search, uint64_t seed)
{
    return (RecordOptions){.engine = search->study->plan.engine, .seed = seed, .findings = true};
}

bool search_run_all(Search *search, const GPtrArray *runs)
{
    const CapacityPlan *plan = &search->study->plan;
    if (!search->error && plan->progress && plan->progress->interrupted(plan->progress)) {
        search->study->end = CAPACITY_INTERRUPTED;
    }
    if (search->error || search->study->end == CAPACITY_INTERRUPTED) {
        return false;
    }
    search->study->runs += runs->len;
    return load_runs_execute(runs, plan->threads, &search->error);
}

void search_note_held(Search *search, LoadRun *run)
{
    g_clear_pointer(&search->study->reached, load_run_unref);
    search->study->reached = load_run_ref(run);
}
