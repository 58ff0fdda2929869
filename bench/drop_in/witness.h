/* barrier-sweep starts each rank of a user's program through `barrier-run --witness`, since a
 * launcher may end with status 0 when its job was cut short, and tells nothing of a suspension. */
#pragma once

/* Runs the command as a child, and ends as that does. Its words are percent-encoded after a first
 * letter, so that no launcher takes one for its own. Lines on standard error, each after `mark`,
 * tell the sweep "began", "suspended", "interrupted" and "ended" with the status. */
__attribute__((noreturn)) void run_as_witness(const char* mark, char** words);
