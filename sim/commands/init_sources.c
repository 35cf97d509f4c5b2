#include "sim/commands/init_sources.h"

#include <stdlib.h>

#include "sim/input/document/text_file.h"
#include "sim/input/manifests/manifest_files.h"
#include "sim/output/formats/yaml_out.h"

/* Not the others, since a rendered chart also has Secrets. */
static void copy_if_relevant(const Value *object, GString *copy)
{
    g_autoptr(GError) reported_later = NULL;
    g_autoptr(Manifest) manifest = manifest_new(object, &reported_later);
    if (manifest) {
        g_autofree char *yaml = yaml_block(object);
        g_string_append_printf(copy, "---\n%s", yaml);
    }
}

bool init_sources_read(InitSources *sources, char **operands, GError **error)
{
    const Origin origin = {text_file_name(operands[0]), 0};
    Value *objects = sources->objects = value_new_list(origin);
    g_autoptr(Value) scenario = value_new_map(origin);
    g_autoptr(GPtrArray) for_a_run = g_ptr_array_new_with_free_func(g_free);
    sources->piped = g_string_new(NULL);
    for (; *operands; operands++) {
        const size_t first = value_count(objects);
        if (!manifest_files_read(*operands, objects, for_a_run, NULL, error)) {
            return false;
        }
        for (size_t i = text_file_is_pipe(*operands) ? first : SIZE_MAX; i < value_count(objects); i++) {
            copy_if_relevant(value_at(objects, i), sources->piped);
        }
    }
    sources->inputs = inputs_from_values(&(InputValues){scenario, objects, "."}, &(InputOptions){0}, error);
    return sources->inputs != NULL;
}

void init_sources_clear(InitSources *sources)
{
    g_clear_pointer(&sources->inputs, inputs_free);
    g_clear_pointer(&sources->objects, value_unref);
    if (sources->piped) {
        g_string_free(sources->piped, TRUE);
    }
}

/* The names of the folders from the root to this one. Links are resolved, as ".." does not go back along
 * them. */
static GStrv steps_to(const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *absolute = g_canonicalize_filename(real ? real : folder, NULL);
    return g_strsplit(absolute + 1, "/", -1);
}

static char *path_from(const char *folder, const char *path)
{
    const bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *parent = is_folder ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *file = is_folder ? NULL : g_path_get_basename(path);
    g_auto(GStrv) from = steps_to(folder);
    g_auto(GStrv) to = steps_to(parent);
    size_t shared = 0;
    while (from[shared] && g_strcmp0(from[shared], to[shared]) == 0) {
        shared++;
    }
    g_autoptr(GString) way = g_string_new(NULL);
    for (size_t i = shared; from[i]; i++) {
        g_string_append(way, "../");
    }
    for (size_t i = shared; to[i]; i++) {
        g_string_append_printf(way, "%s/", to[i]);
    }
    const bool needs_dot = way->len == 0 && (!file || g_str_equal(file, "-"));
    return g_strconcat(needs_dot ? "./" : way->str, file, NULL);
}

GStrv init_sources_paths(char **operands, const char *copy, const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (; *operands; operands++) {
        if (!text_file_is_pipe(*operands)) {
            g_ptr_array_add(paths, path_from(folder, *operands));
        }
    }
    if (copy) {
        g_ptr_array_add(paths, path_from(folder, copy));
    }
    return (GStrv)g_ptr_array_free(paths, FALSE);
}
