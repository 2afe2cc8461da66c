/* Numbers that the environment sets. */
#pragma once

/* Gives `otherwise` if the variable is unset, or is not a whole number of at least `least`, which
 * the log then says. A number above `most` counts as that. */
long setting_number(const char *variable, long least, long most, long otherwise);
