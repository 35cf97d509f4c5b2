/* A patch as a Kustomize overlay that builds by itself, on a copy of the objects that change. */
#pragma once

#include "sim/input/settings/patch.h"

#define KUSTOMIZE_FILE "kustomization.yaml"
#define KUSTOMIZE_BASE_FILE "kustomize-base.yaml"

void kustomize_append_overlay(GString *text, const Patch *patch);

/* As they were written, without what the API server added to them. */
void kustomize_append_base(GString *text, const Patch *patch);
