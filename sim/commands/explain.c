#include "sim/commands/commands.h"
#include "sim/output/explain/explain_output.h"
#include "sim/output/explain/sync_json.h"
#include "sim/output/explain/sync_screen.h"
#include "sim/output/explain/waterfall.h"
#include "sim/output/run/json_out.h"

/* Each of these costs a few more runs. */
enum {
    SHORTAGES_SHOWN = 3,
    SURPLUSES_SHOWN = 2,
};

static bool explain_moment(const Spec *spec, const Options *options, Screen *screen, GError **error)
{
    size_t workload = EVERY_WORKLOAD;
    for (size_t i = 0; spec->picked && i < spec->workload_count; i++) {
        workload = g_str_equal(spec->picked, spec->workloads[i].name) ? i : workload;
    }
    g_autoptr(Moment) moment = moment_of_run(spec, run_choose_engine(spec, options->engine), options->seed,
                                             workload, options->at_ms, error);
    if (moment && options->json) {
        json_append(screen->text, json_of_moment(moment));
    } else if (moment) {
        sync_screen_draw(screen, moment);
    }
    return moment != NULL;
}

bool command_explain(const Options *options, Outcome *outcome, GError **error)
{
    if (options->has_at) {
        return command_explain_at(options, outcome, error);
    }
    g_autoptr(Inputs) inputs = inputs_load(&options->inputs, error);
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    if (!spec) {
        return false;
    }
    Screen screen = {.text = outcome->text, .style = options->style};
    if (options->has_at) {
        return explain_moment(spec, options, &screen, error);
    }
    RecordOptions plan = options_to_record(options);
    plan.episodes = true;
    g_autoptr(Result) result = result_of_run(spec, &plan, error);
    if (!result) {
        return false;
    }
    g_autoptr(GPtrArray) worst = waterfall_worst(result->episodes, spec->picked, SHORTAGES_SHOWN);
    g_ptr_array_extend_and_steal(worst, waterfall_worst(result->scale_downs, spec->picked, SURPLUSES_SHOWN));
    g_autoptr(GArray) remedies = remedies_measure(inputs, result, worst, options->jobs);
    const Explanation explanation = {result, worst, remedies};
    if (options->json) {
        json_append(outcome->text, json_of_explanation(&explanation));
    } else {
        explain_screen_draw(&screen, &explanation);
    }
    return true;
}
