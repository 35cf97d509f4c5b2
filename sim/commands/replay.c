#include "sim/commands/commands.h"
#include "sim/input/measured/recording_file.h"
#include "sim/output/replay/replay_json.h"

bool command_replay(const Options *options, Outcome *outcome, GError **error)
{
    char **files = options->inputs.files;
    if (files[1]) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "replay: found %u files, expected one recording",
                    g_strv_length(files));
        return false;
    }
    g_autoptr(Recording) recording = recording_read(files[0], error);
    if (!recording) {
        return false;
    }
    g_autoptr(Replay) replay = replay_run(recording);
    g_autofree char *lines = replay_json_lines(replay);
    g_string_append(outcome->text, lines);
    for (size_t i = 0; i < replay->differences->len; i++) {
        g_ptr_array_add(outcome->notes, g_strdup(replay->differences->pdata[i]));
    }
    if (replay->compared > 0) {
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("%zu of %zu recorded answers match.",
                                        replay->compared - replay->differences->len, replay->compared));
    }
    outcome->negative = replay->differences->len > 0;
    return true;
}
