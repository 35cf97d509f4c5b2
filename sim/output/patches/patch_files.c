#include "sim/output/formats/yaml_out.h"
#include "sim/output/patches/kustomize.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/patches/patch_text.h"

static void add_patches(ResultFiles *files, const Patch *patch)
{
    for (size_t i = 0; i < MAX(patch->objects->len, 1); i++) {
        g_autofree char *name = patch_file_name(i);
        GString *text = result_files_add(files, name, g_string_new(NULL));
        if (patch->objects->len > 1) {
            g_string_printf(text, "# This is patch %zu of %u; the answer needs them all.\n", i + 1,
                            patch->objects->len);
        }
        if (patch->objects->len == 0) {
            g_string_append(text, PATCH_NO_CHANGES "{}\n");
        } else {
            patch_append_object(text, patch->objects->pdata[i]);
        }
    }
}

static void append_helm_values(GString *text, const HelmValues *helm)
{
    g_autofree char *check = helm_check_sentence(helm);
    g_autoptr(GPtrArray) warnings = helm_warnings(helm);
    g_autofree char *yaml = yaml_block(helm->values);
    yaml_append_comment(text, "Add these to the Helm values of %s.", helm->workload);
    yaml_append_comment(text, "%s", check);
    for (guint i = 0; i < warnings->len; i++) {
        yaml_append_comment(text, "%s", (const char *)warnings->pdata[i]);
    }
    g_string_append(text, yaml);
}

void patch_files_add(ResultFiles *files, const Patch *patch)
{
    add_patches(files, patch);
    if (patch->objects->len > 0) {
        kustomize_append_component(result_files_add(files, KUSTOMIZE_FILE, g_string_new(NULL)), patch);
    }
    for (guint i = 0; i < patch->helm->len; i++) {
        g_autofree char *name = helm_file_name(patch, i);
        if (name) {
            append_helm_values(result_files_add(files, name, g_string_new(NULL)), patch->helm->pdata[i]);
        }
    }
}
