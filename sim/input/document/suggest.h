/* What a mistyped word was probably meant to be. Lists of words end with NULL. */
#pragma once

/* The word that is fewest slips of the keyboard away, or NULL if none is near. */
const char *suggest_nearest(const char *typed, const char *const *words);

/* The end of a message: `did you mean "b"?`, else `expected a, b or c`. For the caller to free. */
char *suggest_text(const char *typed, const char *const *words);
