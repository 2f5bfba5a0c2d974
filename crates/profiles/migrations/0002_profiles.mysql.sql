-- The remainder by a prime mixes every bit of the id. HASH(id) and KEY(id) both leave most of the
-- 16 partitions empty when Snowflake ids are made at a low rate.
CREATE TABLE profiles_profile (
  id           BIGINT         NOT NULL COMMENT 'The member id: given by the team, or a Snowflake id',
  nickname     VARCHAR(64)    NULL     COMMENT 'The name shown to others',
  nickname_key VARBINARY(512) NULL     COMMENT 'The nickname in lower case and half width, for prefix search',
  avatar_url   VARCHAR(1024)  NULL     COMMENT 'The picture shown to others',
  gender       TINYINT        NOT NULL COMMENT '0 unknown, 1 male, 2 female, 3 undisclosed',
  birthday     DATE           NULL     COMMENT 'The date of birth',
  country      CHAR(2)        NULL     COMMENT 'ISO 3166-1 alpha-2 code',
  province     CHAR(6)        NULL     COMMENT 'GB/T 2260 code',
  city         CHAR(6)        NULL     COMMENT 'GB/T 2260 code',
  signature    VARCHAR(255)   NULL     COMMENT 'A few words shown to others',
  has_phone    TINYINT        NOT NULL COMMENT '1 if the account has a phone, else 0',
  completeness SMALLINT       NOT NULL COMMENT 'The weights of the filled fields, 0 to 100',
  status       TINYINT        NOT NULL COMMENT '1 active, 2 deactivated, 3 disabled, 4 erased',
  has_left     TINYINT        NOT NULL COMMENT '1 while the member wants to be deactivated, also under a ban, else 0',
  version      BIGINT         NOT NULL COMMENT 'Starts at 1 and rises with each change',
  created_at   DATETIME(3)    NOT NULL COMMENT 'When the member was created, UTC',
  updated_at   DATETIME(3)    NOT NULL COMMENT 'When the profile last changed, UTC',
  PRIMARY KEY (id),
  KEY idx_nickname (nickname_key, id),
  KEY idx_city (city, id),
  KEY idx_completeness (completeness, id),
  KEY idx_creation (created_at, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'What is shown of a member'
PARTITION BY HASH (id MOD 4093) PARTITIONS 16;

CREATE TABLE profiles_extension (
  member_id      BIGINT      NOT NULL COMMENT 'The member',
  extra_json     MEDIUMTEXT  NOT NULL COMMENT 'The extension fields as they were written: a flat JSON object',
  schema_version BIGINT      NOT NULL COMMENT 'The version of the field definitions at the last write',
  tags_json      TEXT        NOT NULL COMMENT 'The operator tags: a JSON list of names, or of name and expires_at',
  tag_expires_at DATETIME(3) NULL     COMMENT 'When the first of those tags expires, UTC',
  created_at     DATETIME(3) NOT NULL COMMENT 'When the member last changed a field or tag here, which replaces the row, UTC',
  PRIMARY KEY (member_id),
  KEY idx_tag_expiry (tag_expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'Extension fields and operator tags, for members who have any'
PARTITION BY HASH (member_id MOD 4093) PARTITIONS 16;

CREATE TABLE profiles_term (
  member_id  BIGINT      NOT NULL COMMENT 'The member',
  term       VARCHAR(22) NOT NULL COMMENT 'A hash of a filter and its value: a tag, a searchable field, or a status but active',
  expires_at DATETIME(3) NULL     COMMENT 'When it stops being true, UTC',
  created_at DATETIME(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (member_id, term),
  KEY idx_term (term, member_id, expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The index by which operators filter members'
PARTITION BY HASH (member_id MOD 4093) PARTITIONS 16;

CREATE TABLE profiles_score_count (
  lane         SMALLINT    NOT NULL COMMENT 'A writer picks 0 to 15 at random, so that writers seldom wait; 16 holds repairs',
  completeness SMALLINT    NOT NULL COMMENT 'The score, 0 to 100',
  members      BIGINT      NOT NULL COMMENT 'Summed over the lanes: the members with this score, but for the erased',
  created_at   DATETIME(3) NOT NULL COMMENT 'When the row was made, UTC',
  updated_at   DATETIME(3) NOT NULL COMMENT 'When it was last added to, UTC',
  PRIMARY KEY (lane, completeness)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The distribution of completeness';

CREATE TABLE profiles_reindex (
  id             BIGINT      NOT NULL COMMENT 'The version of the field definitions that called for it',
  last_member_id BIGINT      NOT NULL COMMENT 'Members up to this id are done',
  created_at     DATETIME(3) NOT NULL COMMENT 'When it was ordered, UTC',
  updated_at     DATETIME(3) NOT NULL COMMENT 'When it last advanced, UTC',
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The recomputation of scores and terms that is under way, if any';

CREATE TABLE profiles_bulk_edit (
  id             BIGINT       NOT NULL COMMENT 'Snowflake id',
  actor          VARCHAR(64)  NOT NULL COMMENT 'Who ordered it, as in the audit record',
  source_address VARCHAR(45)  NULL     COMMENT 'Their IP address',
  reason         VARCHAR(255) NOT NULL COMMENT 'Why, in their words',
  changes_json   MEDIUMTEXT   NOT NULL COMMENT 'The patch for each member',
  filter_json    TEXT         NOT NULL COMMENT 'The filter that selects the members; JSON null for a list',
  cursor_json    TEXT         NOT NULL COMMENT 'How far the present stage has come',
  status         TINYINT      NOT NULL COMMENT '1 selecting, 2 running, 3 finished, 4 cancelled',
  detail         VARCHAR(255) NULL     COMMENT 'Why it was cancelled',
  total          BIGINT       NOT NULL COMMENT 'The members selected so far',
  changed        BIGINT       NOT NULL COMMENT 'Of those, how many were changed',
  unchanged      BIGINT       NOT NULL COMMENT 'How many were already as asked',
  failed         BIGINT       NOT NULL COMMENT 'How many were refused',
  created_at     DATETIME(3)  NOT NULL COMMENT 'When it was ordered, UTC',
  updated_at     DATETIME(3)  NOT NULL COMMENT 'When it last advanced, UTC',
  PRIMARY KEY (id),
  KEY idx_status (status, updated_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'One patch for many members';

CREATE TABLE profiles_bulk_result (
  bulk_edit_id BIGINT       NOT NULL COMMENT 'The bulk edit',
  member_id    BIGINT       NOT NULL COMMENT 'One of its members',
  outcome      TINYINT      NOT NULL COMMENT '0 pending, 1 changed, 2 unchanged, 3 failed',
  detail       VARCHAR(500) NULL     COMMENT 'Why it failed',
  created_at   DATETIME(3)  NOT NULL COMMENT 'When the member was selected, UTC',
  updated_at   DATETIME(3)  NOT NULL COMMENT 'When the outcome was set, UTC',
  PRIMARY KEY (bulk_edit_id, member_id),
  KEY idx_outcome (bulk_edit_id, outcome, member_id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'What a bulk edit did to each member';
