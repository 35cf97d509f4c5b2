#include "sim/output/common/shared_json.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/patches/patch_text.h"

static json_t *of_patches(const Patch *patch)
{
    json_t *array = json_array();
    for (guint i = 0; patch && i < patch->objects->len; i++) {
        const ObjectPatch *object = patch->objects->pdata[i];
        g_autofree char *file = patch_file_name(i);
        json_array_append_new(array, json_pack("{so ss so so}", "object", json_text(object->label), "file",
                                               file, "moved_from", json_text(object->moved_from), "patch",
                                               json_of_value(object->changes)));
    }
    return array;
}

void json_put_patch(json_t *object, const Patch *patch)
{
    json_put(object, "patches", of_patches(patch));
    json_put(object, "outside_manifests", patch ? json_of_value(patch->elsewhere) : json_object());
}
