#include "sim/commands/commands.h"
#include "sim/output/compare/compare_output.h"

bool command_compare(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(OpenedFiles) opened = opened_files_new();
    g_autoptr(Inputs) inputs = inputs_open(&options->inputs, opened, error);
    g_autoptr(Comparison) comparison = inputs ? comparison_new(inputs, error) : NULL;
    if (!comparison) {
        return false;
    }
    if (comparison->policy_count == 0) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "compare: nothing to compare with, expected `policies` in the scenario or --policy "
                    "NAME=OTHER.yaml");
        return false;
    }
    const TrialPlan plan = {options_to_record(options), options_seeds(options), options->jobs};
    if (!options_prepare_result(options, RESULT_COMPARE, opened, error) ||
        !comparison_run(comparison, &plan, error)) {
        return false;
    }
    if (options->json) {
        json_append(outcome->text, json_of_comparison(comparison));
    } else {
        compare_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, comparison);
    }
    return !options->out ||
           compare_files_write(options->out, comparison, options->command, outcome->notes, error);
}
