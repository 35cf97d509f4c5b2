/* A patch as the commands hand it over: files, a part of the screen, and JSON. */
#pragma once

#include "sim/input/settings/patch.h"
#include "sim/output/common/result_folder.h"
#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/screen.h"

/* Adds a patch file for each object, a Kustomize component of them, and any values for Helm. */
void patch_files_add(ResultFiles *files, const Patch *patch);

/* What changes, and how to apply it. `folder` is where the files are, or NULL if none were written. */
void patch_screen_draw(Screen *screen, const Patch *patch, const char *folder);

/* A line for each field that changes, in an array that owns them. */
GPtrArray *patch_change_lines(const Patch *patch);

/* A map of settings, each as --set takes it. Nothing if it is empty. */
void patch_settings_draw(Screen *screen, const char *heading, const Value *settings);

/* Puts `patches`, `helm` and `outside_manifests`. `patch` may be NULL. */
void json_put_patch(json_t *object, const Patch *patch);
