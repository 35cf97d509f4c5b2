#include "sim/commands/commands.h"

#include <string.h>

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

/* Each as a whole, and as NAME=FILE. */
static void add_paths(GPtrArray *paths, char *const *values)
{
    for (; values && *values; values++) {
        g_ptr_array_add(paths, *values);
        char *equals = strchr(*values, '=');
        if (equals) {
            g_ptr_array_add(paths, equals + 1);
        }
    }
}

bool options_prepare_out(const Options *options, ResultKind kind, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    add_paths(paths, options->inputs.files);
    add_paths(paths, (char *[]){options->inputs.load, NULL});
    add_paths(paths, options->inputs.settings);
    add_paths(paths, options->inputs.policies);
    add_paths(paths, options->observed);
    return !options->out ||
           result_folder_prepare(options->out, kind, (const char *const *)paths->pdata, error);
}
