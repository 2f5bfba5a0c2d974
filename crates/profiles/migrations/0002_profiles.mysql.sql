-- The remainder by a prime mixes every bit of the id. HASH(id) and KEY(id) both leave most of the
-- 16 partitions empty when Snowflake ids are made at a low rate.
CREATE TABLE profiles_profile (
  id         BIGINT        NOT NULL COMMENT 'The member id: given by the team, or a Snowflake id',
  nickname   VARCHAR(64)   NULL     COMMENT 'The name shown to others',
  avatar_url VARCHAR(1024) NULL     COMMENT 'The picture shown to others',
  gender     TINYINT       NOT NULL COMMENT '0 unknown, 1 male, 2 female, 3 undisclosed',
  birthday   DATE          NULL     COMMENT 'The date of birth',
  country    CHAR(2)       NULL     COMMENT 'ISO 3166-1 alpha-2 code',
  province   CHAR(6)       NULL     COMMENT 'GB/T 2260 code',
  city       CHAR(6)       NULL     COMMENT 'GB/T 2260 code',
  signature  VARCHAR(255)  NULL     COMMENT 'A few words shown to others',
  status     TINYINT       NOT NULL COMMENT '1 active, 2 deactivated, 3 disabled, 4 erased',
  version    BIGINT        NOT NULL COMMENT 'Starts at 1 and rises with each change',
  created_at DATETIME(3)   NOT NULL COMMENT 'When the member was created, UTC',
  updated_at DATETIME(3)   NOT NULL COMMENT 'When the profile last changed, UTC',
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'What is shown of a member'
PARTITION BY HASH (id MOD 4093) PARTITIONS 16;
