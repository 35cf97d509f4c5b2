/* The expected answers are a real controller's (test/data/recordings), or worked on paper. */
#include "sim/study/replay/replay.h"

#include <criterion/criterion.h>

#include "sim/input/measured/recording_file.h"
#include "sim/output/replay/replay_json.h"
#include "test/support/gunzip.h"
#include "test/support/scratch.h"

#define RECORDINGS SOURCE_DIR "/test/data/recordings"

/* With single quotes. One pod at 100% of its request against the default target of 80% makes 2. */
#define HEADER                                                                                               \
    "{'format': 'hpa-recording/1', 'kubernetes': 'v1.34.3', 'hpa': {'apiVersion': 'autoscaling/v1', "        \
    "'metadata': {'name': 'web'}, 'spec': {'maxReplicas': 5, 'scaleTargetRef': "                             \
    "{'apiVersion': 'apps/v1', 'kind': 'Deployment', 'name': 'web'}}}}"
#define POD                                                                                                  \
    "{'name': 'a', 'phase': 'Running', 'startTime': -900, 'ready': true, 'readyChanged': -890, "             \
    "'containers': [{'name': 'app', 'requests': {'cpu': '1'}}]}"
#define SAMPLE "{'pods': {'a': {'timestamp': 0, 'window': 15, 'containers': {'app': '1'}}}}"
#define SYNC(t, pods, metrics, rest)                                                                         \
    "{'t': " #t ", 'replicas': 1, 'statusReplicas': 1, 'pods': [" pods "], 'metrics': [" metrics "]" rest "}"

static Recording *read_text(const char *text, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return recording_read(scratch_write(scratch, "r.jsonl", json), error);
}

Test(replay, every_recorded_sync_gets_the_real_answer)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GDir) folder = g_dir_open(RECORDINGS, 0, NULL);
    size_t compared = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *stored = g_build_filename(RECORDINGS, name, NULL);
        const char *path = stored;
        if (g_str_has_suffix(name, ".jsonl.gz")) {
            g_autofree char *text = gunzip_text(stored);
            path = scratch_write(scratch, name, text);
        } else if (!g_str_has_suffix(name, ".jsonl")) {
            continue;
        }
        g_autoptr(GError) error = NULL;
        g_autoptr(Recording) recording = recording_read(path, &error);
        cr_assert(recording, "%s", error ? error->message : "");
        g_autoptr(Replay) replay = replay_run(recording);
        for (guint i = 0; i < replay->differences->len; i++) {
            cr_expect_fail("%s", (const char *)replay->differences->pdata[i]);
        }
        compared += replay->compared;
    }
    cr_expect_gt(compared, 2000);
}

Test(replay, needs_no_recorded_answer_and_takes_any_line_ends)
{
    g_autoptr(Recording) recording =
        read_text("\xEF\xBB\xBF" HEADER "\r\n \r\n" SYNC(0.1, POD, SAMPLE, ""), NULL);
    cr_assert(recording);
    cr_expect_eq(recording->syncs[0].line, 3);
    g_autoptr(Replay) replay = replay_run(recording);
    cr_expect_eq(replay->compared, 0);
    g_autofree char *lines = replay_json_lines(replay);
    cr_expect_str_eq(
        g_strdelimit(lines, "\"", '\''),
        "{'t':0.1,'replicas':2,'desiredReplicas':2,'conditions':{'AbleToScale':['True',"
        "'SucceededRescale'],'ScalingActive':['True','ValidMetricFound'],'ScalingLimited':['False',"
        "'DesiredWithinRange']}}\n");
}

Test(replay, a_difference_names_the_line_and_both_answers)
{
    g_autoptr(Recording) recording =
        read_text(HEADER "\n" SYNC(5, POD, SAMPLE,
                                   ", 'observed': {'replicas': 3, 'desiredReplicas': 2, 'conditions': {}}"),
                  NULL);
    g_autoptr(Replay) replay = replay_run(recording);
    cr_assert_eq(replay->differences->len, 1);
    const char *difference = replay->differences->pdata[0];
    cr_expect(g_pattern_match_simple("*r.jsonl:2: at t = 5, replicas is 2, recorded 3; AbleToScale is True "
                                     "(SucceededRescale), recorded absent*",
                                     difference),
              "%s", difference);
}

Test(replay, a_bad_recording_is_refused_with_its_line)
{
    static const struct {
        const char *text, *pattern;
    } CASES[] = {
        {"", "*r.jsonl:1: no syncs*"},
        {HEADER "\n", "*r.jsonl:1: no syncs*"},
        {"[1]", "*r.jsonl:1: *expected a map*"},
        {SYNC(0, POD, SAMPLE, ""), "*r.jsonl:1: format: *hpa-recording/1*"},
        {"{'format': 'hpa-recording/1', 'kubernetes': '1.29'}", "*:1: kubernetes: *1.30 to 1.37"},
        {HEADER "\n{'t': 1, 'repl", "*r.jsonl:2: not valid JSON*"},
        {HEADER "\n" SYNC(0, POD, SAMPLE ", null", ""), "*:2: metrics: has 2 entries*"},
        {HEADER "\n" SYNC(0, POD, "{'values': ['1']}", ""), "*:2: metrics[0].values: unknown key*"},
        {HEADER "\n" SYNC(0, POD "," POD, SAMPLE, ""), "*:2: pods[1].name: *no other pod*"},
        {HEADER "\n" SYNC(9, POD, SAMPLE, "") "\n" SYNC(8, POD, SAMPLE, ""), "*:3: t: *no earlier*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(read_text(CASES[i].text, &error), "%s", CASES[i].text);
        cr_expect(g_pattern_match_simple(CASES[i].pattern, error->message), "%s", error->message);
    }
}
