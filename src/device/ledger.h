// The host's copy of its open journals: which devices to visit, and where their data belongs. One small file
// for each run, in $XDG_STATE_HOME/sonde, locked for as long as its recording lives.
#pragma once

#include "base/array.h"

enum { LEDGER_VERSION = 1 };

struct ledger_entry {
  char *address, *ssh_config, *identity;
  char *folder;           // on the device
  char *capture, *target; // an absolute path, and the target's name in it
  char *path;             // of the entry itself
  int lock;               // -1 when a living Sonde holds it
};

typedef ARRAY(struct ledger_entry) ledger;

// Takes over the entry's strings, whatever the result, and holds its lock.
bool ledger_add(struct ledger_entry *entry, struct error *error);
// Locks each entry that nobody holds.
bool ledger_load(ledger *entries, struct error *error);
void ledger_remove(const struct ledger_entry *entry);
void ledger_entry_free(struct ledger_entry *entry);
void ledger_free(ledger *entries);
