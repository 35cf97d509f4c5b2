#include "sim/output/patches/patch_text.h"

#include "sim/output/formats/yaml_out.h"
#include "sim/spec/shell.h"

void patch_append_object(GString *text, const ObjectPatch *patch)
{
    g_autofree char *yaml = yaml_block(patch->changes);
    yaml_append_comment(text, "For `kubectl patch --type merge`, on %s alone.", patch->label);
    g_string_append(text, yaml);
}

char *patch_file_name(size_t index)
{
    return index == 0 ? g_strdup("patch.yaml") : g_strdup_printf("patch-%zu.yaml", index + 1);
}

char *patch_command(const ObjectPatch *patch, const char *path)
{
    const Value *metadata = value_get(patch->changes, "metadata");
    const char *namespace_name = value_string(value_get(metadata, "namespace"));
    /* With its version and group, since the patch is for that version, and a kind may have a namesake. */
    g_auto(GStrv) api = g_strsplit(value_string(value_get(patch->changes, "apiVersion")), "/", 2);
    g_autofree char *object =
        g_strdup_printf("%s%s%s.%s/%s", value_string(value_get(patch->changes, "kind")), api[1] ? "." : "",
                        api[1] ? api[1] : "", api[0], value_string(value_get(metadata, "name")));
    GString *command = g_string_new("kubectl patch");
    shell_append_word(command, object);
    if (namespace_name && *namespace_name) {
        g_string_append(command, " -n");
        shell_append_word(command, namespace_name);
    }
    g_string_append(command, " --type merge --patch-file");
    shell_append_word(command, path);
    return g_string_free(command, FALSE);
}
