#include "sim/commands/commands.h"

#include "sim/output/common/gap_output.h"

enum {
    DEFAULT_SEEDS = 5
};

Outcome outcome_new(void)
{
    return (Outcome){g_string_new(NULL), g_ptr_array_new_with_free_func(g_free), false};
}

void outcome_clear(Outcome *outcome)
{
    g_string_free(outcome->text, TRUE);
    g_ptr_array_unref(outcome->notes);
}

void outcome_withhold(Outcome *outcome, const Options *options, const char *format, const Spec *spec)
{
    outcome->negative = true;
    if (options->json) {
        json_append(outcome->text, json_of_no_answer(format, spec));
    } else {
        gaps_draw_no_answer(&(Screen){.text = outcome->text, .style = options->style}, spec);
    }
    if (options->out) {
        g_ptr_array_add(
            outcome->notes,
            g_strdup_printf("Nothing is written to %s: any result there is an earlier one.", options->out));
    }
}

RecordOptions options_to_record(const Options *options)
{
    return (RecordOptions){.engine = options->engine,
                           .seed = options->seed,
                           .findings = true,
                           .events = options->out != NULL,
                           .episodes = options->out != NULL,
                           .timeline = options->out != NULL,
                           .sample_ms = options->sample_ms};
}

size_t options_seeds(const Options *options)
{
    return options->seeds ? options->seeds : DEFAULT_SEEDS;
}

bool options_prepare_result(const Options *options, ResultKind kind, OpenedFiles *opened, GError **error)
{
    g_autofree const char **inputs = opened_files_list(opened);
    return !options->out || result_folder_prepare(options->out, kind, inputs, error);
}
