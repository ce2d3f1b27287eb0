// The fuzz targets. Each takes any bytes, and runs in an empty folder of its own.
#pragma once

#include "base/buffer.h"

// Ends the run as a fault.
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

void sandbox_open(void);
void sandbox_enter(void);
// Empties the folder, and requires that no descriptor was left open.
void sandbox_leave(void);

// Writes the files that are packed in `bytes` under `folder`. What precedes the first heading becomes the
// file `first`. Returns whether there was any heading.
bool unpack_files(struct span bytes, const char *folder, const char *first);
// Makes a SQLite file from text: a line "#TABLE<tab>COLUMN..." and then a line for each row.
void write_database(const char *path, struct span tables);

// Runs commands on `path`, chosen by `bytes`. `format` may be forced on it, or is NULL.
void run_commands(const char *path, const char *format, struct span bytes);
// Only those that read a summary.
void run_reports(const char *path, struct span bytes);

void fuzz_json(struct span bytes);
void fuzz_protobuf(struct span bytes);
void fuzz_archive(struct span bytes);
void fuzz_elf(struct span bytes);
void fuzz_manifest(struct span bytes);
void fuzz_journal(struct span bytes);
void fuzz_summary(struct span bytes);
