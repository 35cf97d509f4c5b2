#include "sim/commands/commands.h"
#include "sim/output/sweep/shard_file.h"

bool command_merge(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(OpenedFiles) opened = opened_files_new();
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)shard_free);
    for (char **file = options->inputs.files; *file; file++) {
        if (!shard_file_read(*file, shards, opened, error)) {
            return false;
        }
    }
    g_autoptr(Sweep) sweep = shards_join(shards, error);
    return sweep && sweep_check_any_valid(sweep, error) &&
           options_prepare_result(options, RESULT_SWEEP, opened, error) &&
           sweep_report(sweep, options, outcome, error);
}
