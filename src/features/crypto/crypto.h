/* crypto.h: for a process that is about to lose sight of the system's libraries. */
#pragma once

/* Loads OpenSSL now, if this build uses it. A failure is reported when a script needs it. */
void crypto_load_ahead(void);
