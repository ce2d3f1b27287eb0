// What is said when memory runs out. Nothing can be allocated by then.
#pragma once

// Ends the program with that message from now on. `words` is its command line.
void exhaustion_install(char *const *words);
