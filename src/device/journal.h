// The undo journal of one run on one device. journal.sh is its half on the device, and the authority;
// sources' scripts call that half to change things.
//
// A journal is open (its guard runs, and a thread here renews the lease), then undone (the device's settings
// and processes are back, and the run's data is still there), then removed. Whatever does not get that far is
// left for `sonde restore`.
#pragma once

#include <semaphore.h>

#include "base/threads.h"
#include "device/device.h"
#include "device/ledger.h"
#include "model/notes.h"

struct journal {
  struct device *device;
  struct ledger_entry entry;
  int64_t lease;
  struct task keeper;
  sem_t keeper_stop;
};

// First undoes every abandoned run on the device, so that its state is never taken for the original. Sets the
// device's `folder`; once that is set, the journal must be removed or left, whatever the result.
bool journal_open(struct journal *journal, struct device *device, int64_t lease, const char *capture,
                  const char *target, struct error *error);

enum undo {
  UNDO_DONE,
  UNDO_INCOMPLETE, // every step was tried, and some are still to do
  UNDO_REFUSED,    // the link failed, or the journal is not for this Sonde: the folder must be left alone
};

// These two work on the device's `folder`. Undoing notes what it could not put back exactly.
enum undo journal_undo(struct device *device, note_list *notes, struct error *error);
bool journal_remove(struct device *device, struct error *error);
// Whether the guard has undone the run by itself. False if the device cannot say.
bool journal_has_expired(struct device *device);
// Stops renewing the lease. With `finished`, nothing is left to restore, and the host forgets the run.
void journal_close(struct journal *journal, bool finished);

enum run_state { RUN_GUARDED, RUN_ABANDONED, RUN_FOREIGN };

struct found_run {
  enum run_state state;
  char *folder, *holder;
};

typedef ARRAY(struct found_run) found_runs;

// This user's runs on the device, from any host.
bool journal_find_runs(struct device *device, found_runs *runs, struct error *error);
void found_runs_free(found_runs *runs);
