// What marks a SQLite database as Sonde's own export.
#pragma once

enum {
  DATABASE_APPLICATION_ID = 0x536F6E64, // "Sond"
  DATABASE_VERSION = 1,                 // its user_version. A new table or column does not change it
};
