#include "sim/input/settings/helm_chart.h"

#include <gio/gio.h>
#include <string.h>

#include "sim/input/document/yaml_text.h"

bool helm_chart_check(const char *chart, GError **error)
{
    g_autofree char *file = chart ? g_build_filename(chart, "Chart.yaml", NULL) : NULL;
    if (file && !g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--chart: there is no %s, expected the folder of a Helm chart", file);
        return false;
    }
    return true;
}

static char *run_template(const HelmRelease *release, const char *values, GError **error)
{
    g_autofree char *folder = g_canonicalize_filename(release->chart, NULL);
    g_autoptr(GSubprocess) helm = g_subprocess_new(
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE,
        error, "helm", "template", "--values", "-", "--namespace",
        release->namespace_name ? release->namespace_name : "default", "--", release->name, folder, NULL);
    g_autofree char *text = NULL;
    g_autofree char *complaints = NULL;
    if (!helm || !g_subprocess_communicate_utf8(helm, values, NULL, &text, &complaints, error)) {
        return NULL;
    }
    if (!g_subprocess_get_successful(helm)) {
        const char *said = strstr(complaints, "Error: ");
        said = said ? said + strlen("Error: ") : complaints;
        const char *gap = strstr(said, "\n\n");
        g_autofree char *reason = g_strndup(said, gap ? (size_t)(gap - said) : strlen(said));
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "%s", g_strdelimit(g_strstrip(reason), "\n", ' '));
        return NULL;
    }
    return g_steal_pointer(&text);
}

GPtrArray *helm_chart_render(const HelmRelease *release, const char *values, GError **error)
{
    g_autofree char *text = run_template(release, values, error);
    g_autoptr(Value) objects =
        text ? yaml_text_documents(text, g_intern_static_string("its output"), NULL, error) : NULL;
    if (!objects) {
        g_prefix_error(error, "`helm template` failed: ");
        return NULL;
    }
    GPtrArray *manifests = g_ptr_array_new_with_free_func((GDestroyNotify)manifest_free);
    for (size_t i = 0; i < value_count(objects); i++) {
        g_autoptr(GError) unreadable = NULL; /* then no object is found to compare with */
        Manifest *manifest = manifest_new(value_at(objects, i), &unreadable);
        if (manifest) {
            g_ptr_array_add(manifests, manifest);
        }
    }
    return manifests;
}
