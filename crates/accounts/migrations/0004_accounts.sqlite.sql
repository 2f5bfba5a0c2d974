CREATE TABLE accounts_account (
  id         INTEGER NOT NULL PRIMARY KEY,
  phone      TEXT,
  email      TEXT,
  legal_name TEXT,
  legal_id   TEXT,
  subject    TEXT,
  version    INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX accounts_account_uk_phone ON accounts_account (phone);
CREATE UNIQUE INDEX accounts_account_uk_subject ON accounts_account (subject);

CREATE TABLE accounts_code (
  phone         TEXT    NOT NULL PRIMARY KEY,
  code_hash     TEXT    NOT NULL,
  wrong_guesses INTEGER NOT NULL,
  expires_at    INTEGER NOT NULL,
  created_at    INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL
) STRICT;
CREATE INDEX accounts_code_idx_expiry ON accounts_code (expires_at);

CREATE TABLE accounts_session (
  id            INTEGER NOT NULL PRIMARY KEY,
  member_id     INTEGER NOT NULL,
  secret_hash   TEXT    NOT NULL,
  current_turn  TEXT    NOT NULL,
  previous_turn TEXT,
  expires_at    INTEGER NOT NULL,
  created_at    INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL
) STRICT;
CREATE INDEX accounts_session_idx_member ON accounts_session (member_id);
CREATE INDEX accounts_session_idx_expiry ON accounts_session (expires_at);

CREATE TABLE accounts_service_key (
  id          INTEGER NOT NULL PRIMARY KEY,
  name        TEXT    NOT NULL,
  secret_hash TEXT    NOT NULL,
  scopes_json TEXT    NOT NULL,
  grants_json TEXT    NOT NULL,
  status      INTEGER NOT NULL,
  version     INTEGER NOT NULL,
  created_at  INTEGER NOT NULL,
  updated_at  INTEGER NOT NULL
) STRICT;

CREATE TABLE accounts_operator (
  id            INTEGER NOT NULL PRIMARY KEY,
  username      TEXT    NOT NULL,
  password_hash TEXT    NOT NULL,
  role_code     INTEGER NOT NULL,
  shop_id       INTEGER,
  status        INTEGER NOT NULL,
  version       INTEGER NOT NULL,
  created_at    INTEGER NOT NULL,
  updated_at    INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX accounts_operator_uk_username ON accounts_operator (username);

CREATE TABLE accounts_operator_session (
  id          INTEGER NOT NULL PRIMARY KEY,
  operator_id INTEGER NOT NULL,
  secret_hash TEXT    NOT NULL,
  expires_at  INTEGER NOT NULL,
  created_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX accounts_operator_session_idx_operator ON accounts_operator_session (operator_id);
CREATE INDEX accounts_operator_session_idx_expiry ON accounts_operator_session (expires_at);
