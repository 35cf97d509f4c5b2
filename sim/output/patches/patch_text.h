/* A patch as users take it away: YAML, and the command that applies it. Names stay text in both. */
#pragma once

#include "sim/input/settings/patch.h"

#define PATCH_NO_CHANGES "# No manifest changes.\n"

/* As `kubectl patch --type` takes it. */
const char *patch_type_name(PatchType type);

/* One YAML document, under a comment that says what it is for. */
void patch_append_object(GString *text, const ObjectPatch *patch);

/* "patch.yaml", "patch-2.yaml", ... For the caller to free, like all below. */
char *patch_file_name(size_t index);

/* The kubectl command that applies an object's patch from the file at `path` to the cluster. */
char *patch_command(const ObjectPatch *patch, const char *path);

/* "helm-values.yaml", "helm-values-2.yaml", ... NULL where there are no values. */
char *helm_file_name(const Patch *patch, size_t index);

/* Whether the values were checked; and a sentence for each change that they miss or add. */
char *helm_check_sentence(const HelmValues *helm);
GPtrArray *helm_warnings(const HelmValues *helm);
