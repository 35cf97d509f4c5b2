#include "sim/commands/commands.h"
#include "sim/output/explain/explain_output.h"

/* Each of these costs a few more runs. */
enum {
    SHORTAGES_SHOWN = 3,
    SURPLUSES_SHOWN = 2,
};

bool command_explain(const Options *options, Outcome *outcome, GError **error)
{
    if (options->at) {
        return command_explain_at(options, outcome, error);
    }
    g_autoptr(Inputs) inputs = inputs_load(&options->inputs, error);
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    if (!spec) {
        return false;
    }
    RecordOptions plan = options_to_record(options);
    plan.episodes = true;
    g_autoptr(Result) result = result_of_run(spec, &plan, error);
    if (!result) {
        return false;
    }
    g_autoptr(GPtrArray) worst = explain_worst(result, false, SHORTAGES_SHOWN);
    g_ptr_array_extend_and_steal(worst, explain_worst(result, true, SURPLUSES_SHOWN));
    g_autoptr(GArray) remedies = remedies_measure(inputs, result, worst, options->jobs);
    const Explanation explanation = {result, worst, remedies};
    if (options->json) {
        json_append(outcome->text, json_of_explanation(&explanation));
    } else {
        explain_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, &explanation);
    }
    return true;
}
