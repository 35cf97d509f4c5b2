#include "sim/commands/commands.h"
#include "sim/output/capacity/capacity_output.h"
#include "sim/spec/gaps.h"

enum {
    DEFAULT_UP_TO = 10,
    DEFAULT_SEEDS = 3,
};

bool command_capacity(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(OpenedFiles) opened = opened_files_new();
    g_autoptr(Inputs) inputs = inputs_open(&options->inputs, opened, error);
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    if (spec && gaps_withhold_verdict(spec)) {
        outcome_withhold(outcome, options, "hpasim-capacity/1", spec);
        return true;
    }
    if (!spec || !options_prepare_result(options, RESULT_CAPACITY, opened, error)) {
        return false;
    }
    const CapacityPlan plan = {.up_to = options->up_to > 0 ? options->up_to : DEFAULT_UP_TO,
                               .engine = options->engine,
                               .seed = options->seed,
                               .seeds = options->seeds ? options->seeds : DEFAULT_SEEDS,
                               .threads = options->jobs,
                               .progress = options->progress};
    g_autoptr(CapacityStudy) study = capacity_study_run(inputs, &plan, error);
    if (!study) {
        return false;
    }
    outcome->negative = !capacity_study_succeeded(study);
    if (options->json) {
        json_append(outcome->text, json_of_capacity(study));
    } else {
        capacity_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, study);
    }
    if (options->out && !capacity_files_write(options->out, study, options->command, outcome->notes, error)) {
        return false;
    }
    if (study->end == CAPACITY_INTERRUPTED) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM,
                    "capacity: interrupted, so the result is partial and not confirmed");
    }
    return study->end != CAPACITY_INTERRUPTED;
}
