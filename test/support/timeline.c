#include "test/support/timeline.h"

#include <criterion/criterion.h>

Played *play(SmallRun run)
{
    Played *played = g_new(Played, 1);
    played->spec = small_run_spec(&run, NULL);
    played->result = small_run_result(
        played->spec,
        (RecordOptions){
            .seed = 1, .findings = true, .events = true, .timeline = true, .sample_ms = SECOND_MS});
    played->web = &played->result->workloads[0];
    return played;
}

void played_free(Played *played)
{
    result_free(played->result);
    spec_free(played->spec);
    g_free(played);
}

const Snapshot *played_at(const Played *played, int t_s)
{
    cr_assert_lt((guint)t_s, played->web->timeline->len);
    return &g_array_index(played->web->timeline, Snapshot, t_s);
}

int played_first_reaching(const Played *played, size_t offset, double value, int from_s)
{
    for (int t_s = from_s; t_s < (int)played->web->timeline->len; t_s++) {
        if (snapshot_get(played_at(played, t_s), &(SnapshotColumn){.offset = offset}) >= value) {
            return t_s;
        }
    }
    return -1;
}

double played_extreme(const Played *played, size_t offset, double (*pick)(double, double))
{
    double extreme = NAN;
    for (int t_s = 0; t_s < (int)played->web->timeline->len; t_s++) {
        extreme = pick(extreme, snapshot_get(played_at(played, t_s), &(SnapshotColumn){.offset = offset}));
    }
    return extreme;
}
