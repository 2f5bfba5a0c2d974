CREATE TABLE profiles_profile (
  id         INTEGER NOT NULL PRIMARY KEY,
  nickname   TEXT,
  avatar_url TEXT,
  gender     INTEGER NOT NULL,
  birthday   TEXT,
  country    TEXT,
  province   TEXT,
  city       TEXT,
  signature  TEXT,
  status     INTEGER NOT NULL,
  version    INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
) STRICT;
