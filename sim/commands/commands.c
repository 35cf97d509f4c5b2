#include "sim/commands/commands.h"

#include <string.h>

#include "sim/input/opened_files.h"
#include "sim/input/settings/vary.h"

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

static GHashTable *files_behind(const Options *options, const Inputs *inputs)
{
    GHashTable *files = opened_files_new(inputs, &options->inputs);
    g_autoptr(GError) reported_already = NULL;
    g_autoptr(GPtrArray) axes = vary_parse_all(options->vary, &reported_already);
    for (guint i = 0; axes && i < axes->len; i++) {
        const Vary *axis = axes->pdata[i];
        if (axis->values) {
            opened_files_add(files, axis->values);
        }
    }
    return files;
}

bool options_prepare_result(const Options *options, const Inputs *inputs, ResultKind kind, GError **error)
{
    if (!options->out) {
        return true;
    }
    g_autoptr(GHashTable) opened = inputs ? files_behind(options, inputs) : NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_autofree char **names = opened ? (char **)g_hash_table_get_keys_as_array(opened, NULL) : NULL;
    add_paths(paths, options->inputs.files);
    add_paths(paths, (char *[]){options->inputs.load, NULL});
    add_paths(paths, options->inputs.settings);
    add_paths(paths, options->inputs.policies);
    add_paths(paths, options->observed);
    add_paths(paths, names);
    return result_folder_prepare(options->out, kind, (const char *const *)paths->pdata, error);
}
