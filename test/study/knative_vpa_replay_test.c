/* The expected answers are those of Knative's and the VPA's own code (test/data/knative-vpa). */
#include <criterion/criterion.h>

#include "sim/input/measured/recording_file.h"
#include "sim/study/replay/replayer.h"
#include "test/support/gunzip.h"
#include "test/support/scratch.h"
#include "test/support/spec_from_text.h"

#define RECORDINGS SOURCE_DIR "/test/data/knative-vpa"

/* Gives the steps that were compared. */
static size_t replay_text(const char *text, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(JsonLines) lines = {0};
    g_autoptr(Value) header = recording_open(&lines, scratch_write(scratch, "r.jsonl", text), NULL);
    g_autoptr(GString) answers = g_string_new(NULL);
    g_autoptr(GPtrArray) differences = g_ptr_array_new_with_free_func(g_free);
    size_t compared = 0;
    replayer_run(replayer_for(header), header, &lines, answers, differences, &compared, error);
    if (differences->len > 0) {
        cr_expect_fail("%s: %s", value_string(value_get(header, "name")),
                       (const char *)differences->pdata[0]);
    }
    return compared;
}

Test(knative_vpa_replay, every_recorded_step_gets_the_real_answer)
{
    g_autoptr(GDir) folder = g_dir_open(RECORDINGS, 0, NULL);
    size_t compared = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (g_str_has_prefix(name, "knative-") || g_str_has_prefix(name, "vpa-")) {
            g_autofree char *path = g_build_filename(RECORDINGS, name, NULL);
            g_autofree char *text = gunzip_text(path);
            g_autoptr(GError) error = NULL;
            compared += replay_text(text, &error);
            cr_assert_null(error, "%s: %s", name, error ? error->message : "");
        }
    }
    cr_expect_gt(compared, 5000);
}

Test(knative_vpa_replay, refuses_what_the_webhooks_refuse)
{
    g_autofree char *text = gunzip_text(RECORDINGS "/verdicts.jsonl.gz");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    cr_assert_eq(g_strv_length(lines), 69);
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) row = json_loads(*line, 0, NULL);
        const json_t *config = json_object_get(row, "config");
        const char *about = json_string_value(json_object_get(row, "about"));
        g_autofree char *manifest = json_dumps(json_object_get(row, "manifest"), 0);
        g_autofree char *data = config ? json_dumps(config, 0) : g_strdup("{}");
        g_autofree char *all =
            g_strdup_printf("---\n%s\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: "
                            "config-autoscaler}, data: %s}\n%s",
                            manifest, data, g_str_has_prefix(about, "vpa") ? TEXT_DEPLOYMENT("app", "") : "");
        g_autoptr(GError) error = NULL;
        g_autoptr(Spec) spec = spec_try_text((InputText){.manifests = all}, &error);
        cr_expect_eq(spec != NULL, json_is_true(json_object_get(row, "accepted")), "%s: %s", about,
                     error ? error->message : "accepted");
    }
}

/* With single quotes. */
#define KNATIVE                                                                                              \
    "{'format': 'hpasim-knative-recording/1', 'manifest': {'apiVersion': 'serving.knative.dev/v1', "         \
    "'kind': 'Service', 'metadata': {'name': 'a'}, 'spec': {'template': {'spec': {'containers': [{'image': " \
    "'a'}]}}}}}\n"
#define VPA(part)                                                                                            \
    "{'format': 'hpasim-vpa-recording/1', 'part': '" part "', 'containers': ['a'], 'manifest': "             \
    "{'apiVersion': 'autoscaling.k8s.io/v1', 'kind': 'VerticalPodAutoscaler', 'metadata': {'name': 'a'}, "   \
    "'spec': {'targetRef': {'kind': 'Deployment', 'name': 'a'}}}}\n"

Test(knative_vpa_replay, a_bad_recording_is_refused_with_its_line)
{
    static const char *const CASES[][2] = {
        {"{'format': 'hpasim-knative-recording/1'}", "*:1: manifest*"},
        {"{'format': 'hpasim-vpa-recording/1', 'part': 'updater'}", "*:1: containers*"},
        {KNATIVE "{'t': 5, 'load': 1, 'ready': 0, 'replicas': 1}", "*:2: t: *each second*"},
        {KNATIVE "{'t': 0, 'load': -1, 'ready': 0, 'replicas': 1}", "*:2: load*"},
        {VPA("recommender") "{'t': 1, 'events': [['use', 1, 0, 0, 1, 1]]}", "*:2: events[0]: no such pod*"},
        {VPA("recommender") "{'t': 1, 'events': [['start', 1, 0, 0], ['oom', 1, 0, 1, 1]]}",
         "*:2: events[1][3]*"},
        {VPA("recommender") "{'t': 1, 'events': [['start']]}", "*:2: events[0]: *list of 4*"},
        {VPA("updater") "{'configured': 1, 'recommendation': {}, 'pods': [{'containers': []}]}",
         "*:2: pods[0].containers*"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *text = g_strdelimit(g_strdup(CASES[i][0]), "'", '"');
        g_autoptr(GError) error = NULL;
        replay_text(text, &error);
        cr_assert(error, "case %zu", i);
        cr_expect(g_pattern_match_simple(CASES[i][1], error->message), "%s", error->message);
    }
}
