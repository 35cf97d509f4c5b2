/* The file is a recording, which is replayed. */
#include "sim/input/measured/recording_file.h"
#include "sim/output/replay/replay_json.h"
#include "test/fuzz/harness.h"

bool fuzz_one(const FuzzInput *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Recording) recording = recording_read(fuzz_save(input, "input.jsonl"), &error);
    if (!fuzz_verdict(recording, error)) {
        return false;
    }
    g_autoptr(Replay) replay = replay_run(recording);
    g_assert_cmpuint(replay->sync_count, ==, recording->sync_count);
    for (size_t i = 0; i < replay->sync_count; i++) {
        /* Whatever it is shown, the controller leaves the replicas as they are or moves them within bounds.
         */
        const int32_t replicas = replay->syncs[i].answer.replicas;
        g_assert_true(replicas == recording->syncs[i].input.replicas ||
                      (replicas >= recording->hpa.min_replicas && replicas <= recording->hpa.max_replicas));
    }
    g_free(replay_json_lines(replay));
    return true;
}
