-- Not partitioned, since phones and subjects are unique across all members.
CREATE TABLE accounts_account (
  id         BIGINT         NOT NULL COMMENT 'The member id',
  phone      VARCHAR(16)    NULL     COMMENT 'E.164, such as +8613812341234',
  email      VARCHAR(254)   NULL     COMMENT 'An email address; not verified',
  legal_name VARCHAR(64)    NULL     COMMENT 'The name on the identity document',
  legal_id   VARCHAR(32)    NULL     COMMENT 'The number of the identity document',
  subject    VARBINARY(255) NULL     COMMENT 'The sub claim by which the account system of the team knows the member; once erased, its hash',
  version    BIGINT         NOT NULL COMMENT 'Starts at 1 and rises with each change',
  created_at DATETIME(3)    NOT NULL COMMENT 'When the first detail was set, UTC',
  updated_at DATETIME(3)    NOT NULL COMMENT 'When a detail last changed, UTC',
  PRIMARY KEY (id),
  UNIQUE KEY uk_phone (phone),
  UNIQUE KEY uk_subject (subject)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'What is secret about a member';

CREATE TABLE accounts_code (
  phone         VARCHAR(16) NOT NULL COMMENT 'Where the code was sent, in E.164',
  code_hash     VARCHAR(43) NOT NULL COMMENT 'HMAC-SHA256 of the phone and the code, base64url',
  wrong_guesses BIGINT      NOT NULL COMMENT 'How often a wrong code has been tried',
  expires_at    DATETIME(3) NOT NULL COMMENT 'When the code stops working, UTC',
  created_at    DATETIME(3) NOT NULL COMMENT 'When it was sent, UTC',
  updated_at    DATETIME(3) NOT NULL COMMENT 'When it was last guessed at, UTC',
  PRIMARY KEY (phone),
  KEY idx_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'One-time codes that wait to be used';

CREATE TABLE accounts_session (
  id            BIGINT      NOT NULL COMMENT 'Snowflake id',
  member_id     BIGINT      NOT NULL COMMENT 'Who signed in',
  secret_hash   VARCHAR(43) NOT NULL COMMENT 'SHA-256 of the part that all its refresh tokens share, base64url',
  current_turn  VARCHAR(43) NOT NULL COMMENT 'The part that only its newest refresh token has',
  previous_turn VARCHAR(43) NULL     COMMENT 'That part of the token before; null until the first refresh',
  expires_at    DATETIME(3) NOT NULL COMMENT 'When it ends unless it is refreshed, UTC',
  created_at    DATETIME(3) NOT NULL COMMENT 'When the member signed in, UTC',
  updated_at    DATETIME(3) NOT NULL COMMENT 'When its refresh token last rotated, UTC',
  PRIMARY KEY (id),
  KEY idx_member (member_id),
  KEY idx_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'A member signed in on one device';

CREATE TABLE accounts_service_key (
  id          BIGINT        NOT NULL COMMENT 'Snowflake id',
  name        VARCHAR(64)   NOT NULL COMMENT 'Which service holds it',
  secret_hash VARCHAR(43)   NOT NULL COMMENT 'SHA-256 of its secret, base64url',
  scopes_json VARCHAR(1024) NOT NULL COMMENT 'What it may do, as a JSON list',
  grants_json TEXT          NOT NULL COMMENT 'The controlled profile fields that it may see, as a JSON list',
  status      TINYINT       NOT NULL COMMENT '1 active, 2 revoked',
  version     BIGINT        NOT NULL COMMENT 'Starts at 1 and rises with each change',
  created_at  DATETIME(3)   NOT NULL COMMENT 'When it was made, UTC',
  updated_at  DATETIME(3)   NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The keys of services';

CREATE TABLE accounts_operator (
  id            BIGINT       NOT NULL COMMENT 'Snowflake id',
  username      VARCHAR(64)  NOT NULL COMMENT 'The name to sign in with, in lower case',
  password_hash VARCHAR(255) NOT NULL COMMENT 'Argon2id, as a PHC string',
  role_code     TINYINT      NOT NULL COMMENT '1 administrator, 2 operator, 3 support, 4 shop staff',
  shop_id       BIGINT       NULL     COMMENT 'The shop of shop staff; null for other roles',
  status        TINYINT      NOT NULL COMMENT '1 active, 2 disabled',
  version       BIGINT       NOT NULL COMMENT 'Starts at 1 and rises with each change',
  created_at    DATETIME(3)  NOT NULL COMMENT 'When the operator was created, UTC',
  updated_at    DATETIME(3)  NOT NULL COMMENT 'When the row last changed, UTC',
  PRIMARY KEY (id),
  UNIQUE KEY uk_username (username)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'The people who run the community';

CREATE TABLE accounts_operator_session (
  id          BIGINT      NOT NULL COMMENT 'Snowflake id',
  operator_id BIGINT      NOT NULL COMMENT 'Who signed in',
  secret_hash VARCHAR(43) NOT NULL COMMENT 'SHA-256 of the secret in its token, base64url',
  expires_at  DATETIME(3) NOT NULL COMMENT 'When it ends, UTC',
  created_at  DATETIME(3) NOT NULL COMMENT 'When the operator signed in, UTC',
  PRIMARY KEY (id),
  KEY idx_operator (operator_id),
  KEY idx_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin COMMENT = 'An operator signed in on one device';
