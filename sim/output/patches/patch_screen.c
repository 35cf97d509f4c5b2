#include "sim/output/common/field_changes.h"
#include "sim/output/formats/yaml_out.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/patches/patch_text.h"

static void draw_object(Screen *screen, const ObjectPatch *patch, size_t index, const char *folder)
{
    screen_heading(screen, "%s", patch->label);
    g_autoptr(Table) table = table_new("ww");
    g_autoptr(GArray) changes = field_changes(patch->before, patch->after);
    for (guint i = 0; i < changes->len; i++) {
        table_add(table, STYLE_PLAIN, "%s", g_array_index(changes, FieldChange, i).path);
        table_add(table, STYLE_PLAIN, "%s", g_array_index(changes, FieldChange, i).change);
    }
    table_draw(table, screen);
    if (patch->moved_from) {
        screen_wrap(screen, STYLE_WARNING, 2,
                    "%s cannot hold this change, so the patch moves the object to %s.", patch->moved_from,
                    patch->api_version);
    }
    screen_heading(screen, "Its patch, of type %s", patch_type_name(patch->type));
    g_autofree char *yaml = yaml_block(patch->changes);
    screen_code(screen, 0, yaml);
    if (folder && patch->served) {
        g_autofree char *name = patch_file_name(index);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *command = patch_command(patch, path);
        screen_heading(screen, "To patch the cluster");
        screen_code(screen, 0, command);
    }
}

GPtrArray *patch_change_lines(const Patch *patch)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < patch->objects->len; i++) {
        const ObjectPatch *object = patch->objects->pdata[i];
        g_autoptr(GArray) changes = field_changes(object->before, object->after);
        for (guint k = 0; k < changes->len; k++) {
            const FieldChange *field = &g_array_index(changes, FieldChange, k);
            sentences_add(lines, "%s: %s %s", object->label, field->path, field->change);
        }
    }
    for (size_t i = 0; i < value_count(patch->elsewhere); i++) {
        g_autofree char *value = yaml_line(value_at(patch->elsewhere, i));
        sentences_add(lines, "%s -> %s", value_key_at(patch->elsewhere, i), value);
    }
    return lines;
}

void patch_settings_draw(Screen *screen, const char *heading, const Value *settings)
{
    if (value_count(settings) > 0) {
        screen_heading(screen, "%s", heading);
    }
    for (size_t i = 0; i < value_count(settings); i++) {
        g_autofree char *value = yaml_line(value_at(settings, i));
        g_autofree char *setting = g_strconcat(value_key_at(settings, i), "=", value, NULL);
        screen_code(screen, 2, setting);
    }
}

static void draw_helm(Screen *screen, const HelmValues *helm)
{
    g_autofree char *check = helm_check_sentence(helm);
    g_autoptr(GPtrArray) warnings = helm_warnings(helm);
    screen_heading(screen, "Helm values for %s", helm->workload);
    if (value_count(helm->values) > 0) {
        g_autofree char *yaml = yaml_block(helm->values);
        screen_code(screen, 0, yaml);
    }
    screen_wrap(screen, helm->unchecked ? STYLE_WARNING : STYLE_FAINT, 2, "%s", check);
    for (guint i = 0; i < warnings->len; i++) {
        screen_item(screen, STYLE_WARNING, warnings->pdata[i]);
    }
}

void patch_screen_draw(Screen *screen, const Patch *patch, const char *folder)
{
    for (guint i = 0; i < patch->objects->len; i++) {
        draw_object(screen, patch->objects->pdata[i], i, folder);
    }
    for (guint i = 0; i < patch->helm->len; i++) {
        draw_helm(screen, patch->helm->pdata[i]);
    }
    patch_settings_draw(screen, "In no manifest: change these in the app or the cluster itself",
                        patch->elsewhere);
    if (patch->holds_options) {
        screen_gap(screen);
        screen_wrap(screen, STYLE_WARNING, 0, "The patch also holds what --set changed in the manifests.");
    }
    if (patch->objects->len > 0 && !folder) {
        screen_gap(screen);
        screen_wrap(
            screen, STYLE_FAINT, 0,
            "--out DIR writes patch.yaml for kubectl and a Kustomize component, and plots cost against "
            "latency.");
    }
}
