#include "sim/commands/commands.h"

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
