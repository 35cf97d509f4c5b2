#include "sim/commands/commands.h"
#include "sim/output/run/run_output.h"
#include "sim/study/seed_noise.h"

bool command_run(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(OpenedFiles) opened = opened_files_new();
    g_autoptr(Inputs) inputs = inputs_open(&options->inputs, opened, error);
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    if (!spec || !options_prepare_result(options, RESULT_RUN, opened, error)) {
        return false;
    }
    RecordOptions plan = options_to_record(options);
    plan.timeline = plan.timeline || (!options->json && run_screen_has_chart(spec));
    plan.episodes = plan.episodes || !options->json;
    g_autoptr(Result) result = result_of_run(spec, &plan, error);
    if (!result) {
        return false;
    }
    fixes_try(result, &(RunSource){.inputs = inputs, .engine = options->engine}, options->fixes);
    seed_noise_judge(result);
    outcome->negative = !result->meets;
    if (options->json) {
        json_append(outcome->text, json_of_result(result));
    } else {
        run_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, result);
    }
    return !options->out || run_files_write(options->out, result, options->command, outcome->notes, error);
}
