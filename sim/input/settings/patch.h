/* Settings as changes to the user's manifests: a patch for each object, which holds only what changes in it.
 *
 * A patch starts from the object as it was written, so it also holds what --set changed. It stays in that
 * object's API version, unless that version has no field for a change. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/input/settings/helm_values.h"
#include "sim/input/settings/object_diff.h"

typedef struct {
    char *label;             /* "Kind/name" */
    const Value *written;    /* the whole object */
    const Value *whole;      /* likewise, with the changes */
    const char *api_version; /* of the patch */
    PatchType type;
    const Value *changes;        /* the patch of that type */
    const Value *operations;     /* the same as a JSON patch, whatever the type */
    const Value *before, *after; /* its `spec`, both in the newest version */
    char *moved_from;            /* the written version, if the patch has to leave it; else NULL */
    bool served;                 /* clusters still serve the patch's version */
} ObjectPatch;

typedef struct {
    GPtrArray *objects; /* of ObjectPatch: autoscalers first */
    GPtrArray *helm;    /* of HelmValues, by workload */
    Value *elsewhere;   /* a map of the settings that live in no manifest */
    bool holds_options; /* --set changed one of the objects */
} Patch;

/* `settings`, a map of paths to values or NULL, must be such that inputs_resolve takes them. */
Patch *patch_new(const Inputs *inputs, const Value *settings, GError **error);

/* The same for a policy's settings, on the objects that the policy leaves. */
Patch *patch_of_policy(const Inputs *inputs, const Policy *policy, GError **error);

/* With values for Helm too. `chart` is the folder of --chart, or NULL; helm_chart_check() fails sooner on a
 * wrong one. */
Patch *patch_new_with_helm(const Inputs *inputs, const Value *settings, const char *chart, GError **error);
void patch_free(Patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Patch, patch_free)
