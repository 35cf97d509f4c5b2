#include "sim/output/common/shared_json.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/patches/patch_text.h"

static json_t *of_patches(const Patch *patch)
{
    json_t *array = json_array();
    for (guint i = 0; patch && i < patch->objects->len; i++) {
        const ObjectPatch *object = patch->objects->pdata[i];
        g_autofree char *file = patch_file_name(i);
        json_array_append_new(array, json_pack("{so ss so ss so}", "object", json_text(object->label), "file",
                                               file, "moved_from", json_text(object->moved_from), "type",
                                               patch_type_name(object->type), "patch",
                                               json_of_value(object->changes)));
    }
    return array;
}

static json_t *of_helm(const Patch *patch)
{
    json_t *array = json_array();
    for (guint i = 0; patch && i < patch->helm->len; i++) {
        const HelmValues *helm = patch->helm->pdata[i];
        g_autofree char *file = helm_file_name(patch, i);
        json_t *object = json_object();
        json_put(object, "workload", json_text(helm->workload));
        json_put(object, "file", json_text(file));
        json_put(object, "values", json_of_value(helm->values));
        json_put(object, "unchecked", json_text(helm->unchecked));
        json_put(object, "no_key", json_sentences(helm->keyless));
        json_put(object, "side_effects", json_sentences(helm->side_effects));
        json_array_append_new(array, object);
    }
    return array;
}

void json_put_patch(json_t *object, const Patch *patch)
{
    json_put(object, "patches", of_patches(patch));
    json_put(object, "helm", of_helm(patch));
    json_put(object, "outside_manifests", patch ? json_of_value(patch->elsewhere) : json_object());
}
