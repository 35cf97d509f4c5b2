#include "sim/output/patches/patch_text.h"

#include "sim/output/formats/yaml_out.h"
#include "sim/spec/shell.h"

const char *patch_type_name(PatchType type)
{
    static const char *const NAMES[] = {
        [PATCH_MERGE] = "merge", [PATCH_STRATEGIC] = "strategic", [PATCH_JSON] = "json"};
    return NAMES[type];
}

void patch_append_object(GString *text, const ObjectPatch *patch)
{
    g_autofree char *yaml = yaml_block(patch->changes);
    yaml_append_comment(text, "For `kubectl patch --type %s`, on %s alone.", patch_type_name(patch->type),
                        patch->label);
    g_string_append(text, yaml);
}

char *patch_file_name(size_t index)
{
    return index == 0 ? g_strdup("patch.yaml") : g_strdup_printf("patch-%zu.yaml", index + 1);
}

char *patch_command(const ObjectPatch *patch, const char *path)
{
    const Value *metadata = value_get(patch->written, "metadata");
    const char *namespace_name = value_string(value_get(metadata, "namespace"));
    /* With its version and group, since the patch is for that version, and a kind may have a namesake. */
    g_auto(GStrv) api = g_strsplit(patch->api_version, "/", 2);
    g_autofree char *object =
        g_strdup_printf("%s%s%s.%s/%s", value_string(value_get(patch->written, "kind")), api[1] ? "." : "",
                        api[1] ? api[1] : "", api[0], value_string(value_get(metadata, "name")));
    GString *command = g_string_new("kubectl patch");
    shell_append_word(command, object);
    if (namespace_name && *namespace_name) {
        g_string_append(command, " -n");
        shell_append_word(command, namespace_name);
    }
    g_string_append_printf(command, " --type %s --patch-file", patch_type_name(patch->type));
    shell_append_word(command, path);
    return g_string_free(command, FALSE);
}

char *helm_file_name(const Patch *patch, size_t index)
{
    if (value_count(((const HelmValues *)patch->helm->pdata[index])->values) == 0) {
        return NULL;
    }
    return index == 0 ? g_strdup("helm-values.yaml") : g_strdup_printf("helm-values-%zu.yaml", index + 1);
}

char *helm_check_sentence(const HelmValues *helm)
{
    return helm->unchecked
               ? g_strdup_printf("Unchecked, and for the layout of `helm create`: %s.", helm->unchecked)
               : g_strdup("Checked with `helm template`, on top of the chart's default values.");
}

GPtrArray *helm_warnings(const HelmValues *helm)
{
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < helm->keyless->len; i++) {
        g_ptr_array_add(warnings, g_strdup_printf("%s %s. The result needs that change too.",
                                                  helm->unchecked ? "That layout has no key for"
                                                                  : "The chart has no usual key for",
                                                  (const char *)helm->keyless->pdata[i]));
    }
    for (guint i = 0; i < helm->side_effects->len; i++) {
        g_ptr_array_add(warnings, g_strdup_printf("These values also change %s, which was not simulated.",
                                                  (const char *)helm->side_effects->pdata[i]));
    }
    return warnings;
}
