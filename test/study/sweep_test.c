/* A sweep that is interrupted, through a front end that asks to stop after some combinations. */
#include <criterion/criterion.h>

#include "sim/study/sweep/sweep.h"
#include "test/support/program.h"

typedef struct {
    Progress progress;
    size_t done;
} Impatient;

static void show(Progress *progress, size_t done, size_t count)
{
    (void)count;
    ((Impatient *)progress)->done = done;
}

static bool interrupted(Progress *progress)
{
    return ((Impatient *)progress)->done >= 3;
}

static Sweep *swept(Progress *progress)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 2, 30);
    char *files[] = {(char *)scratch_path(scratch, "app.yaml"), NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs =
        inputs_load(&(InputOptions){.files = files, .load = "300", .duration = "2m"}, &error);
    g_autoptr(GPtrArray) axes = vary_parse_all((char *[]){"hpa.target=30..80:10", NULL}, NULL, &error);
    Sweep *sweep = sweep_new(axes, &error);
    cr_assert(sweep_run(sweep, inputs, &(SweepPlan){ENGINE_FLOW, 1, 2, 1, progress}, &error));
    return sweep;
}

Test(sweep, an_interruption_keeps_the_finished_rows_as_they_would_be)
{
    Impatient impatient = {{show, interrupted}, 0};
    g_autoptr(Sweep) whole = swept(NULL);
    g_autoptr(Sweep) part = swept(&impatient.progress);
    cr_assert(part->partial && !whole->partial);
    cr_assert_eq(whole->rows->len, 6);
    cr_assert_eq(part->rows->len, 3);
    for (size_t i = 0; i < part->rows->len; i++) {
        const SweepRow *row = sweep_row(part, i);
        cr_assert_eq(row->of[STAT_COST].mean, sweep_row(whole, row->index)->of[STAT_COST].mean);
    }
}
