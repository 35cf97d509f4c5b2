/* The expected answers are those of KEDA's own code (test/data/keda). */
#include <criterion/criterion.h>

#include "test/support/gunzip.h"
#include "test/support/program.h"
#include "test/support/spec_from_text.h"

#define RECORDINGS SOURCE_DIR "/test/data/keda"

Test(keda_replay, every_recorded_step_gets_the_real_answer)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GDir) folder = g_dir_open(RECORDINGS "/steps", 0, NULL);
    size_t count = 0;
    for (const char *name; (name = g_dir_read_name(folder)); count++) {
        g_autofree char *path = g_build_filename(RECORDINGS "/steps", name, NULL);
        g_autofree char *text = gunzip_text(path);
        scratch_write(scratch, "r.jsonl", text);
        g_auto(Ran) ran = program_run(scratch, 0, "replay r.jsonl");
        assert_says(ran.err, "recorded answers match");
    }
    cr_expect_geq(count, 12);
}

Test(keda_replay, the_webhook_refuses_the_same_manifests)
{
    g_autofree char *text = gunzip_text(RECORDINGS "/validation.jsonl.gz");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    cr_expect_eq(g_strv_length(lines), 24);
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) row = json_loads(*line, 0, NULL);
        g_autofree char *object = json_dumps(json_at(row, "manifest"), 0);
        g_autofree char *manifests =
            g_strconcat(TEXT_DEPLOYMENT("app", "requests: {cpu: 1}") "---\n", object, NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(Spec) spec = spec_try_text((InputText){.manifests = manifests}, &error);
        cr_expect_eq(spec != NULL, json_is_true(json_at(row, "accepted")), "%s", *line);
    }
}
