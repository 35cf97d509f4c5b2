/* Files stored with an earlier release still open, and its public names are still there. The expected names
 * are those that the release gave; test/compatibility/README.md has their format. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/code_examples.h"
#include "test/support/program.h"

#define RELEASES SOURCE_DIR "/test/compatibility"

static void copy_files(Scratch *scratch, const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    cr_assert(files, "no folder %s", folder);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
        cr_assert(g_file_get_contents(path, &text, NULL, NULL));
        scratch_write(scratch, name, text);
    }
}

static bool has_name(const char *text, const char *kind, const char *name)
{
    if (g_str_equal(kind, "codes")) {
        return code_is_raised(name);
    }
    if (g_str_equal(kind, "listed")) {
        g_autofree char *line = g_strdup_printf("\n  %s ", name);
        return strstr(text, line);
    }
    if (g_str_equal(kind, "columns")) {
        g_autofree char *header = g_strndup(text, strcspn(text, "\r\n"));
        g_auto(GStrv) columns = g_strsplit(header, ",", -1);
        return g_strv_contains((const char *const *)columns, name);
    }
    g_autoptr(json_t) json = json_loads(text, JSON_DISABLE_EOF_CHECK, NULL);
    if (g_str_equal(kind, "format")) {
        return g_strcmp0(json_string_value(json_at(json, "format")), name) == 0;
    }
    cr_assert(g_str_has_prefix(kind, "fields "), "unknown kind of line: %s", kind);
    const char *path = kind + strlen("fields ");
    return json_object_get(g_str_equal(path, ".") ? json : json_at(json, path), name);
}

static void check_names(const char *source, const char *text, const char *line)
{
    g_auto(GStrv) parts = g_strsplit(line, ": ", 2);
    cr_assert(text && parts[1], "names.txt: %s", line);
    g_auto(GStrv) names = g_strsplit(parts[1], " ", -1);
    for (char **name = names; *name; name++) {
        cr_expect(has_name(text, parts[0], *name), "%s: %s: %s is gone", source, parts[0], *name);
    }
}

static void check_release(const char *folder)
{
    g_autoptr(Scratch) scratch = scratch_new();
    copy_files(scratch, folder);
    g_autofree char *names = program_file(scratch, "names.txt"), *text = NULL;
    g_auto(GStrv) lines = g_strsplit(names, "\n", -1);
    const Surroundings without_gnuplot = {.path = "/nonexistent"};
    const char *source = NULL;
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "$ ")) {
            source = *line + 2;
            g_auto(Ran) ran = program_run_in(scratch, without_gnuplot, 0, source);
            g_free(text);
            text = g_steal_pointer(&ran.out);
            if (g_str_has_prefix(source,
                                 "tune ")) { /* its old answer fails a drill, and no change has no effects */
                g_autofree char *undrilled = g_strconcat(source, " --drills none", NULL);
                g_auto(Ran) again = program_run_in(scratch, without_gnuplot, 0, undrilled);
                g_free(text);
                text = g_steal_pointer(&again.out);
            }
        } else if (g_str_has_prefix(*line, "< ")) {
            source = *line + 2;
            g_free(text);
            text = program_file(scratch, source);
        } else if (**line) {
            check_names(source, text, *line);
        }
    }
}

Test(compatibility, release_0_1)
{
    check_release(RELEASES "/0.1");
}

Test(compatibility, release_0_2)
{
    check_release(RELEASES "/0.2");
}
