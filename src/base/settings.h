/* What the environment sets. An empty variable counts as unset. */
#pragma once

#include <weft.h>

/* Refuses a value that means nothing, for the variables whose readers have no way to fail. */
weft_status check_settings(void);

/* Gives `otherwise` unless the variable is a whole number of at least `least`. One above `most`
 * counts as that. */
long setting_number(const char *variable, long least, long most, long otherwise);
