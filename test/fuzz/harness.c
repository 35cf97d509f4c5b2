#include "test/fuzz/harness.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <gsl/gsl_errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/cli/flags.h"

/* libFuzzer hands its callbacks no context. */
static struct {
    char *folder, *home;
    bool running, input_says_null;
} process;

static void remove_folder(void)
{
    g_autoptr(GDir) folder = g_dir_open(process.folder, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(process.folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(process.folder);
}

/* Of two with one name, the first is taken. */
static void link_manifests(void)
{
    glob_t found;
    g_assert(glob(SOURCE_DIR "/scenarios/*/*.yaml", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *link = g_strconcat(process.folder, strrchr(found.gl_pathv[i], '/'), NULL);
        g_assert(symlink(found.gl_pathv[i], link) == 0 || errno == EEXIST);
    }
    globfree(&found);
}

static void prepare(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    gsl_set_error_handler_off();
    g_assert(freopen("/dev/null", "r", stdin));
    process.home = g_get_current_dir();
    process.folder = g_dir_make_tmp("hpasim-fuzz-XXXXXX", NULL);
    g_assert(process.folder);
    atexit(remove_folder);
    link_manifests();
}

bool fuzz_is_outside(const char *path)
{
    return process.running && (g_path_is_absolute(path) || strstr(path, ".."));
}

char *fuzz_save(const FuzzInput *input, char *name)
{
    FILE *file = fopen(name, "wb");
    g_assert(file && fwrite(input->bytes, 1, input->size, file) == input->size && fclose(file) == 0);
    return name;
}

void fuzz_check_error(bool accepted, const GError *error)
{
    if (accepted) {
        g_assert_no_error(error);
    } else {
        g_assert_error(error, HPASIM_ERROR, ERROR_INPUT);
        g_assert_cmpstr(error->message, !=, "");
        g_debug("refused: %s", error->message);
        if (strstr(error->message, "(null)") && !process.input_says_null) {
            g_error("a NULL was printed: %s", error->message);
        }
    }
}

/* Moves `input` past the lines that are flags. */
static GStrv take_arguments(FuzzInput *input)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add(arguments, "fuzz");
    while (g_str_has_prefix(input->bytes, "--") && g_ascii_isalpha(input->bytes[2])) {
        g_autofree char *line = g_strndup(input->bytes, strcspn(input->bytes, "\n"));
        const size_t taken = MIN(strlen(line) + 1, input->size);
        g_strv_builder_add(arguments, line);
        input->bytes += taken;
        input->size -= taken;
    }
    return g_strv_builder_end(arguments);
}

static bool feed_with_flags(FuzzInput input)
{
    g_auto(GStrv) arguments = take_arguments(&input);
    g_auto(Typed) typed = {0};
    g_autoptr(GError) error = NULL;
    const FlagSet all_but_writing = ~(FLAG(OUT) | FLAG(EXPORT));
    const bool read =
        flags_parse(arguments, all_but_writing, &typed, &error) && flags_read(&typed, &input.options, &error);
    input.options.style.width = 100;
    return fuzz_verdict(read, error) && fuzz_one(&input);
}

/* libFuzzer learns the word from our search for it. */
static bool says_null(const GString *bytes)
{
    bool found = false;
    for (size_t at = 0; at < bytes->len; at += strlen(bytes->str + at) + 1) {
        found = found || strstr(bytes->str + at, "(null)");
    }
    return found;
}

bool fuzz_feed(const uint8_t *data, size_t size)
{
    if (!process.folder) {
        prepare();
    }
    g_autoptr(GString) bytes = g_string_new_len((const char *)data, (gssize)size);
    g_assert(chdir(process.folder) == 0);
    process.running = true;
    process.input_says_null = says_null(bytes);
    const bool accepted = feed_with_flags((FuzzInput){.bytes = bytes->str, .size = size});
    process.running = false;
    g_assert(chdir(process.home) == 0);
    return accepted;
}
