/* The flags are what counts: --set, --vary, --expect, --load and the rest. After them stands the name of a
 * file of manifests. */
#include "sim/input/settings/patch.h"
#include "sim/input/settings/vary.h"
#include "sim/output/formats/yaml_out.h"
#include "test/fuzz/short_run.h"

/* The last value of each axis. */
static Value *last_point(const GPtrArray *axes)
{
    Value *settings = value_new_map((Origin){"--vary", 0});
    for (guint i = 0; i < axes->len; i++) {
        const Vary *axis = axes->pdata[i];
        g_assert_true(!axis->is_range ||
                      (isfinite(axis->low) && isfinite(axis->high) && axis->low <= axis->high));
        g_assert_true(axis->values ? value_count(axis->values) > 0 : axis->is_range);
        value_put(settings, axis->path,
                  axis->values ? value_ref(value_at(axis->values, value_count(axis->values) - 1))
                               : vary_value_at(axis, axis->high));
    }
    return settings;
}

/* Settings that resolve can be written as patches. */
static void check_patch(const Inputs *inputs, const Value *settings)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Patch) patch = patch_new(inputs, settings, &error);
    g_assert_no_error(error);
    for (guint i = 0; i < patch->objects->len; i++) {
        g_free(yaml_block(((const ObjectPatch *)patch->objects->pdata[i])->changes));
    }
}

bool fuzz_one(const FuzzInput *input)
{
    g_autofree char *file = g_strstrip(g_strdup(input->bytes));
    InputOptions typed = input->options.inputs;
    typed.files = (char *[]){file, NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) axes = vary_parse_all(input->options.vary, NULL, &error);
    g_autoptr(Inputs) inputs = axes ? inputs_load(&typed, &error) : NULL;
    if (!fuzz_verdict(inputs, error)) {
        return false;
    }
    g_autoptr(Value) settings = last_point(axes);
    if (!short_run(inputs, axes->len > 0 ? &(Policy){.settings = settings} : NULL, &input->options)) {
        return false;
    }
    check_patch(inputs, settings);
    return true;
}
