#include "sim/commands/commands.h"
#include "sim/input/measured/recording_file.h"
#include "sim/output/replay/replay_json.h"
#include "sim/study/replay/replayer.h"

static bool replay_hpa(const Value *header, JsonLines *syncs, Outcome *outcome, size_t *compared,
                       GError **error)
{
    g_autoptr(Recording) recording = recording_read_lines(header, syncs, error);
    if (!recording) {
        return false;
    }
    g_autoptr(Replay) replay = replay_run(recording);
    g_autofree char *lines = replay_json_lines(replay);
    g_string_append(outcome->text, lines);
    for (size_t i = 0; i < replay->differences->len; i++) {
        g_ptr_array_add(outcome->notes, g_strdup(replay->differences->pdata[i]));
    }
    *compared = replay->compared;
    return true;
}

bool command_replay(const Options *options, Outcome *outcome, GError **error)
{
    char **files = options->inputs.files;
    if (files[1]) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "replay: found %u files, expected one recording",
                    g_strv_length(files));
        return false;
    }
    g_auto(JsonLines) lines = {0};
    g_autoptr(Value) header = recording_open(&lines, files[0], error);
    if (!header) {
        return false;
    }
    const Replayer *replayer = replayer_for(header);
    size_t compared = 0;
    if (replayer ? !replayer_run(replayer, header, &lines, outcome->text, outcome->notes, &compared, error)
                 : !replay_hpa(header, &lines, outcome, &compared, error)) {
        return false;
    }
    const size_t different = outcome->notes->len;
    if (compared > 0) {
        g_ptr_array_add(outcome->notes, g_strdup_printf("%zu of %zu recorded answers match.",
                                                        compared - different, compared));
    }
    outcome->negative = different > 0;
    return true;
}
