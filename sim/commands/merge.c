#include "sim/commands/commands.h"
#include "sim/output/sweep/share_file.h"

bool command_merge(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(GPtrArray) shares = g_ptr_array_new_with_free_func((GDestroyNotify)share_free);
    for (char **file = options->inputs.files; *file; file++) {
        if (!share_file_read(*file, shares, error)) {
            return false;
        }
    }
    g_autoptr(Sweep) sweep = shares_join(shares, error);
    return sweep && sweep_check_any_valid(sweep, error) &&
           options_prepare_result(options, NULL, RESULT_SWEEP, error) &&
           sweep_report(sweep, options, outcome, error);
}
