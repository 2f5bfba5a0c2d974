
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!50503 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
DROP TABLE IF EXISTS `accounts_account`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `accounts_account` (
  `id` bigint NOT NULL COMMENT 'The member id',
  `phone` varchar(16) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'E.164, such as +8613812341234',
  `email` varchar(254) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'An email address; not verified',
  `legal_name` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'The name on the identity document',
  `legal_id` varchar(32) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'The number of the identity document',
  `subject` varbinary(255) DEFAULT NULL COMMENT 'The sub claim by which the account system of the team knows the member; once erased, its hash',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each change',
  `created_at` datetime(3) NOT NULL COMMENT 'When the first detail was set, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When a detail last changed, UTC',
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_phone` (`phone`),
  UNIQUE KEY `uk_subject` (`subject`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='What is secret about a member';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `accounts_account` WRITE;
/*!40000 ALTER TABLE `accounts_account` DISABLE KEYS */;
INSERT INTO `accounts_account` VALUES (1,'+8613812341234','amu@example.com',NULL,NULL,0x77787C616D75,1,'2026-12-29 11:27:01.242','2026-12-29 11:27:01.242');
INSERT INTO `accounts_account` VALUES (3,NULL,NULL,NULL,NULL,0x015663336F576D746951794D7779756A696F444F347764445A434262324D43733366357A615F6F58326C6B30,2,'2026-12-29 11:27:01.744','2026-12-29 11:27:01.744');
/*!40000 ALTER TABLE `accounts_account` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `accounts_code`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `accounts_code` (
  `phone` varchar(16) COLLATE utf8mb4_bin NOT NULL COMMENT 'Where the code was sent, in E.164',
  `code_hash` varchar(43) COLLATE utf8mb4_bin NOT NULL COMMENT 'HMAC-SHA256 of the phone and the code, base64url',
  `wrong_guesses` bigint NOT NULL COMMENT 'How often a wrong code has been tried',
  `expires_at` datetime(3) NOT NULL COMMENT 'When the code stops working, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was sent, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it was last guessed at, UTC',
  PRIMARY KEY (`phone`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='One-time codes that wait to be used';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `accounts_code` WRITE;
/*!40000 ALTER TABLE `accounts_code` DISABLE KEYS */;
INSERT INTO `accounts_code` VALUES ('+8613900001111','MDZz6hQGyUmXGVIKhht2oX_Q7sVr9JXWOBpfiWsSMKk',0,'2026-12-29 11:32:01.334','2026-12-29 11:27:01.334','2026-12-29 11:27:01.334');
/*!40000 ALTER TABLE `accounts_code` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `accounts_operator`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `accounts_operator` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `username` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'The name to sign in with, in lower case',
  `password_hash` varchar(255) COLLATE utf8mb4_bin NOT NULL COMMENT 'Argon2id, as a PHC string',
  `role_code` tinyint NOT NULL COMMENT '1 administrator, 2 operator, 3 support, 4 shop staff',
  `shop_id` bigint DEFAULT NULL COMMENT 'The shop of shop staff; null for other roles',
  `status` tinyint NOT NULL COMMENT '1 active, 2 disabled',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each change',
  `created_at` datetime(3) NOT NULL COMMENT 'When the operator was created, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When the row last changed, UTC',
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_username` (`username`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The people who run the community';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `accounts_operator` WRITE;
/*!40000 ALTER TABLE `accounts_operator` DISABLE KEYS */;
INSERT INTO `accounts_operator` VALUES (131357300500725760,'root','$argon2id$v=19$m=19456,t=2,p=1$8WKWBDmcolyf1Es5EeZkeg$pIRUFRadaRvX4F32RgeYoby+5/zX65yWOcHgyWksPD0',1,NULL,1,1,'2026-12-29 11:27:00.940','2026-12-29 11:27:00.940');
/*!40000 ALTER TABLE `accounts_operator` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `accounts_operator_session`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `accounts_operator_session` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `operator_id` bigint NOT NULL COMMENT 'Who signed in',
  `secret_hash` varchar(43) COLLATE utf8mb4_bin NOT NULL COMMENT 'SHA-256 of the secret in its token, base64url',
  `expires_at` datetime(3) NOT NULL COMMENT 'When it ends, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the operator signed in, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_operator` (`operator_id`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='An operator signed in on one device';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `accounts_operator_session` WRITE;
/*!40000 ALTER TABLE `accounts_operator_session` DISABLE KEYS */;
INSERT INTO `accounts_operator_session` VALUES (131357301423472640,131357300500725760,'6iUr-wV4raGjsYS8qkCPQiRmtVvBS7leUQpu1-pXBPY','2026-12-29 23:27:01.161','2026-12-29 11:27:01.161');
/*!40000 ALTER TABLE `accounts_operator_session` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `accounts_service_key`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `accounts_service_key` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'Which service holds it',
  `secret_hash` varchar(43) COLLATE utf8mb4_bin NOT NULL COMMENT 'SHA-256 of its secret, base64url',
  `scopes_json` varchar(1024) COLLATE utf8mb4_bin NOT NULL COMMENT 'What it may do, as a JSON list',
  `grants_json` text COLLATE utf8mb4_bin NOT NULL COMMENT 'The controlled profile fields that it may see, as a JSON list',
  `status` tinyint NOT NULL COMMENT '1 active, 2 revoked',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each change',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  `calls_per_second` bigint DEFAULT NULL COMMENT 'Its quota on each instance; null for none',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The keys of services';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `accounts_service_key` WRITE;
/*!40000 ALTER TABLE `accounts_service_key` DISABLE KEYS */;
INSERT INTO `accounts_service_key` VALUES (131357301490581504,'search','UvchD60Wy583qsn7ysJr48uUjwryRTFBsTTlxBzUuAg','[\"members:read\",\"events:read\"]','[\"age_band\"]',1,1,'2026-12-29 11:27:01.176','2026-12-29 11:27:01.176',5000);
/*!40000 ALTER TABLE `accounts_service_key` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `accounts_session`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `accounts_session` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `member_id` bigint NOT NULL COMMENT 'Who signed in',
  `secret_hash` varchar(43) COLLATE utf8mb4_bin NOT NULL COMMENT 'SHA-256 of the part that all its refresh tokens share, base64url',
  `current_turn` varchar(43) COLLATE utf8mb4_bin NOT NULL COMMENT 'The part that only its newest refresh token has',
  `previous_turn` varchar(43) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'That part of the token before; null until the first refresh',
  `expires_at` datetime(3) NOT NULL COMMENT 'When it ends unless it is refreshed, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the member signed in, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When its refresh token last rotated, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_member` (`member_id`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='A member signed in on one device';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `accounts_session` WRITE;
/*!40000 ALTER TABLE `accounts_session` DISABLE KEYS */;
INSERT INTO `accounts_session` VALUES (131357301792571392,1,'plQx1KKtC8Ou6Z8olQX8he3DnPPibPH-suSvJEwK7Hk','fNAAr4zbuq1xVN4LFJ6WTAvP3PlIREWn',NULL,'2027-01-28 11:27:01.248','2026-12-29 11:27:01.248','2026-12-29 11:27:01.248');
INSERT INTO `accounts_session` VALUES (131357301838708736,2,'XmVFi1UhslI9uhjFLod7_L_nRvux2Ce9Uo04leyC6Us','32TwNsKso94RMuBPmOX8Lq794L9XDqKY',NULL,'2027-01-28 11:27:01.259','2026-12-29 11:27:01.259','2026-12-29 11:27:01.259');
INSERT INTO `accounts_session` VALUES (131357301968732160,9007199254740993,'ZfUfRUojEzlepcf7FnNKKsYjSziKrRzGLjg6iWPo23s','pxR1SsDH60GZpmH11dF5XqFTy4SB8F2F',NULL,'2027-01-28 11:27:01.290','2026-12-29 11:27:01.290','2026-12-29 11:27:01.290');
/*!40000 ALTER TABLE `accounts_session` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `app_activity`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `app_activity` (
  `day_number` bigint NOT NULL COMMENT 'The local day, as YYYYMMDD',
  `orders_placed` bigint NOT NULL COMMENT 'The orders that were stored on it',
  `orders_paid` bigint NOT NULL COMMENT 'The orders that were paid on it',
  `paid_cents` bigint NOT NULL COMMENT 'Their prices',
  `points_issued` bigint NOT NULL COMMENT 'The credits in the ledger, without opening balances',
  `points_spent` bigint NOT NULL COMMENT 'The debits in the ledger',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`day_number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Daily totals of the events, for charts';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `app_activity` WRITE;
/*!40000 ALTER TABLE `app_activity` DISABLE KEYS */;
INSERT INTO `app_activity` VALUES (20261229,10,6,5940,6101,48,'2026-12-29 11:27:01.493','2026-12-29 11:27:16.569');
/*!40000 ALTER TABLE `app_activity` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `app_import`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `app_import` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `report_json` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'What was asked, and how far it has come',
  `expires_at` datetime(3) NOT NULL COMMENT 'When the row is deleted, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the file was uploaded, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'The last sign of life of the instance that runs it, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Imports of uploaded files';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `app_import` WRITE;
/*!40000 ALTER TABLE `app_import` DISABLE KEYS */;
INSERT INTO `app_import` VALUES (131357302199418880,'{\"actor\":\"operator:131357300500725760\",\"dry_run\":false,\"error\":null,\"file_name\":\"members.csv\",\"parts\":1,\"refusals\":[[3,\"birthday: \\\"明天\\\" is not a date like 1990-01-31\"]],\"rows\":2,\"status\":\"finished\",\"subject\":\"members\",\"tally\":{\"created\":1,\"refused\":1,\"skipped\":0,\"updated\":0},\"update\":false,\"warnings\":[]}','2026-12-30 11:27:01.345','2026-12-29 11:27:01.345','2026-12-29 11:27:01.526');
/*!40000 ALTER TABLE `app_import` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `app_import_refusal`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `app_import_refusal` (
  `import_id` bigint NOT NULL COMMENT 'The import',
  `part_number` bigint NOT NULL COMMENT 'From 0',
  `content` mediumblob NOT NULL COMMENT 'Up to a megabyte of the file',
  `expires_at` datetime(3) NOT NULL COMMENT 'When the row is deleted, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (`import_id`,`part_number`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The CSV file of the rows that an import refused, in parts';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `app_import_refusal` WRITE;
/*!40000 ALTER TABLE `app_import_refusal` DISABLE KEYS */;
INSERT INTO `app_import_refusal` VALUES (131357302199418880,0,0xEFBBBF726566757365645F61742C726566757365645F626563617573652C757365725F69642C6E69636B6E616D652C62697274686461792C706F696E74730D0A332C2262697274686461793A202222E6988EE5A4A92222206973206E6F7420612064617465206C696B6520313939302D30312D3331222C31312CE8A2ABE68B92E7BB9DE79A84E4BABA2CE6988EE5A4A92C0D0A,'2026-12-30 11:27:01.525','2026-12-29 11:27:01.525');
/*!40000 ALTER TABLE `app_import_refusal` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `media_upload`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `media_upload` (
  `id` bigint NOT NULL COMMENT 'Snowflake id, and the folder of its files',
  `member_id` bigint NOT NULL COMMENT 'Who uploaded it, and alone may use it',
  `file_type` tinyint NOT NULL COMMENT '1 JPEG, 2 PNG, 3 GIF, 4 MP4, 5 QuickTime, 6 WebM',
  `size_bytes` bigint NOT NULL COMMENT 'Of the stored file',
  `width` bigint DEFAULT NULL COMMENT 'In pixels, as shown; null for a video that does not tell',
  `height` bigint DEFAULT NULL COMMENT 'In pixels, as shown',
  `status` tinyint NOT NULL COMMENT '1 public, 2 withheld: a hidden post uses it, or nothing any more, 3 being removed',
  `expires_at` datetime(3) DEFAULT NULL COMMENT 'When it is removed, UTC; null while something uses it',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was uploaded, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_member` (`member_id`,`id`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Uploaded images and videos';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `media_upload` WRITE;
/*!40000 ALTER TABLE `media_upload` DISABLE KEYS */;
INSERT INTO `media_upload` VALUES (131357301998092288,1,2,79,12,9,1,NULL,'2026-12-29 11:27:01.297','2026-12-29 11:27:01.303');
INSERT INTO `media_upload` VALUES (131357302715318272,1,2,77,12,9,1,NULL,'2026-12-29 11:27:01.468','2026-12-29 11:27:01.521');
INSERT INTO `media_upload` VALUES (131357302790815744,1,2,77,12,9,1,NULL,'2026-12-29 11:27:01.486','2026-12-29 11:27:01.521');
INSERT INTO `media_upload` VALUES (131357302849536000,1,2,77,12,9,1,NULL,'2026-12-29 11:27:01.500','2026-12-29 11:27:01.671');
/*!40000 ALTER TABLE `media_upload` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `media_use`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `media_use` (
  `holder_id` bigint NOT NULL COMMENT 'The post, draft or member',
  `holder_kind` tinyint NOT NULL COMMENT '1 the media of a post, 2 its body, 3 the media of a draft, 4 its body, 5 an avatar',
  `sort_order` bigint NOT NULL COMMENT 'Its place there, from 0',
  `media_id` bigint NOT NULL COMMENT 'The upload',
  `is_hidden` tinyint NOT NULL COMMENT '0 no, 1 an operator has hidden the holder',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was put in this place, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`holder_id`,`holder_kind`,`sort_order`),
  KEY `idx_media` (`media_id`,`is_hidden`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='What uses which uploads, in order';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `media_use` WRITE;
/*!40000 ALTER TABLE `media_use` DISABLE KEYS */;
INSERT INTO `media_use` VALUES (1,5,0,131357301998092288,0,'2026-12-29 11:27:01.303','2026-12-29 11:27:01.303');
INSERT INTO `media_use` VALUES (131357302937616384,1,0,131357302715318272,0,'2026-12-29 11:27:01.521','2026-12-29 11:27:01.521');
INSERT INTO `media_use` VALUES (131357302937616384,2,0,131357302790815744,0,'2026-12-29 11:27:01.521','2026-12-29 11:27:01.521');
INSERT INTO `media_use` VALUES (131357303566761984,3,0,131357302849536000,0,'2026-12-29 11:27:01.671','2026-12-29 11:27:01.671');
/*!40000 ALTER TABLE `media_use` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_audit`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_audit` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `actor` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'Who acted, such as member:100001',
  `action_name` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'What was done, such as profile.changed',
  `target` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'To what, such as members/100001',
  `target_version` bigint DEFAULT NULL COMMENT 'The version that the change made, for a target with a history',
  `member_id` bigint DEFAULT NULL COMMENT 'The member concerned, if any',
  `reason` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Why, in the words of an operator',
  `before_json` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'The changed fields as they were',
  `after_json` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'The changed fields as they became',
  `source_address` varchar(45) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'The IP address of the caller',
  `created_at` datetime(3) NOT NULL COMMENT 'When, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_member` (`member_id`,`id`),
  KEY `idx_target` (`target`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Who changed what, and why';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_audit` WRITE;
/*!40000 ALTER TABLE `platform_audit` DISABLE KEYS */;
INSERT INTO `platform_audit` VALUES (131357300966293504,'admin_token','operator.created','operators/131357300500725760',NULL,NULL,NULL,'null','{\"created_at\":\"2026-12-29T11:27:00.940Z\",\"id\":\"131357300500725760\",\"role\":\"administrator\",\"status\":\"active\",\"updated_at\":\"2026-12-29T11:27:00.940Z\",\"username\":\"root\",\"version\":1}','127.0.0.1','2026-12-29 11:27:01.051');
INSERT INTO `platform_audit` VALUES (131357301469609984,'operator:131357300500725760','operator.signed_in','operators/131357300500725760',NULL,NULL,NULL,'null','null','127.0.0.1','2026-12-29 11:27:01.171');
INSERT INTO `platform_audit` VALUES (131357301494775808,'admin_token','service_key.created','service-keys/131357301490581504',NULL,NULL,NULL,'null','{\"calls_per_second\":5000,\"created_at\":\"2026-12-29T11:27:01.176Z\",\"grants\":[\"age_band\"],\"id\":\"131357301490581504\",\"name\":\"search\",\"scopes\":[\"members:read\",\"events:read\"],\"status\":\"active\",\"updated_at\":\"2026-12-29T11:27:01.176Z\",\"version\":1}','127.0.0.1','2026-12-29 11:27:01.177');
INSERT INTO `platform_audit` VALUES (131357301641576448,'admin_token','sink.created','sinks/131357301540913152',NULL,NULL,NULL,'null','{\"event_types\":[\"jishi.shop.changed\"],\"name\":\"refusing\",\"origin\":\"http://127.0.0.1:46345\",\"status\":\"active\"}','127.0.0.1','2026-12-29 11:27:01.212');
INSERT INTO `platform_audit` VALUES (131357301679325184,'admin_token','words.changed','words',NULL,NULL,'工单 42','{\"allowed\":[\"上官方\"],\"blocked\":[],\"reserved\":[]}','{\"allowed\":[\"现代购物\"],\"blocked\":[\"代开发票\"],\"reserved\":[]}','127.0.0.1','2026-12-29 11:27:01.221');
INSERT INTO `platform_audit` VALUES (131357301708685312,'admin_token','profile_schema.changed','profile-schema',NULL,NULL,'工单 42','{\"fields\":{\"height_cm\":null},\"weights\":{}}','{\"fields\":{\"height_cm\":{\"max\":250,\"min\":50,\"privacy\":\"controlled\",\"retired\":false,\"searchable\":true,\"type\":\"number\",\"weight\":0,\"written_by\":\"member\"}},\"weights\":{}}','127.0.0.1','2026-12-29 11:27:01.228');
INSERT INTO `platform_audit` VALUES (131357301771599872,'admin_token','profile.created','members/1',1,1,NULL,'null','{\"has_phone\":true,\"nickname\":\"阿木\"}','127.0.0.1','2026-12-29 11:27:01.243');
INSERT INTO `platform_audit` VALUES (131357301771599873,'admin_token','account.changed','accounts/1',NULL,1,NULL,'{\"email\":null,\"phone\":null,\"subject\":null}','{\"email\":\"a**@example.com\",\"phone\":\"138****1234\",\"subject\":\"wx**mu\"}','127.0.0.1','2026-12-29 11:27:01.243');
INSERT INTO `platform_audit` VALUES (131357301796765696,'admin_token','session.begun','accounts/1',NULL,1,NULL,'null','null','127.0.0.1','2026-12-29 11:27:01.249');
INSERT INTO `platform_audit` VALUES (131357301817737216,'admin_token','profile.created','members/2',1,2,NULL,'null','{\"birthday\":\"1990-01-31\",\"city\":\"440300\",\"nickname\":\"𠮷田\",\"province\":\"440000\"}','127.0.0.1','2026-12-29 11:27:01.254');
INSERT INTO `platform_audit` VALUES (131357301842903040,'admin_token','session.begun','accounts/2',NULL,2,NULL,'null','null','127.0.0.1','2026-12-29 11:27:01.260');
INSERT INTO `platform_audit` VALUES (131357301868068864,'admin_token','profile.created','members/3',1,3,NULL,'null','null','127.0.0.1','2026-12-29 11:27:01.266');
INSERT INTO `platform_audit` VALUES (131357301868068865,'admin_token','account.changed','accounts/3',NULL,3,NULL,'null','null','127.0.0.1','2026-12-29 11:27:01.266');
INSERT INTO `platform_audit` VALUES (131357301893234688,'admin_token','session.begun','accounts/3',NULL,3,NULL,'null','null','127.0.0.1','2026-12-29 11:27:01.272');
INSERT INTO `platform_audit` VALUES (131357301935177728,'admin_token','profile.created','members/9007199254740993',1,9007199254740993,NULL,'null','{\"extra\":{\"height_cm\":170},\"nickname\":\"Zoë\"}','127.0.0.1','2026-12-29 11:27:01.282');
INSERT INTO `platform_audit` VALUES (131357301968732161,'admin_token','session.begun','accounts/9007199254740993',NULL,9007199254740993,NULL,'null','null','127.0.0.1','2026-12-29 11:27:01.290');
INSERT INTO `platform_audit` VALUES (131357302052618240,'member:1','profile.changed','members/1',2,1,NULL,'{\"avatar_url\":null,\"gender\":\"unknown\",\"signature\":null}','{\"avatar_url\":\"/v1/media/131357301998092288\",\"gender\":\"male\",\"signature\":\"爱吃\\\\\'\\\"\"}','127.0.0.1','2026-12-29 11:27:01.310');
INSERT INTO `platform_audit` VALUES (131357302090366976,'admin_token','profile.changed','members/1',3,1,'工单 42','{\"operator_tags\":[]}','{\"operator_tags\":[\"老客户\",{\"expires_at\":\"2090-01-01T00:00:00.000Z\",\"name\":\"vip\"}]}','127.0.0.1','2026-12-29 11:27:01.319');
INSERT INTO `platform_audit` VALUES (131357302123921408,'admin_token','bulk_edit.ordered','bulk-edits/131357302111338496',NULL,NULL,NULL,'null','null','127.0.0.1','2026-12-29 11:27:01.327');
INSERT INTO `platform_audit` VALUES (131357302203613184,'operator:131357300500725760','import.started','imports/131357302199418880',NULL,NULL,NULL,'null','{\"dry_run\":false,\"rows\":2,\"subject\":\"members\",\"update\":false}','127.0.0.1','2026-12-29 11:27:01.346');
INSERT INTO `platform_audit` VALUES (131357302270722048,'admin_token','points_rules.changed','points-rules',NULL,NULL,'工单 42','{\"order_paid\":{\"points\":0,\"points_per_yuan\":0},\"post_published\":{\"points\":0}}','{\"order_paid\":{\"points\":0,\"points_per_yuan\":1},\"post_published\":{\"points\":3}}','127.0.0.1','2026-12-29 11:27:01.362');
INSERT INTO `platform_audit` VALUES (131357302354608128,'admin_token','points.adjusted','points/1',NULL,1,'春季活动','{\"balance\":0}','{\"balance\":6000,\"entry_id\":\"131357302300082176\"}','127.0.0.1','2026-12-29 11:27:01.382');
INSERT INTO `platform_audit` VALUES (131357302383968256,'admin_token','points.adjusted','points/1',NULL,1,'抽奖','{\"balance\":6000}','{\"balance\":5970,\"entry_id\":\"131357302371385344\"}','127.0.0.1','2026-12-29 11:27:01.389');
INSERT INTO `platform_audit` VALUES (131357302413328384,'admin_token','points.reversed','points/1',NULL,1,'工单 42','{\"balance\":5970}','{\"balance\":6000,\"entry_id\":\"131357302396551168\"}','127.0.0.1','2026-12-29 11:27:01.396');
INSERT INTO `platform_audit` VALUES (131357302627237888,'admin_token','section.created','sections/131357302568517632',1,NULL,NULL,'null','{\"name\":\"探店\",\"sort_order\":0,\"status\":\"visible\",\"weight\":1}','127.0.0.1','2026-12-29 11:27:01.447');
INSERT INTO `platform_audit` VALUES (131357302664986624,'admin_token','section.created','sections/131357302656598016',1,NULL,NULL,'null','{\"name\":\"小吃\",\"sort_order\":0,\"status\":\"visible\",\"weight\":1}','127.0.0.1','2026-12-29 11:27:01.456');
INSERT INTO `platform_audit` VALUES (131357302862123008,'operator:131357300500725760','profile.created','members/10',1,10,'import','null','{\"nickname\":\"导入的人\"}','127.0.0.1','2026-12-29 11:27:01.503');
INSERT INTO `platform_audit` VALUES (131357302862123009,'operator:131357300500725760','points.opened','points/10',NULL,10,NULL,'{\"balance\":0}','{\"balance\":30,\"entry_id\":\"131357302820179968\"}','127.0.0.1','2026-12-29 11:27:01.503');
INSERT INTO `platform_audit` VALUES (131357303243800576,'admin_token','section.merged','sections/131357302656598016',2,NULL,'工单 42','{\"merged_into_id\":null}','{\"merged_into_id\":\"131357302568517632\"}','127.0.0.1','2026-12-29 11:27:01.594');
INSERT INTO `platform_audit` VALUES (131357303503847424,'admin_token','post.hidden','posts/131357303151525888',2,2,'工单 42','{\"status\":\"visible\"}','{\"status\":\"hidden\"}','127.0.0.1','2026-12-29 11:27:01.656');
INSERT INTO `platform_audit` VALUES (131357303541596160,'admin_token','post.changed','posts/131357302937616384',2,1,'工单 42','{\"pin\":null}','{\"pin\":\"site\"}','127.0.0.1','2026-12-29 11:27:01.665');
INSERT INTO `platform_audit` VALUES (131357303902306304,'member:3','profile.erased','members/3',2,3,NULL,'null','null',NULL,'2026-12-29 11:27:01.751');
INSERT INTO `platform_audit` VALUES (131357304011358208,'admin_token','shop.created','shops/131357303994580992',NULL,NULL,NULL,'null','{\"category\":\"小吃\",\"images\":[],\"latitude\":39.9,\"longitude\":116.4,\"name\":\"护国寺小吃\",\"status\":\"visible\"}','127.0.0.1','2026-12-29 11:27:01.777');
INSERT INTO `platform_audit` VALUES (131357304032329728,'admin_token','shop.changed','shops/131357303994580992',NULL,NULL,'工单 42','{\"address\":null}','{\"address\":\"西城区护国寺街 93 号\"}','127.0.0.1','2026-12-29 11:27:01.782');
INSERT INTO `platform_audit` VALUES (131357304053301248,'admin_token','sale.created','sales/131357304044912640',NULL,NULL,NULL,'null','{\"created_at\":\"2026-12-29T11:27:01.785Z\",\"ends_at\":\"2090-01-01T00:00:00.000Z\",\"id\":\"131357304044912640\",\"paused\":false,\"pay_within_seconds\":900,\"price_cents\":990,\"queued\":false,\"shop_id\":\"131357303994580992\",\"starts_at\":\"2020-01-01T00:00:00.000Z\",\"stock\":10,\"title\":\"100 元代金券\",\"updated_at\":\"2026-12-29T11:27:01.785Z\",\"version\":1,\"voucher_valid_seconds\":2592000}','127.0.0.1','2026-12-29 11:27:01.787');
INSERT INTO `platform_audit` VALUES (131357304497897472,'admin_token','profile.changed','members/2',2,2,'工单 42','{\"operator_tags\":[]}','{\"operator_tags\":[\"spring\"]}','127.0.0.1','2026-12-29 11:27:01.893');
INSERT INTO `platform_audit` VALUES (131357316896260096,'admin_token','order.refunded','orders/131357314669084672',NULL,1,'工单 42','{\"status\":\"paid\"}','{\"status\":\"refunded\"}','127.0.0.1','2026-12-29 11:27:04.849');
INSERT INTO `platform_audit` VALUES (131357323351293952,'admin_token','order.redeemed','orders/131357321136701440',NULL,1,NULL,'{\"status\":\"paid\"}','{\"status\":\"redeemed\"}','127.0.0.1','2026-12-29 11:27:06.388');
INSERT INTO `platform_audit` VALUES (131357336143921152,'admin_token','sale.changed','sales/131357304044912640',NULL,NULL,'工单 42','{\"title\":\"100 元代金券\"}','{\"title\":\"改名的代金券\"}','127.0.0.1','2026-12-29 11:27:09.438');
INSERT INTO `platform_audit` VALUES (131357336185864192,'admin_token','sale.created','sales/131357336173281280',NULL,NULL,NULL,'null','{\"created_at\":\"2026-12-29T11:27:09.445Z\",\"ends_at\":\"2090-01-01T00:00:00.000Z\",\"id\":\"131357336173281280\",\"paused\":false,\"pay_within_seconds\":900,\"price_cents\":990,\"queued\":true,\"shop_id\":\"131357303994580992\",\"starts_at\":\"2020-01-01T00:00:00.000Z\",\"stock\":10,\"title\":\"100 元代金券\",\"updated_at\":\"2026-12-29T11:27:09.445Z\",\"version\":1,\"voucher_valid_seconds\":2592000}','127.0.0.1','2026-12-29 11:27:09.448');
INSERT INTO `platform_audit` VALUES (131357349058183168,'admin_token','order.refunded','orders/131357346847784960',NULL,1,'工单 42','{\"status\":\"paid\"}','{\"status\":\"refunded\"}','127.0.0.1','2026-12-29 11:27:12.517');
INSERT INTO `platform_audit` VALUES (131357355483856896,'admin_token','order.redeemed','orders/131357353307013120',NULL,1,NULL,'{\"status\":\"paid\"}','{\"status\":\"redeemed\"}','127.0.0.1','2026-12-29 11:27:14.049');
INSERT INTO `platform_audit` VALUES (131357368184209408,'admin_token','sale.changed','sales/131357336173281280',NULL,NULL,'工单 42','{\"title\":\"100 元代金券\"}','{\"title\":\"改名的代金券\"}','127.0.0.1','2026-12-29 11:27:17.077');
/*!40000 ALTER TABLE `platform_audit` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_checkpoint`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_checkpoint` (
  `name` varchar(255) COLLATE utf8mb4_bin NOT NULL COMMENT 'What is being done, such as the table that is copied',
  `content_json` text COLLATE utf8mb4_bin NOT NULL COMMENT 'Where to go on from',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='How far long commands have come';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_checkpoint` WRITE;
/*!40000 ALTER TABLE `platform_checkpoint` DISABLE KEYS */;
INSERT INTO `platform_checkpoint` VALUES ('app.reconcile','{\"checked\":[[\"members\",5],[\"points accounts\",4],[\"points entries\",17],[\"posts\",4],[\"shops\",1],[\"sales\",2],[\"orders\",10],[\"gates\",1]],\"drifts\":[],\"finished_at\":\"2026-12-29T11:27:17.951Z\",\"repaired\":0,\"skipped\":[],\"unrepaired\":0}','2026-12-29 11:27:17.951','2026-12-29 11:27:17.951');
/*!40000 ALTER TABLE `platform_checkpoint` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_counter`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_counter` (
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'What is counted',
  `current_value` bigint NOT NULL COMMENT 'The count',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When the count was last set, UTC; 1970 if never',
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Numbers that all instances share';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_counter` WRITE;
/*!40000 ALTER TABLE `platform_counter` DISABLE KEYS */;
INSERT INTO `platform_counter` VALUES ('cache_checkpoint',80,'2026-12-29 11:27:00.101','2026-12-29 11:27:25.125');
INSERT INTO `platform_counter` VALUES ('cache_generation',1798543620717,'2026-12-29 11:27:00.101','2026-12-29 11:27:00.717');
INSERT INTO `platform_counter` VALUES ('last_event',80,'2026-12-29 11:27:00.101','2026-12-29 11:27:17.094');
INSERT INTO `platform_counter` VALUES ('last_pruned_event',0,'2026-12-29 11:27:00.101','1970-01-01 00:00:00.000');
INSERT INTO `platform_counter` VALUES ('redis_run',585573653041692054,'2026-12-29 11:27:00.101','2026-12-29 11:27:00.717');
INSERT INTO `platform_counter` VALUES ('subscriber:activity',80,'2026-12-29 11:27:00.771','2026-12-29 11:27:17.192');
INSERT INTO `platform_counter` VALUES ('subscriber:rewards',80,'2026-12-29 11:27:00.768','2026-12-29 11:27:17.189');
INSERT INTO `platform_counter` VALUES ('subscriber:sinks/131357301540913152',80,'2026-12-29 11:27:17.326','2026-12-29 11:27:17.326');
/*!40000 ALTER TABLE `platform_counter` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_dead_letter`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_dead_letter` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `stream_key` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'The Redis key of the stream',
  `entry_id` varchar(41) COLLATE utf8mb4_bin NOT NULL COMMENT 'The id of the entry in that stream',
  `content` varchar(1000) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'What it held; null if it had been deleted',
  `reason` varchar(1000) COLLATE utf8mb4_bin NOT NULL COMMENT 'Why it could not be settled',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was set aside, UTC',
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_entry` (`stream_key`,`entry_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Stream entries that were set aside';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_dead_letter` WRITE;
/*!40000 ALTER TABLE `platform_dead_letter` DISABLE KEYS */;
INSERT INTO `platform_dead_letter` VALUES (1,'jishi:points:stream:{1}','1-0','{\"member_id\":\"1\"','unreadable','2026-12-29 11:27:01.234');
/*!40000 ALTER TABLE `platform_dead_letter` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_document`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_document` (
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'Which one, as domain.entity',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each change',
  `content_json` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'All of it',
  `created_at` datetime(3) NOT NULL COMMENT 'When the default was stored, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Rules that operators change at run time';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_document` WRITE;
/*!40000 ALTER TABLE `platform_document` DISABLE KEYS */;
INSERT INTO `platform_document` VALUES ('app.maintenance',1,'{\"read_only\":false}','2026-12-29 11:27:00.779','2026-12-29 11:27:00.779');
INSERT INTO `platform_document` VALUES ('points.mode',1,'{\"is_write_behind\":false,\"changed_at\":null}','2026-12-29 11:27:00.765','2026-12-29 11:27:00.765');
INSERT INTO `platform_document` VALUES ('points.rules',2,'{\"tiers\":[{\"level\":1,\"name\":\"basic\",\"from\":0},{\"level\":2,\"name\":\"silver\",\"from\":5000},{\"level\":3,\"name\":\"gold\",\"from\":10000}],\"tier_basis\":\"lifetime_earned\",\"check_in\":{\"points\":[5]},\"order_paid\":{\"points\":0,\"points_per_yuan\":1},\"post_published\":{\"points\":3},\"profile_completed\":{\"points\":0,\"completeness\":100}}','2026-12-29 11:27:00.763','2026-12-29 11:27:01.360');
INSERT INTO `platform_document` VALUES ('profiles.regions',1,'{\"110000\":\"北京市\",\"110100\":\"北京市\",\"110101\":\"东城区\",\"110102\":\"西城区\",\"110105\":\"朝阳区\",\"110106\":\"丰台区\",\"110107\":\"石景山区\",\"110108\":\"海淀区\",\"110109\":\"门头沟区\",\"110111\":\"房山区\",\"110112\":\"通州区\",\"110113\":\"顺义区\",\"110114\":\"昌平区\",\"110115\":\"大兴区\",\"110116\":\"怀柔区\",\"110117\":\"平谷区\",\"110118\":\"密云区\",\"110119\":\"延庆区\",\"120000\":\"天津市\",\"120100\":\"天津市\",\"120101\":\"和平区\",\"120102\":\"河东区\",\"120103\":\"河西区\",\"120104\":\"南开区\",\"120105\":\"河北区\",\"120106\":\"红桥区\",\"120110\":\"东丽区\",\"120111\":\"西青区\",\"120112\":\"津南区\",\"120113\":\"北辰区\",\"120114\":\"武清区\",\"120115\":\"宝坻区\",\"120116\":\"滨海新区\",\"120117\":\"宁河区\",\"120118\":\"静海区\",\"120119\":\"蓟州区\",\"130000\":\"河北省\",\"130100\":\"石家庄市\",\"130102\":\"长安区\",\"130104\":\"桥西区\",\"130105\":\"新华区\",\"130107\":\"井陉矿区\",\"130108\":\"裕华区\",\"130109\":\"藁城区\",\"130110\":\"鹿泉区\",\"130111\":\"栾城区\",\"130121\":\"井陉县\",\"130123\":\"正定县\",\"130125\":\"行唐县\",\"130126\":\"灵寿县\",\"130127\":\"高邑县\",\"130128\":\"深泽县\",\"130129\":\"赞皇县\",\"130130\":\"无极县\",\"130131\":\"平山县\",\"130132\":\"元氏县\",\"130133\":\"赵县\",\"130181\":\"辛集市\",\"130183\":\"晋州市\",\"130184\":\"新乐市\",\"130200\":\"唐山市\",\"130202\":\"路南区\",\"130203\":\"路北区\",\"130204\":\"古冶区\",\"130205\":\"开平区\",\"130207\":\"丰南区\",\"130208\":\"丰润区\",\"130209\":\"曹妃甸区\",\"130224\":\"滦南县\",\"130225\":\"乐亭县\",\"130227\":\"迁西县\",\"130229\":\"玉田县\",\"130281\":\"遵化市\",\"130283\":\"迁安市\",\"130284\":\"滦州市\",\"130300\":\"秦皇岛市\",\"130302\":\"海港区\",\"130303\":\"山海关区\",\"130304\":\"北戴河区\",\"130306\":\"抚宁区\",\"130321\":\"青龙满族自治县\",\"130322\":\"昌黎县\",\"130324\":\"卢龙县\",\"130400\":\"邯郸市\",\"130402\":\"邯山区\",\"130403\":\"丛台区\",\"130404\":\"复兴区\",\"130406\":\"峰峰矿区\",\"130407\":\"肥乡区\",\"130408\":\"永年区\",\"130423\":\"临漳县\",\"130424\":\"成安县\",\"130425\":\"大名县\",\"130426\":\"涉县\",\"130427\":\"磁县\",\"130430\":\"邱县\",\"130431\":\"鸡泽县\",\"130432\":\"广平县\",\"130433\":\"馆陶县\",\"130434\":\"魏县\",\"130435\":\"曲周县\",\"130481\":\"武安市\",\"130500\":\"邢台市\",\"130502\":\"襄都区\",\"130503\":\"信都区\",\"130505\":\"任泽区\",\"130506\":\"南和区\",\"130522\":\"临城县\",\"130523\":\"内丘县\",\"130524\":\"柏乡县\",\"130525\":\"隆尧县\",\"130528\":\"宁晋县\",\"130529\":\"巨鹿县\",\"130530\":\"新河县\",\"130531\":\"广宗县\",\"130532\":\"平乡县\",\"130533\":\"威县\",\"130534\":\"清河县\",\"130535\":\"临西县\",\"130581\":\"南宫市\",\"130582\":\"沙河市\",\"130600\":\"保定市\",\"130602\":\"竞秀区\",\"130606\":\"莲池区\",\"130607\":\"满城区\",\"130608\":\"清苑区\",\"130609\":\"徐水区\",\"130623\":\"涞水县\",\"130624\":\"阜平县\",\"130626\":\"定兴县\",\"130627\":\"唐县\",\"130628\":\"高阳县\",\"130629\":\"容城县\",\"130630\":\"涞源县\",\"130631\":\"望都县\",\"130632\":\"安新县\",\"130633\":\"易县\",\"130634\":\"曲阳县\",\"130635\":\"蠡县\",\"130636\":\"顺平县\",\"130637\":\"博野县\",\"130638\":\"雄县\",\"130681\":\"涿州市\",\"130682\":\"定州市\",\"130683\":\"安国市\",\"130684\":\"高碑店市\",\"130700\":\"张家口市\",\"130702\":\"桥东区\",\"130703\":\"桥西区\",\"130705\":\"宣化区\",\"130706\":\"下花园区\",\"130708\":\"万全区\",\"130709\":\"崇礼区\",\"130722\":\"张北县\",\"130723\":\"康保县\",\"130724\":\"沽源县\",\"130725\":\"尚义县\",\"130726\":\"蔚县\",\"130727\":\"阳原县\",\"130728\":\"怀安县\",\"130730\":\"怀来县\",\"130731\":\"涿鹿县\",\"130732\":\"赤城县\",\"130800\":\"承德市\",\"130802\":\"双桥区\",\"130803\":\"双滦区\",\"130804\":\"鹰手营子矿区\",\"130821\":\"承德县\",\"130822\":\"兴隆县\",\"130824\":\"滦平县\",\"130825\":\"隆化县\",\"130826\":\"丰宁满族自治县\",\"130827\":\"宽城满族自治县\",\"130828\":\"围场满族蒙古族自治县\",\"130881\":\"平泉市\",\"130900\":\"沧州市\",\"130902\":\"新华区\",\"130903\":\"运河区\",\"130921\":\"沧县\",\"130922\":\"青县\",\"130923\":\"东光县\",\"130924\":\"海兴县\",\"130925\":\"盐山县\",\"130926\":\"肃宁县\",\"130927\":\"南皮县\",\"130928\":\"吴桥县\",\"130929\":\"献县\",\"130930\":\"孟村回族自治县\",\"130981\":\"泊头市\",\"130982\":\"任丘市\",\"130983\":\"黄骅市\",\"130984\":\"河间市\",\"131000\":\"廊坊市\",\"131002\":\"安次区\",\"131003\":\"广阳区\",\"131022\":\"固安县\",\"131023\":\"永清县\",\"131024\":\"香河县\",\"131025\":\"大城县\",\"131026\":\"文安县\",\"131028\":\"大厂回族自治县\",\"131081\":\"霸州市\",\"131082\":\"三河市\",\"131100\":\"衡水市\",\"131102\":\"桃城区\",\"131103\":\"冀州区\",\"131121\":\"枣强县\",\"131122\":\"武邑县\",\"131123\":\"武强县\",\"131124\":\"饶阳县\",\"131125\":\"安平县\",\"131126\":\"故城县\",\"131127\":\"景县\",\"131128\":\"阜城县\",\"131182\":\"深州市\",\"140000\":\"山西省\",\"140100\":\"太原市\",\"140105\":\"小店区\",\"140106\":\"迎泽区\",\"140107\":\"杏花岭区\",\"140108\":\"尖草坪区\",\"140109\":\"万柏林区\",\"140110\":\"晋源区\",\"140121\":\"清徐县\",\"140122\":\"阳曲县\",\"140123\":\"娄烦县\",\"140181\":\"古交市\",\"140200\":\"大同市\",\"140212\":\"新荣区\",\"140213\":\"平城区\",\"140214\":\"云冈区\",\"140215\":\"云州区\",\"140221\":\"阳高县\",\"140222\":\"天镇县\",\"140223\":\"广灵县\",\"140224\":\"灵丘县\",\"140225\":\"浑源县\",\"140226\":\"左云县\",\"140300\":\"阳泉市\",\"140302\":\"城区\",\"140303\":\"矿区\",\"140311\":\"郊区\",\"140321\":\"平定县\",\"140322\":\"盂县\",\"140400\":\"长治市\",\"140403\":\"潞州区\",\"140404\":\"上党区\",\"140405\":\"屯留区\",\"140406\":\"潞城区\",\"140423\":\"襄垣县\",\"140425\":\"平顺县\",\"140426\":\"黎城县\",\"140427\":\"壶关县\",\"140428\":\"长子县\",\"140429\":\"武乡县\",\"140430\":\"沁县\",\"140431\":\"沁源县\",\"140500\":\"晋城市\",\"140502\":\"城区\",\"140521\":\"沁水县\",\"140522\":\"阳城县\",\"140524\":\"陵川县\",\"140525\":\"泽州县\",\"140581\":\"高平市\",\"140600\":\"朔州市\",\"140602\":\"朔城区\",\"140603\":\"平鲁区\",\"140621\":\"山阴县\",\"140622\":\"应县\",\"140623\":\"右玉县\",\"140681\":\"怀仁市\",\"140700\":\"晋中市\",\"140702\":\"榆次区\",\"140703\":\"太谷区\",\"140721\":\"榆社县\",\"140722\":\"左权县\",\"140723\":\"和顺县\",\"140724\":\"昔阳县\",\"140725\":\"寿阳县\",\"140727\":\"祁县\",\"140728\":\"平遥县\",\"140729\":\"灵石县\",\"140781\":\"介休市\",\"140800\":\"运城市\",\"140802\":\"盐湖区\",\"140821\":\"临猗县\",\"140822\":\"万荣县\",\"140823\":\"闻喜县\",\"140824\":\"稷山县\",\"140825\":\"新绛县\",\"140826\":\"绛县\",\"140827\":\"垣曲县\",\"140828\":\"夏县\",\"140829\":\"平陆县\",\"140830\":\"芮城县\",\"140881\":\"永济市\",\"140882\":\"河津市\",\"140900\":\"忻州市\",\"140902\":\"忻府区\",\"140921\":\"定襄县\",\"140922\":\"五台县\",\"140923\":\"代县\",\"140924\":\"繁峙县\",\"140925\":\"宁武县\",\"140926\":\"静乐县\",\"140927\":\"神池县\",\"140928\":\"五寨县\",\"140929\":\"岢岚县\",\"140930\":\"河曲县\",\"140931\":\"保德县\",\"140932\":\"偏关县\",\"140981\":\"原平市\",\"141000\":\"临汾市\",\"141002\":\"尧都区\",\"141021\":\"曲沃县\",\"141022\":\"翼城县\",\"141023\":\"襄汾县\",\"141024\":\"洪洞县\",\"141025\":\"古县\",\"141026\":\"安泽县\",\"141027\":\"浮山县\",\"141028\":\"吉县\",\"141029\":\"乡宁县\",\"141030\":\"大宁县\",\"141031\":\"隰县\",\"141032\":\"永和县\",\"141033\":\"蒲县\",\"141034\":\"汾西县\",\"141081\":\"侯马市\",\"141082\":\"霍州市\",\"141100\":\"吕梁市\",\"141102\":\"离石区\",\"141121\":\"文水县\",\"141122\":\"交城县\",\"141123\":\"兴县\",\"141124\":\"临县\",\"141125\":\"柳林县\",\"141126\":\"石楼县\",\"141127\":\"岚县\",\"141128\":\"方山县\",\"141129\":\"中阳县\",\"141130\":\"交口县\",\"141181\":\"孝义市\",\"141182\":\"汾阳市\",\"150000\":\"内蒙古自治区\",\"150100\":\"呼和浩特市\",\"150102\":\"新城区\",\"150103\":\"回民区\",\"150104\":\"玉泉区\",\"150105\":\"赛罕区\",\"150121\":\"土默特左旗\",\"150122\":\"托克托县\",\"150123\":\"和林格尔县\",\"150124\":\"清水河县\",\"150125\":\"武川县\",\"150200\":\"包头市\",\"150202\":\"东河区\",\"150203\":\"昆都仑区\",\"150204\":\"青山区\",\"150205\":\"石拐区\",\"150206\":\"白云鄂博矿区\",\"150207\":\"九原区\",\"150221\":\"土默特右旗\",\"150222\":\"固阳县\",\"150223\":\"达尔罕茂明安联合旗\",\"150300\":\"乌海市\",\"150302\":\"海勃湾区\",\"150303\":\"海南区\",\"150304\":\"乌达区\",\"150400\":\"赤峰市\",\"150402\":\"红山区\",\"150403\":\"元宝山区\",\"150404\":\"松山区\",\"150421\":\"阿鲁科尔沁旗\",\"150422\":\"巴林左旗\",\"150423\":\"巴林右旗\",\"150424\":\"林西县\",\"150425\":\"克什克腾旗\",\"150426\":\"翁牛特旗\",\"150428\":\"喀喇沁旗\",\"150429\":\"宁城县\",\"150430\":\"敖汉旗\",\"150500\":\"通辽市\",\"150502\":\"科尔沁区\",\"150521\":\"科尔沁左翼中旗\",\"150522\":\"科尔沁左翼后旗\",\"150523\":\"开鲁县\",\"150524\":\"库伦旗\",\"150525\":\"奈曼旗\",\"150526\":\"扎鲁特旗\",\"150581\":\"霍林郭勒市\",\"150600\":\"鄂尔多斯市\",\"150602\":\"东胜区\",\"150603\":\"康巴什区\",\"150621\":\"达拉特旗\",\"150622\":\"准格尔旗\",\"150623\":\"鄂托克前旗\",\"150624\":\"鄂托克旗\",\"150625\":\"杭锦旗\",\"150626\":\"乌审旗\",\"150627\":\"伊金霍洛旗\",\"150700\":\"呼伦贝尔市\",\"150702\":\"海拉尔区\",\"150703\":\"扎赉诺尔区\",\"150721\":\"阿荣旗\",\"150722\":\"莫力达瓦达斡尔族自治旗\",\"150723\":\"鄂伦春自治旗\",\"150724\":\"鄂温克族自治旗\",\"150725\":\"陈巴尔虎旗\",\"150726\":\"新巴尔虎左旗\",\"150727\":\"新巴尔虎右旗\",\"150781\":\"满洲里市\",\"150782\":\"牙克石市\",\"150783\":\"扎兰屯市\",\"150784\":\"额尔古纳市\",\"150785\":\"根河市\",\"150800\":\"巴彦淖尔市\",\"150802\":\"临河区\",\"150821\":\"五原县\",\"150822\":\"磴口县\",\"150823\":\"乌拉特前旗\",\"150824\":\"乌拉特中旗\",\"150825\":\"乌拉特后旗\",\"150826\":\"杭锦后旗\",\"150900\":\"乌兰察布市\",\"150902\":\"集宁区\",\"150921\":\"卓资县\",\"150922\":\"化德县\",\"150923\":\"商都县\",\"150924\":\"兴和县\",\"150925\":\"凉城县\",\"150926\":\"察哈尔右翼前旗\",\"150927\":\"察哈尔右翼中旗\",\"150928\":\"察哈尔右翼后旗\",\"150929\":\"四子王旗\",\"150981\":\"丰镇市\",\"152200\":\"兴安盟\",\"152201\":\"乌兰浩特市\",\"152202\":\"阿尔山市\",\"152221\":\"科尔沁右翼前旗\",\"152222\":\"科尔沁右翼中旗\",\"152223\":\"扎赉特旗\",\"152224\":\"突泉县\",\"152500\":\"锡林郭勒盟\",\"152501\":\"二连浩特市\",\"152502\":\"锡林浩特市\",\"152522\":\"阿巴嘎旗\",\"152523\":\"苏尼特左旗\",\"152524\":\"苏尼特右旗\",\"152525\":\"东乌珠穆沁旗\",\"152526\":\"西乌珠穆沁旗\",\"152527\":\"太仆寺旗\",\"152528\":\"镶黄旗\",\"152529\":\"正镶白旗\",\"152530\":\"正蓝旗\",\"152531\":\"多伦县\",\"152900\":\"阿拉善盟\",\"152921\":\"阿拉善左旗\",\"152922\":\"阿拉善右旗\",\"152923\":\"额济纳旗\",\"210000\":\"辽宁省\",\"210100\":\"沈阳市\",\"210102\":\"和平区\",\"210103\":\"沈河区\",\"210104\":\"大东区\",\"210105\":\"皇姑区\",\"210106\":\"铁西区\",\"210111\":\"苏家屯区\",\"210112\":\"浑南区\",\"210113\":\"沈北新区\",\"210114\":\"于洪区\",\"210115\":\"辽中区\",\"210123\":\"康平县\",\"210124\":\"法库县\",\"210181\":\"新民市\",\"210200\":\"大连市\",\"210202\":\"中山区\",\"210203\":\"西岗区\",\"210204\":\"沙河口区\",\"210211\":\"甘井子区\",\"210212\":\"旅顺口区\",\"210213\":\"金州区\",\"210214\":\"普兰店区\",\"210224\":\"长海县\",\"210281\":\"瓦房店市\",\"210283\":\"庄河市\",\"210300\":\"鞍山市\",\"210302\":\"铁东区\",\"210303\":\"铁西区\",\"210304\":\"立山区\",\"210311\":\"千山区\",\"210321\":\"台安县\",\"210323\":\"岫岩满族自治县\",\"210381\":\"海城市\",\"210400\":\"抚顺市\",\"210402\":\"新抚区\",\"210403\":\"东洲区\",\"210404\":\"望花区\",\"210411\":\"顺城区\",\"210421\":\"抚顺县\",\"210422\":\"新宾满族自治县\",\"210423\":\"清原满族自治县\",\"210500\":\"本溪市\",\"210502\":\"平山区\",\"210503\":\"溪湖区\",\"210504\":\"明山区\",\"210505\":\"南芬区\",\"210521\":\"本溪满族自治县\",\"210522\":\"桓仁满族自治县\",\"210600\":\"丹东市\",\"210602\":\"元宝区\",\"210603\":\"振兴区\",\"210604\":\"振安区\",\"210624\":\"宽甸满族自治县\",\"210681\":\"东港市\",\"210682\":\"凤城市\",\"210700\":\"锦州市\",\"210702\":\"古塔区\",\"210703\":\"凌河区\",\"210711\":\"太和区\",\"210726\":\"黑山县\",\"210727\":\"义县\",\"210781\":\"凌海市\",\"210782\":\"北镇市\",\"210800\":\"营口市\",\"210802\":\"站前区\",\"210803\":\"西市区\",\"210804\":\"鲅鱼圈区\",\"210811\":\"老边区\",\"210881\":\"盖州市\",\"210882\":\"大石桥市\",\"210900\":\"阜新市\",\"210902\":\"海州区\",\"210903\":\"新邱区\",\"210904\":\"太平区\",\"210905\":\"清河门区\",\"210911\":\"细河区\",\"210921\":\"阜新蒙古族自治县\",\"210922\":\"彰武县\",\"211000\":\"辽阳市\",\"211002\":\"白塔区\",\"211003\":\"文圣区\",\"211004\":\"宏伟区\",\"211005\":\"弓长岭区\",\"211011\":\"太子河区\",\"211021\":\"辽阳县\",\"211081\":\"灯塔市\",\"211100\":\"盘锦市\",\"211102\":\"双台子区\",\"211103\":\"兴隆台区\",\"211104\":\"大洼区\",\"211122\":\"盘山县\",\"211200\":\"铁岭市\",\"211202\":\"银州区\",\"211204\":\"清河区\",\"211221\":\"铁岭县\",\"211223\":\"西丰县\",\"211224\":\"昌图县\",\"211281\":\"调兵山市\",\"211282\":\"开原市\",\"211300\":\"朝阳市\",\"211302\":\"双塔区\",\"211303\":\"龙城区\",\"211321\":\"朝阳县\",\"211322\":\"建平县\",\"211324\":\"喀喇沁左翼蒙古族自治县\",\"211381\":\"北票市\",\"211382\":\"凌源市\",\"211400\":\"葫芦岛市\",\"211402\":\"连山区\",\"211403\":\"龙港区\",\"211404\":\"南票区\",\"211421\":\"绥中县\",\"211422\":\"建昌县\",\"211481\":\"兴城市\",\"220000\":\"吉林省\",\"220100\":\"长春市\",\"220102\":\"南关区\",\"220103\":\"宽城区\",\"220104\":\"朝阳区\",\"220105\":\"二道区\",\"220106\":\"绿园区\",\"220112\":\"双阳区\",\"220113\":\"九台区\",\"220122\":\"农安县\",\"220182\":\"榆树市\",\"220183\":\"德惠市\",\"220184\":\"公主岭市\",\"220200\":\"吉林市\",\"220202\":\"昌邑区\",\"220203\":\"龙潭区\",\"220204\":\"船营区\",\"220211\":\"丰满区\",\"220221\":\"永吉县\",\"220281\":\"蛟河市\",\"220282\":\"桦甸市\",\"220283\":\"舒兰市\",\"220284\":\"磐石市\",\"220300\":\"四平市\",\"220302\":\"铁西区\",\"220303\":\"铁东区\",\"220322\":\"梨树县\",\"220323\":\"伊通满族自治县\",\"220382\":\"双辽市\",\"220400\":\"辽源市\",\"220402\":\"龙山区\",\"220403\":\"西安区\",\"220421\":\"东丰县\",\"220422\":\"东辽县\",\"220500\":\"通化市\",\"220502\":\"东昌区\",\"220503\":\"二道江区\",\"220521\":\"通化县\",\"220523\":\"辉南县\",\"220524\":\"柳河县\",\"220581\":\"梅河口市\",\"220582\":\"集安市\",\"220600\":\"白山市\",\"220602\":\"浑江区\",\"220605\":\"江源区\",\"220621\":\"抚松县\",\"220622\":\"靖宇县\",\"220623\":\"长白朝鲜族自治县\",\"220681\":\"临江市\",\"220700\":\"松原市\",\"220702\":\"宁江区\",\"220721\":\"前郭尔罗斯蒙古族自治县\",\"220722\":\"长岭县\",\"220723\":\"乾安县\",\"220781\":\"扶余市\",\"220800\":\"白城市\",\"220802\":\"洮北区\",\"220821\":\"镇赉县\",\"220822\":\"通榆县\",\"220881\":\"洮南市\",\"220882\":\"大安市\",\"222400\":\"延边朝鲜族自治州\",\"222401\":\"延吉市\",\"222402\":\"图们市\",\"222403\":\"敦化市\",\"222404\":\"珲春市\",\"222405\":\"龙井市\",\"222406\":\"和龙市\",\"222424\":\"汪清县\",\"222426\":\"安图县\",\"230000\":\"黑龙江省\",\"230100\":\"哈尔滨市\",\"230102\":\"道里区\",\"230103\":\"南岗区\",\"230104\":\"道外区\",\"230108\":\"平房区\",\"230109\":\"松北区\",\"230110\":\"香坊区\",\"230111\":\"呼兰区\",\"230112\":\"阿城区\",\"230113\":\"双城区\",\"230123\":\"依兰县\",\"230124\":\"方正县\",\"230125\":\"宾县\",\"230126\":\"巴彦县\",\"230127\":\"木兰县\",\"230128\":\"通河县\",\"230129\":\"延寿县\",\"230183\":\"尚志市\",\"230184\":\"五常市\",\"230200\":\"齐齐哈尔市\",\"230202\":\"龙沙区\",\"230203\":\"建华区\",\"230204\":\"铁锋区\",\"230205\":\"昂昂溪区\",\"230206\":\"富拉尔基区\",\"230207\":\"碾子山区\",\"230208\":\"梅里斯达斡尔族区\",\"230221\":\"龙江县\",\"230223\":\"依安县\",\"230224\":\"泰来县\",\"230225\":\"甘南县\",\"230227\":\"富裕县\",\"230229\":\"克山县\",\"230230\":\"克东县\",\"230231\":\"拜泉县\",\"230281\":\"讷河市\",\"230300\":\"鸡西市\",\"230302\":\"鸡冠区\",\"230303\":\"恒山区\",\"230304\":\"滴道区\",\"230305\":\"梨树区\",\"230306\":\"城子河区\",\"230307\":\"麻山区\",\"230321\":\"鸡东县\",\"230381\":\"虎林市\",\"230382\":\"密山市\",\"230400\":\"鹤岗市\",\"230402\":\"向阳区\",\"230403\":\"工农区\",\"230404\":\"南山区\",\"230405\":\"兴安区\",\"230406\":\"东山区\",\"230407\":\"兴山区\",\"230421\":\"萝北县\",\"230422\":\"绥滨县\",\"230500\":\"双鸭山市\",\"230502\":\"尖山区\",\"230503\":\"岭东区\",\"230505\":\"四方台区\",\"230506\":\"宝山区\",\"230521\":\"集贤县\",\"230522\":\"友谊县\",\"230523\":\"宝清县\",\"230524\":\"饶河县\",\"230600\":\"大庆市\",\"230602\":\"萨尔图区\",\"230603\":\"龙凤区\",\"230604\":\"让胡路区\",\"230605\":\"红岗区\",\"230606\":\"大同区\",\"230621\":\"肇州县\",\"230622\":\"肇源县\",\"230623\":\"林甸县\",\"230624\":\"杜尔伯特蒙古族自治县\",\"230700\":\"伊春市\",\"230717\":\"伊美区\",\"230718\":\"乌翠区\",\"230719\":\"友好区\",\"230722\":\"嘉荫县\",\"230723\":\"汤旺县\",\"230724\":\"丰林县\",\"230725\":\"大箐山县\",\"230726\":\"南岔县\",\"230751\":\"金林区\",\"230781\":\"铁力市\",\"230800\":\"佳木斯市\",\"230803\":\"向阳区\",\"230804\":\"前进区\",\"230805\":\"东风区\",\"230811\":\"郊区\",\"230822\":\"桦南县\",\"230826\":\"桦川县\",\"230828\":\"汤原县\",\"230881\":\"同江市\",\"230882\":\"富锦市\",\"230883\":\"抚远市\",\"230900\":\"七台河市\",\"230902\":\"新兴区\",\"230903\":\"桃山区\",\"230904\":\"茄子河区\",\"230921\":\"勃利县\",\"231000\":\"牡丹江市\",\"231002\":\"东安区\",\"231003\":\"阳明区\",\"231004\":\"爱民区\",\"231005\":\"西安区\",\"231025\":\"林口县\",\"231081\":\"绥芬河市\",\"231083\":\"海林市\",\"231084\":\"宁安市\",\"231085\":\"穆棱市\",\"231086\":\"东宁市\",\"231100\":\"黑河市\",\"231102\":\"爱辉区\",\"231123\":\"逊克县\",\"231124\":\"孙吴县\",\"231181\":\"北安市\",\"231182\":\"五大连池市\",\"231183\":\"嫩江市\",\"231200\":\"绥化市\",\"231202\":\"北林区\",\"231221\":\"望奎县\",\"231222\":\"兰西县\",\"231223\":\"青冈县\",\"231224\":\"庆安县\",\"231225\":\"明水县\",\"231226\":\"绥棱县\",\"231281\":\"安达市\",\"231282\":\"肇东市\",\"231283\":\"海伦市\",\"232700\":\"大兴安岭地区\",\"232701\":\"漠河市\",\"232721\":\"呼玛县\",\"232722\":\"塔河县\",\"310000\":\"上海市\",\"310100\":\"上海市\",\"310101\":\"黄浦区\",\"310104\":\"徐汇区\",\"310105\":\"长宁区\",\"310106\":\"静安区\",\"310107\":\"普陀区\",\"310109\":\"虹口区\",\"310110\":\"杨浦区\",\"310112\":\"闵行区\",\"310113\":\"宝山区\",\"310114\":\"嘉定区\",\"310115\":\"浦东新区\",\"310116\":\"金山区\",\"310117\":\"松江区\",\"310118\":\"青浦区\",\"310120\":\"奉贤区\",\"310151\":\"崇明区\",\"320000\":\"江苏省\",\"320100\":\"南京市\",\"320102\":\"玄武区\",\"320104\":\"秦淮区\",\"320105\":\"建邺区\",\"320106\":\"鼓楼区\",\"320111\":\"浦口区\",\"320113\":\"栖霞区\",\"320114\":\"雨花台区\",\"320115\":\"江宁区\",\"320116\":\"六合区\",\"320117\":\"溧水区\",\"320118\":\"高淳区\",\"320200\":\"无锡市\",\"320205\":\"锡山区\",\"320206\":\"惠山区\",\"320211\":\"滨湖区\",\"320213\":\"梁溪区\",\"320214\":\"新吴区\",\"320281\":\"江阴市\",\"320282\":\"宜兴市\",\"320300\":\"徐州市\",\"320302\":\"鼓楼区\",\"320303\":\"云龙区\",\"320305\":\"贾汪区\",\"320311\":\"泉山区\",\"320312\":\"铜山区\",\"320321\":\"丰县\",\"320322\":\"沛县\",\"320324\":\"睢宁县\",\"320381\":\"新沂市\",\"320382\":\"邳州市\",\"320400\":\"常州市\",\"320402\":\"天宁区\",\"320404\":\"钟楼区\",\"320411\":\"新北区\",\"320412\":\"武进区\",\"320413\":\"金坛区\",\"320481\":\"溧阳市\",\"320500\":\"苏州市\",\"320505\":\"虎丘区\",\"320506\":\"吴中区\",\"320507\":\"相城区\",\"320508\":\"姑苏区\",\"320509\":\"吴江区\",\"320581\":\"常熟市\",\"320582\":\"张家港市\",\"320583\":\"昆山市\",\"320585\":\"太仓市\",\"320600\":\"南通市\",\"320612\":\"通州区\",\"320613\":\"崇川区\",\"320614\":\"海门区\",\"320623\":\"如东县\",\"320681\":\"启东市\",\"320682\":\"如皋市\",\"320685\":\"海安市\",\"320700\":\"连云港市\",\"320703\":\"连云区\",\"320706\":\"海州区\",\"320707\":\"赣榆区\",\"320722\":\"东海县\",\"320723\":\"灌云县\",\"320724\":\"灌南县\",\"320800\":\"淮安市\",\"320803\":\"淮安区\",\"320804\":\"淮阴区\",\"320812\":\"清江浦区\",\"320813\":\"洪泽区\",\"320826\":\"涟水县\",\"320830\":\"盱眙县\",\"320831\":\"金湖县\",\"320900\":\"盐城市\",\"320902\":\"亭湖区\",\"320903\":\"盐都区\",\"320904\":\"大丰区\",\"320921\":\"响水县\",\"320922\":\"滨海县\",\"320923\":\"阜宁县\",\"320924\":\"射阳县\",\"320925\":\"建湖县\",\"320981\":\"东台市\",\"321000\":\"扬州市\",\"321002\":\"广陵区\",\"321003\":\"邗江区\",\"321012\":\"江都区\",\"321023\":\"宝应县\",\"321081\":\"仪征市\",\"321084\":\"高邮市\",\"321100\":\"镇江市\",\"321102\":\"京口区\",\"321111\":\"润州区\",\"321112\":\"丹徒区\",\"321181\":\"丹阳市\",\"321182\":\"扬中市\",\"321183\":\"句容市\",\"321200\":\"泰州市\",\"321202\":\"海陵区\",\"321203\":\"高港区\",\"321204\":\"姜堰区\",\"321281\":\"兴化市\",\"321282\":\"靖江市\",\"321283\":\"泰兴市\",\"321300\":\"宿迁市\",\"321302\":\"宿城区\",\"321311\":\"宿豫区\",\"321322\":\"沭阳县\",\"321323\":\"泗阳县\",\"321324\":\"泗洪县\",\"330000\":\"浙江省\",\"330100\":\"杭州市\",\"330102\":\"上城区\",\"330105\":\"拱墅区\",\"330106\":\"西湖区\",\"330108\":\"滨江区\",\"330109\":\"萧山区\",\"330110\":\"余杭区\",\"330111\":\"富阳区\",\"330112\":\"临安区\",\"330113\":\"临平区\",\"330114\":\"钱塘区\",\"330122\":\"桐庐县\",\"330127\":\"淳安县\",\"330182\":\"建德市\",\"330200\":\"宁波市\",\"330203\":\"海曙区\",\"330205\":\"江北区\",\"330206\":\"北仑区\",\"330211\":\"镇海区\",\"330212\":\"鄞州区\",\"330213\":\"奉化区\",\"330225\":\"象山县\",\"330226\":\"宁海县\",\"330281\":\"余姚市\",\"330282\":\"慈溪市\",\"330300\":\"温州市\",\"330302\":\"鹿城区\",\"330303\":\"龙湾区\",\"330304\":\"瓯海区\",\"330305\":\"洞头区\",\"330324\":\"永嘉县\",\"330326\":\"平阳县\",\"330327\":\"苍南县\",\"330328\":\"文成县\",\"330329\":\"泰顺县\",\"330381\":\"瑞安市\",\"330382\":\"乐清市\",\"330383\":\"龙港市\",\"330400\":\"嘉兴市\",\"330402\":\"南湖区\",\"330411\":\"秀洲区\",\"330421\":\"嘉善县\",\"330424\":\"海盐县\",\"330481\":\"海宁市\",\"330482\":\"平湖市\",\"330483\":\"桐乡市\",\"330500\":\"湖州市\",\"330502\":\"吴兴区\",\"330503\":\"南浔区\",\"330521\":\"德清县\",\"330522\":\"长兴县\",\"330523\":\"安吉县\",\"330600\":\"绍兴市\",\"330602\":\"越城区\",\"330603\":\"柯桥区\",\"330604\":\"上虞区\",\"330624\":\"新昌县\",\"330681\":\"诸暨市\",\"330683\":\"嵊州市\",\"330700\":\"金华市\",\"330702\":\"婺城区\",\"330703\":\"金东区\",\"330723\":\"武义县\",\"330726\":\"浦江县\",\"330727\":\"磐安县\",\"330781\":\"兰溪市\",\"330782\":\"义乌市\",\"330783\":\"东阳市\",\"330784\":\"永康市\",\"330800\":\"衢州市\",\"330802\":\"柯城区\",\"330803\":\"衢江区\",\"330822\":\"常山县\",\"330824\":\"开化县\",\"330825\":\"龙游县\",\"330881\":\"江山市\",\"330900\":\"舟山市\",\"330902\":\"定海区\",\"330903\":\"普陀区\",\"330921\":\"岱山县\",\"330922\":\"嵊泗县\",\"331000\":\"台州市\",\"331002\":\"椒江区\",\"331003\":\"黄岩区\",\"331004\":\"路桥区\",\"331022\":\"三门县\",\"331023\":\"天台县\",\"331024\":\"仙居县\",\"331081\":\"温岭市\",\"331082\":\"临海市\",\"331083\":\"玉环市\",\"331100\":\"丽水市\",\"331102\":\"莲都区\",\"331121\":\"青田县\",\"331122\":\"缙云县\",\"331123\":\"遂昌县\",\"331124\":\"松阳县\",\"331125\":\"云和县\",\"331126\":\"庆元县\",\"331127\":\"景宁畲族自治县\",\"331181\":\"龙泉市\",\"340000\":\"安徽省\",\"340100\":\"合肥市\",\"340102\":\"瑶海区\",\"340103\":\"庐阳区\",\"340104\":\"蜀山区\",\"340111\":\"包河区\",\"340121\":\"长丰县\",\"340122\":\"肥东县\",\"340123\":\"肥西县\",\"340124\":\"庐江县\",\"340181\":\"巢湖市\",\"340200\":\"芜湖市\",\"340202\":\"镜湖区\",\"340207\":\"鸠江区\",\"340209\":\"弋江区\",\"340210\":\"湾沚区\",\"340212\":\"繁昌区\",\"340223\":\"南陵县\",\"340281\":\"无为市\",\"340300\":\"蚌埠市\",\"340302\":\"龙子湖区\",\"340303\":\"蚌山区\",\"340304\":\"禹会区\",\"340311\":\"淮上区\",\"340321\":\"怀远县\",\"340322\":\"五河县\",\"340323\":\"固镇县\",\"340400\":\"淮南市\",\"340402\":\"大通区\",\"340403\":\"田家庵区\",\"340404\":\"谢家集区\",\"340405\":\"八公山区\",\"340406\":\"潘集区\",\"340421\":\"凤台县\",\"340422\":\"寿县\",\"340500\":\"马鞍山市\",\"340503\":\"花山区\",\"340504\":\"雨山区\",\"340506\":\"博望区\",\"340521\":\"当涂县\",\"340522\":\"含山县\",\"340523\":\"和县\",\"340600\":\"淮北市\",\"340602\":\"杜集区\",\"340603\":\"相山区\",\"340604\":\"烈山区\",\"340621\":\"濉溪县\",\"340700\":\"铜陵市\",\"340705\":\"铜官区\",\"340706\":\"义安区\",\"340711\":\"郊区\",\"340722\":\"枞阳县\",\"340800\":\"安庆市\",\"340802\":\"迎江区\",\"340803\":\"大观区\",\"340811\":\"宜秀区\",\"340822\":\"怀宁县\",\"340825\":\"太湖县\",\"340826\":\"宿松县\",\"340827\":\"望江县\",\"340828\":\"岳西县\",\"340881\":\"桐城市\",\"340882\":\"潜山市\",\"341000\":\"黄山市\",\"341002\":\"屯溪区\",\"341003\":\"黄山区\",\"341004\":\"徽州区\",\"341021\":\"歙县\",\"341022\":\"休宁县\",\"341023\":\"黟县\",\"341024\":\"祁门县\",\"341100\":\"滁州市\",\"341102\":\"琅琊区\",\"341103\":\"南谯区\",\"341122\":\"来安县\",\"341124\":\"全椒县\",\"341125\":\"定远县\",\"341126\":\"凤阳县\",\"341181\":\"天长市\",\"341182\":\"明光市\",\"341200\":\"阜阳市\",\"341202\":\"颍州区\",\"341203\":\"颍东区\",\"341204\":\"颍泉区\",\"341221\":\"临泉县\",\"341222\":\"太和县\",\"341225\":\"阜南县\",\"341226\":\"颍上县\",\"341282\":\"界首市\",\"341300\":\"宿州市\",\"341302\":\"埇桥区\",\"341321\":\"砀山县\",\"341322\":\"萧县\",\"341323\":\"灵璧县\",\"341324\":\"泗县\",\"341500\":\"六安市\",\"341502\":\"金安区\",\"341503\":\"裕安区\",\"341504\":\"叶集区\",\"341522\":\"霍邱县\",\"341523\":\"舒城县\",\"341524\":\"金寨县\",\"341525\":\"霍山县\",\"341600\":\"亳州市\",\"341602\":\"谯城区\",\"341621\":\"涡阳县\",\"341622\":\"蒙城县\",\"341623\":\"利辛县\",\"341700\":\"池州市\",\"341702\":\"贵池区\",\"341721\":\"东至县\",\"341722\":\"石台县\",\"341723\":\"青阳县\",\"341800\":\"宣城市\",\"341802\":\"宣州区\",\"341821\":\"郎溪县\",\"341823\":\"泾县\",\"341824\":\"绩溪县\",\"341825\":\"旌德县\",\"341881\":\"宁国市\",\"341882\":\"广德市\",\"350000\":\"福建省\",\"350100\":\"福州市\",\"350102\":\"鼓楼区\",\"350103\":\"台江区\",\"350104\":\"仓山区\",\"350105\":\"马尾区\",\"350111\":\"晋安区\",\"350112\":\"长乐区\",\"350121\":\"闽侯县\",\"350122\":\"连江县\",\"350123\":\"罗源县\",\"350124\":\"闽清县\",\"350125\":\"永泰县\",\"350128\":\"平潭县\",\"350181\":\"福清市\",\"350200\":\"厦门市\",\"350203\":\"思明区\",\"350205\":\"海沧区\",\"350206\":\"湖里区\",\"350211\":\"集美区\",\"350212\":\"同安区\",\"350213\":\"翔安区\",\"350300\":\"莆田市\",\"350302\":\"城厢区\",\"350303\":\"涵江区\",\"350304\":\"荔城区\",\"350305\":\"秀屿区\",\"350322\":\"仙游县\",\"350400\":\"三明市\",\"350404\":\"三元区\",\"350405\":\"沙县区\",\"350421\":\"明溪县\",\"350423\":\"清流县\",\"350424\":\"宁化县\",\"350425\":\"大田县\",\"350426\":\"尤溪县\",\"350428\":\"将乐县\",\"350429\":\"泰宁县\",\"350430\":\"建宁县\",\"350481\":\"永安市\",\"350500\":\"泉州市\",\"350502\":\"鲤城区\",\"350503\":\"丰泽区\",\"350504\":\"洛江区\",\"350505\":\"泉港区\",\"350521\":\"惠安县\",\"350524\":\"安溪县\",\"350525\":\"永春县\",\"350526\":\"德化县\",\"350527\":\"金门县\",\"350581\":\"石狮市\",\"350582\":\"晋江市\",\"350583\":\"南安市\",\"350600\":\"漳州市\",\"350602\":\"芗城区\",\"350603\":\"龙文区\",\"350604\":\"龙海区\",\"350605\":\"长泰区\",\"350622\":\"云霄县\",\"350623\":\"漳浦县\",\"350624\":\"诏安县\",\"350626\":\"东山县\",\"350627\":\"南靖县\",\"350628\":\"平和县\",\"350629\":\"华安县\",\"350700\":\"南平市\",\"350702\":\"延平区\",\"350703\":\"建阳区\",\"350721\":\"顺昌县\",\"350722\":\"浦城县\",\"350723\":\"光泽县\",\"350724\":\"松溪县\",\"350725\":\"政和县\",\"350781\":\"邵武市\",\"350782\":\"武夷山市\",\"350783\":\"建瓯市\",\"350800\":\"龙岩市\",\"350802\":\"新罗区\",\"350803\":\"永定区\",\"350821\":\"长汀县\",\"350823\":\"上杭县\",\"350824\":\"武平县\",\"350825\":\"连城县\",\"350881\":\"漳平市\",\"350900\":\"宁德市\",\"350902\":\"蕉城区\",\"350921\":\"霞浦县\",\"350922\":\"古田县\",\"350923\":\"屏南县\",\"350924\":\"寿宁县\",\"350925\":\"周宁县\",\"350926\":\"柘荣县\",\"350981\":\"福安市\",\"350982\":\"福鼎市\",\"360000\":\"江西省\",\"360100\":\"南昌市\",\"360102\":\"东湖区\",\"360103\":\"西湖区\",\"360104\":\"青云谱区\",\"360111\":\"青山湖区\",\"360112\":\"新建区\",\"360113\":\"红谷滩区\",\"360121\":\"南昌县\",\"360123\":\"安义县\",\"360124\":\"进贤县\",\"360200\":\"景德镇市\",\"360202\":\"昌江区\",\"360203\":\"珠山区\",\"360222\":\"浮梁县\",\"360281\":\"乐平市\",\"360300\":\"萍乡市\",\"360302\":\"安源区\",\"360313\":\"湘东区\",\"360321\":\"莲花县\",\"360322\":\"上栗县\",\"360323\":\"芦溪县\",\"360400\":\"九江市\",\"360402\":\"濂溪区\",\"360403\":\"浔阳区\",\"360404\":\"柴桑区\",\"360423\":\"武宁县\",\"360424\":\"修水县\",\"360425\":\"永修县\",\"360426\":\"德安县\",\"360428\":\"都昌县\",\"360429\":\"湖口县\",\"360430\":\"彭泽县\",\"360481\":\"瑞昌市\",\"360482\":\"共青城市\",\"360483\":\"庐山市\",\"360500\":\"新余市\",\"360502\":\"渝水区\",\"360521\":\"分宜县\",\"360600\":\"鹰潭市\",\"360602\":\"月湖区\",\"360603\":\"余江区\",\"360681\":\"贵溪市\",\"360700\":\"赣州市\",\"360702\":\"章贡区\",\"360703\":\"南康区\",\"360704\":\"赣县区\",\"360722\":\"信丰县\",\"360723\":\"大余县\",\"360724\":\"上犹县\",\"360725\":\"崇义县\",\"360726\":\"安远县\",\"360728\":\"定南县\",\"360729\":\"全南县\",\"360730\":\"宁都县\",\"360731\":\"于都县\",\"360732\":\"兴国县\",\"360733\":\"会昌县\",\"360734\":\"寻乌县\",\"360735\":\"石城县\",\"360781\":\"瑞金市\",\"360783\":\"龙南市\",\"360800\":\"吉安市\",\"360802\":\"吉州区\",\"360803\":\"青原区\",\"360821\":\"吉安县\",\"360822\":\"吉水县\",\"360823\":\"峡江县\",\"360824\":\"新干县\",\"360825\":\"永丰县\",\"360826\":\"泰和县\",\"360827\":\"遂川县\",\"360828\":\"万安县\",\"360829\":\"安福县\",\"360830\":\"永新县\",\"360881\":\"井冈山市\",\"360900\":\"宜春市\",\"360902\":\"袁州区\",\"360921\":\"奉新县\",\"360922\":\"万载县\",\"360923\":\"上高县\",\"360924\":\"宜丰县\",\"360925\":\"靖安县\",\"360926\":\"铜鼓县\",\"360981\":\"丰城市\",\"360982\":\"樟树市\",\"360983\":\"高安市\",\"361000\":\"抚州市\",\"361002\":\"临川区\",\"361003\":\"东乡区\",\"361021\":\"南城县\",\"361022\":\"黎川县\",\"361023\":\"南丰县\",\"361024\":\"崇仁县\",\"361025\":\"乐安县\",\"361026\":\"宜黄县\",\"361027\":\"金溪县\",\"361028\":\"资溪县\",\"361030\":\"广昌县\",\"361100\":\"上饶市\",\"361102\":\"信州区\",\"361103\":\"广丰区\",\"361104\":\"广信区\",\"361123\":\"玉山县\",\"361124\":\"铅山县\",\"361125\":\"横峰县\",\"361126\":\"弋阳县\",\"361127\":\"余干县\",\"361128\":\"鄱阳县\",\"361129\":\"万年县\",\"361130\":\"婺源县\",\"361181\":\"德兴市\",\"370000\":\"山东省\",\"370100\":\"济南市\",\"370102\":\"历下区\",\"370103\":\"市中区\",\"370104\":\"槐荫区\",\"370105\":\"天桥区\",\"370112\":\"历城区\",\"370113\":\"长清区\",\"370114\":\"章丘区\",\"370115\":\"济阳区\",\"370116\":\"莱芜区\",\"370117\":\"钢城区\",\"370124\":\"平阴县\",\"370126\":\"商河县\",\"370200\":\"青岛市\",\"370202\":\"市南区\",\"370203\":\"市北区\",\"370211\":\"黄岛区\",\"370212\":\"崂山区\",\"370213\":\"李沧区\",\"370214\":\"城阳区\",\"370215\":\"即墨区\",\"370281\":\"胶州市\",\"370283\":\"平度市\",\"370285\":\"莱西市\",\"370300\":\"淄博市\",\"370302\":\"淄川区\",\"370303\":\"张店区\",\"370304\":\"博山区\",\"370305\":\"临淄区\",\"370306\":\"周村区\",\"370321\":\"桓台县\",\"370322\":\"高青县\",\"370323\":\"沂源县\",\"370400\":\"枣庄市\",\"370402\":\"市中区\",\"370403\":\"薛城区\",\"370404\":\"峄城区\",\"370405\":\"台儿庄区\",\"370406\":\"山亭区\",\"370481\":\"滕州市\",\"370500\":\"东营市\",\"370502\":\"东营区\",\"370503\":\"河口区\",\"370505\":\"垦利区\",\"370522\":\"利津县\",\"370523\":\"广饶县\",\"370600\":\"烟台市\",\"370602\":\"芝罘区\",\"370611\":\"福山区\",\"370612\":\"牟平区\",\"370613\":\"莱山区\",\"370614\":\"蓬莱区\",\"370681\":\"龙口市\",\"370682\":\"莱阳市\",\"370683\":\"莱州市\",\"370685\":\"招远市\",\"370686\":\"栖霞市\",\"370687\":\"海阳市\",\"370700\":\"潍坊市\",\"370702\":\"潍城区\",\"370703\":\"寒亭区\",\"370704\":\"坊子区\",\"370705\":\"奎文区\",\"370724\":\"临朐县\",\"370725\":\"昌乐县\",\"370781\":\"青州市\",\"370782\":\"诸城市\",\"370783\":\"寿光市\",\"370784\":\"安丘市\",\"370785\":\"高密市\",\"370786\":\"昌邑市\",\"370800\":\"济宁市\",\"370811\":\"任城区\",\"370812\":\"兖州区\",\"370826\":\"微山县\",\"370827\":\"鱼台县\",\"370828\":\"金乡县\",\"370829\":\"嘉祥县\",\"370830\":\"汶上县\",\"370831\":\"泗水县\",\"370832\":\"梁山县\",\"370881\":\"曲阜市\",\"370883\":\"邹城市\",\"370900\":\"泰安市\",\"370902\":\"泰山区\",\"370911\":\"岱岳区\",\"370921\":\"宁阳县\",\"370923\":\"东平县\",\"370982\":\"新泰市\",\"370983\":\"肥城市\",\"371000\":\"威海市\",\"371002\":\"环翠区\",\"371003\":\"文登区\",\"371082\":\"荣成市\",\"371083\":\"乳山市\",\"371100\":\"日照市\",\"371102\":\"东港区\",\"371103\":\"岚山区\",\"371121\":\"五莲县\",\"371122\":\"莒县\",\"371300\":\"临沂市\",\"371302\":\"兰山区\",\"371311\":\"罗庄区\",\"371312\":\"河东区\",\"371321\":\"沂南县\",\"371322\":\"郯城县\",\"371323\":\"沂水县\",\"371324\":\"兰陵县\",\"371325\":\"费县\",\"371326\":\"平邑县\",\"371327\":\"莒南县\",\"371328\":\"蒙阴县\",\"371329\":\"临沭县\",\"371400\":\"德州市\",\"371402\":\"德城区\",\"371403\":\"陵城区\",\"371422\":\"宁津县\",\"371423\":\"庆云县\",\"371424\":\"临邑县\",\"371425\":\"齐河县\",\"371426\":\"平原县\",\"371427\":\"夏津县\",\"371428\":\"武城县\",\"371481\":\"乐陵市\",\"371482\":\"禹城市\",\"371500\":\"聊城市\",\"371502\":\"东昌府区\",\"371503\":\"茌平区\",\"371521\":\"阳谷县\",\"371522\":\"莘县\",\"371524\":\"东阿县\",\"371525\":\"冠县\",\"371526\":\"高唐县\",\"371581\":\"临清市\",\"371600\":\"滨州市\",\"371602\":\"滨城区\",\"371603\":\"沾化区\",\"371621\":\"惠民县\",\"371622\":\"阳信县\",\"371623\":\"无棣县\",\"371625\":\"博兴县\",\"371681\":\"邹平市\",\"371700\":\"菏泽市\",\"371702\":\"牡丹区\",\"371703\":\"定陶区\",\"371721\":\"曹县\",\"371722\":\"单县\",\"371723\":\"成武县\",\"371724\":\"巨野县\",\"371725\":\"郓城县\",\"371726\":\"鄄城县\",\"371728\":\"东明县\",\"410000\":\"河南省\",\"410100\":\"郑州市\",\"410102\":\"中原区\",\"410103\":\"二七区\",\"410104\":\"管城回族区\",\"410105\":\"金水区\",\"410106\":\"上街区\",\"410108\":\"惠济区\",\"410122\":\"中牟县\",\"410181\":\"巩义市\",\"410182\":\"荥阳市\",\"410183\":\"新密市\",\"410184\":\"新郑市\",\"410185\":\"登封市\",\"410200\":\"开封市\",\"410202\":\"龙亭区\",\"410203\":\"顺河回族区\",\"410204\":\"鼓楼区\",\"410205\":\"禹王台区\",\"410212\":\"祥符区\",\"410221\":\"杞县\",\"410222\":\"通许县\",\"410223\":\"尉氏县\",\"410225\":\"兰考县\",\"410300\":\"洛阳市\",\"410302\":\"老城区\",\"410303\":\"西工区\",\"410304\":\"瀍河回族区\",\"410305\":\"涧西区\",\"410307\":\"偃师区\",\"410308\":\"孟津区\",\"410311\":\"洛龙区\",\"410323\":\"新安县\",\"410324\":\"栾川县\",\"410325\":\"嵩县\",\"410326\":\"汝阳县\",\"410327\":\"宜阳县\",\"410328\":\"洛宁县\",\"410329\":\"伊川县\",\"410400\":\"平顶山市\",\"410402\":\"新华区\",\"410403\":\"卫东区\",\"410404\":\"石龙区\",\"410411\":\"湛河区\",\"410421\":\"宝丰县\",\"410422\":\"叶县\",\"410423\":\"鲁山县\",\"410425\":\"郏县\",\"410481\":\"舞钢市\",\"410482\":\"汝州市\",\"410500\":\"安阳市\",\"410502\":\"文峰区\",\"410503\":\"北关区\",\"410505\":\"殷都区\",\"410506\":\"龙安区\",\"410522\":\"安阳县\",\"410523\":\"汤阴县\",\"410526\":\"滑县\",\"410527\":\"内黄县\",\"410581\":\"林州市\",\"410600\":\"鹤壁市\",\"410602\":\"鹤山区\",\"410603\":\"山城区\",\"410611\":\"淇滨区\",\"410621\":\"浚县\",\"410622\":\"淇县\",\"410700\":\"新乡市\",\"410702\":\"红旗区\",\"410703\":\"卫滨区\",\"410704\":\"凤泉区\",\"410711\":\"牧野区\",\"410721\":\"新乡县\",\"410724\":\"获嘉县\",\"410725\":\"原阳县\",\"410726\":\"延津县\",\"410727\":\"封丘县\",\"410781\":\"卫辉市\",\"410782\":\"辉县市\",\"410783\":\"长垣市\",\"410800\":\"焦作市\",\"410802\":\"解放区\",\"410803\":\"中站区\",\"410804\":\"马村区\",\"410811\":\"山阳区\",\"410821\":\"修武县\",\"410822\":\"博爱县\",\"410823\":\"武陟县\",\"410825\":\"温县\",\"410882\":\"沁阳市\",\"410883\":\"孟州市\",\"410900\":\"濮阳市\",\"410902\":\"华龙区\",\"410922\":\"清丰县\",\"410923\":\"南乐县\",\"410926\":\"范县\",\"410927\":\"台前县\",\"410928\":\"濮阳县\",\"411000\":\"许昌市\",\"411002\":\"魏都区\",\"411003\":\"建安区\",\"411024\":\"鄢陵县\",\"411025\":\"襄城县\",\"411081\":\"禹州市\",\"411082\":\"长葛市\",\"411100\":\"漯河市\",\"411102\":\"源汇区\",\"411103\":\"郾城区\",\"411104\":\"召陵区\",\"411121\":\"舞阳县\",\"411122\":\"临颍县\",\"411200\":\"三门峡市\",\"411202\":\"湖滨区\",\"411203\":\"陕州区\",\"411221\":\"渑池县\",\"411224\":\"卢氏县\",\"411281\":\"义马市\",\"411282\":\"灵宝市\",\"411300\":\"南阳市\",\"411302\":\"宛城区\",\"411303\":\"卧龙区\",\"411321\":\"南召县\",\"411322\":\"方城县\",\"411323\":\"西峡县\",\"411324\":\"镇平县\",\"411325\":\"内乡县\",\"411326\":\"淅川县\",\"411327\":\"社旗县\",\"411328\":\"唐河县\",\"411329\":\"新野县\",\"411330\":\"桐柏县\",\"411381\":\"邓州市\",\"411400\":\"商丘市\",\"411402\":\"梁园区\",\"411403\":\"睢阳区\",\"411421\":\"民权县\",\"411422\":\"睢县\",\"411423\":\"宁陵县\",\"411424\":\"柘城县\",\"411425\":\"虞城县\",\"411426\":\"夏邑县\",\"411481\":\"永城市\",\"411500\":\"信阳市\",\"411502\":\"浉河区\",\"411503\":\"平桥区\",\"411521\":\"罗山县\",\"411522\":\"光山县\",\"411523\":\"新县\",\"411524\":\"商城县\",\"411525\":\"固始县\",\"411526\":\"潢川县\",\"411527\":\"淮滨县\",\"411528\":\"息县\",\"411600\":\"周口市\",\"411602\":\"川汇区\",\"411603\":\"淮阳区\",\"411621\":\"扶沟县\",\"411622\":\"西华县\",\"411623\":\"商水县\",\"411624\":\"沈丘县\",\"411625\":\"郸城县\",\"411627\":\"太康县\",\"411628\":\"鹿邑县\",\"411681\":\"项城市\",\"411700\":\"驻马店市\",\"411702\":\"驿城区\",\"411721\":\"西平县\",\"411722\":\"上蔡县\",\"411723\":\"平舆县\",\"411724\":\"正阳县\",\"411725\":\"确山县\",\"411726\":\"泌阳县\",\"411727\":\"汝南县\",\"411728\":\"遂平县\",\"411729\":\"新蔡县\",\"419000\":\"省直辖县级行政区划\",\"419001\":\"济源市\",\"420000\":\"湖北省\",\"420100\":\"武汉市\",\"420102\":\"江岸区\",\"420103\":\"江汉区\",\"420104\":\"硚口区\",\"420105\":\"汉阳区\",\"420106\":\"武昌区\",\"420107\":\"青山区\",\"420111\":\"洪山区\",\"420112\":\"东西湖区\",\"420113\":\"汉南区\",\"420114\":\"蔡甸区\",\"420115\":\"江夏区\",\"420116\":\"黄陂区\",\"420117\":\"新洲区\",\"420200\":\"黄石市\",\"420202\":\"黄石港区\",\"420203\":\"西塞山区\",\"420204\":\"下陆区\",\"420205\":\"铁山区\",\"420222\":\"阳新县\",\"420281\":\"大冶市\",\"420300\":\"十堰市\",\"420302\":\"茅箭区\",\"420303\":\"张湾区\",\"420304\":\"郧阳区\",\"420322\":\"郧西县\",\"420323\":\"竹山县\",\"420324\":\"竹溪县\",\"420325\":\"房县\",\"420381\":\"丹江口市\",\"420500\":\"宜昌市\",\"420502\":\"西陵区\",\"420503\":\"伍家岗区\",\"420504\":\"点军区\",\"420505\":\"猇亭区\",\"420506\":\"夷陵区\",\"420525\":\"远安县\",\"420526\":\"兴山县\",\"420527\":\"秭归县\",\"420528\":\"长阳土家族自治县\",\"420529\":\"五峰土家族自治县\",\"420581\":\"宜都市\",\"420582\":\"当阳市\",\"420583\":\"枝江市\",\"420600\":\"襄阳市\",\"420602\":\"襄城区\",\"420606\":\"樊城区\",\"420607\":\"襄州区\",\"420624\":\"南漳县\",\"420625\":\"谷城县\",\"420626\":\"保康县\",\"420682\":\"老河口市\",\"420683\":\"枣阳市\",\"420684\":\"宜城市\",\"420700\":\"鄂州市\",\"420702\":\"梁子湖区\",\"420703\":\"华容区\",\"420704\":\"鄂城区\",\"420800\":\"荆门市\",\"420802\":\"东宝区\",\"420804\":\"掇刀区\",\"420822\":\"沙洋县\",\"420881\":\"钟祥市\",\"420882\":\"京山市\",\"420900\":\"孝感市\",\"420902\":\"孝南区\",\"420921\":\"孝昌县\",\"420922\":\"大悟县\",\"420923\":\"云梦县\",\"420981\":\"应城市\",\"420982\":\"安陆市\",\"420984\":\"汉川市\",\"421000\":\"荆州市\",\"421002\":\"沙市区\",\"421003\":\"荆州区\",\"421022\":\"公安县\",\"421024\":\"江陵县\",\"421081\":\"石首市\",\"421083\":\"洪湖市\",\"421087\":\"松滋市\",\"421088\":\"监利市\",\"421100\":\"黄冈市\",\"421102\":\"黄州区\",\"421121\":\"团风县\",\"421122\":\"红安县\",\"421123\":\"罗田县\",\"421124\":\"英山县\",\"421125\":\"浠水县\",\"421126\":\"蕲春县\",\"421127\":\"黄梅县\",\"421181\":\"麻城市\",\"421182\":\"武穴市\",\"421200\":\"咸宁市\",\"421202\":\"咸安区\",\"421221\":\"嘉鱼县\",\"421222\":\"通城县\",\"421223\":\"崇阳县\",\"421224\":\"通山县\",\"421281\":\"赤壁市\",\"421300\":\"随州市\",\"421303\":\"曾都区\",\"421321\":\"随县\",\"421381\":\"广水市\",\"422800\":\"恩施土家族苗族自治州\",\"422801\":\"恩施市\",\"422802\":\"利川市\",\"422822\":\"建始县\",\"422823\":\"巴东县\",\"422825\":\"宣恩县\",\"422826\":\"咸丰县\",\"422827\":\"来凤县\",\"422828\":\"鹤峰县\",\"429000\":\"省直辖县级行政区划\",\"429004\":\"仙桃市\",\"429005\":\"潜江市\",\"429006\":\"天门市\",\"429021\":\"神农架林区\",\"430000\":\"湖南省\",\"430100\":\"长沙市\",\"430102\":\"芙蓉区\",\"430103\":\"天心区\",\"430104\":\"岳麓区\",\"430105\":\"开福区\",\"430111\":\"雨花区\",\"430112\":\"望城区\",\"430121\":\"长沙县\",\"430181\":\"浏阳市\",\"430182\":\"宁乡市\",\"430200\":\"株洲市\",\"430202\":\"荷塘区\",\"430203\":\"芦淞区\",\"430204\":\"石峰区\",\"430211\":\"天元区\",\"430212\":\"渌口区\",\"430223\":\"攸县\",\"430224\":\"茶陵县\",\"430225\":\"炎陵县\",\"430281\":\"醴陵市\",\"430300\":\"湘潭市\",\"430302\":\"雨湖区\",\"430304\":\"岳塘区\",\"430321\":\"湘潭县\",\"430381\":\"湘乡市\",\"430382\":\"韶山市\",\"430400\":\"衡阳市\",\"430405\":\"珠晖区\",\"430406\":\"雁峰区\",\"430407\":\"石鼓区\",\"430408\":\"蒸湘区\",\"430412\":\"南岳区\",\"430421\":\"衡阳县\",\"430422\":\"衡南县\",\"430423\":\"衡山县\",\"430424\":\"衡东县\",\"430426\":\"祁东县\",\"430481\":\"耒阳市\",\"430482\":\"常宁市\",\"430500\":\"邵阳市\",\"430502\":\"双清区\",\"430503\":\"大祥区\",\"430511\":\"北塔区\",\"430522\":\"新邵县\",\"430523\":\"邵阳县\",\"430524\":\"隆回县\",\"430525\":\"洞口县\",\"430527\":\"绥宁县\",\"430528\":\"新宁县\",\"430529\":\"城步苗族自治县\",\"430581\":\"武冈市\",\"430582\":\"邵东市\",\"430600\":\"岳阳市\",\"430602\":\"岳阳楼区\",\"430603\":\"云溪区\",\"430611\":\"君山区\",\"430621\":\"岳阳县\",\"430623\":\"华容县\",\"430624\":\"湘阴县\",\"430626\":\"平江县\",\"430681\":\"汨罗市\",\"430682\":\"临湘市\",\"430700\":\"常德市\",\"430702\":\"武陵区\",\"430703\":\"鼎城区\",\"430721\":\"安乡县\",\"430722\":\"汉寿县\",\"430723\":\"澧县\",\"430724\":\"临澧县\",\"430725\":\"桃源县\",\"430726\":\"石门县\",\"430781\":\"津市市\",\"430800\":\"张家界市\",\"430802\":\"永定区\",\"430811\":\"武陵源区\",\"430821\":\"慈利县\",\"430822\":\"桑植县\",\"430900\":\"益阳市\",\"430902\":\"资阳区\",\"430903\":\"赫山区\",\"430921\":\"南县\",\"430922\":\"桃江县\",\"430923\":\"安化县\",\"430981\":\"沅江市\",\"431000\":\"郴州市\",\"431002\":\"北湖区\",\"431003\":\"苏仙区\",\"431021\":\"桂阳县\",\"431022\":\"宜章县\",\"431023\":\"永兴县\",\"431024\":\"嘉禾县\",\"431025\":\"临武县\",\"431026\":\"汝城县\",\"431027\":\"桂东县\",\"431028\":\"安仁县\",\"431081\":\"资兴市\",\"431100\":\"永州市\",\"431102\":\"零陵区\",\"431103\":\"冷水滩区\",\"431122\":\"东安县\",\"431123\":\"双牌县\",\"431124\":\"道县\",\"431125\":\"江永县\",\"431126\":\"宁远县\",\"431127\":\"蓝山县\",\"431128\":\"新田县\",\"431129\":\"江华瑶族自治县\",\"431181\":\"祁阳市\",\"431200\":\"怀化市\",\"431202\":\"鹤城区\",\"431221\":\"中方县\",\"431222\":\"沅陵县\",\"431223\":\"辰溪县\",\"431224\":\"溆浦县\",\"431225\":\"会同县\",\"431226\":\"麻阳苗族自治县\",\"431227\":\"新晃侗族自治县\",\"431228\":\"芷江侗族自治县\",\"431229\":\"靖州苗族侗族自治县\",\"431230\":\"通道侗族自治县\",\"431281\":\"洪江市\",\"431300\":\"娄底市\",\"431302\":\"娄星区\",\"431321\":\"双峰县\",\"431322\":\"新化县\",\"431381\":\"冷水江市\",\"431382\":\"涟源市\",\"433100\":\"湘西土家族苗族自治州\",\"433101\":\"吉首市\",\"433122\":\"泸溪县\",\"433123\":\"凤凰县\",\"433124\":\"花垣县\",\"433125\":\"保靖县\",\"433126\":\"古丈县\",\"433127\":\"永顺县\",\"433130\":\"龙山县\",\"440000\":\"广东省\",\"440100\":\"广州市\",\"440103\":\"荔湾区\",\"440104\":\"越秀区\",\"440105\":\"海珠区\",\"440106\":\"天河区\",\"440111\":\"白云区\",\"440112\":\"黄埔区\",\"440113\":\"番禺区\",\"440114\":\"花都区\",\"440115\":\"南沙区\",\"440117\":\"从化区\",\"440118\":\"增城区\",\"440200\":\"韶关市\",\"440203\":\"武江区\",\"440204\":\"浈江区\",\"440205\":\"曲江区\",\"440222\":\"始兴县\",\"440224\":\"仁化县\",\"440229\":\"翁源县\",\"440232\":\"乳源瑶族自治县\",\"440233\":\"新丰县\",\"440281\":\"乐昌市\",\"440282\":\"南雄市\",\"440300\":\"深圳市\",\"440303\":\"罗湖区\",\"440304\":\"福田区\",\"440305\":\"南山区\",\"440306\":\"宝安区\",\"440307\":\"龙岗区\",\"440308\":\"盐田区\",\"440309\":\"龙华区\",\"440310\":\"坪山区\",\"440311\":\"光明区\",\"440400\":\"珠海市\",\"440402\":\"香洲区\",\"440403\":\"斗门区\",\"440404\":\"金湾区\",\"440500\":\"汕头市\",\"440507\":\"龙湖区\",\"440511\":\"金平区\",\"440512\":\"濠江区\",\"440513\":\"潮阳区\",\"440514\":\"潮南区\",\"440515\":\"澄海区\",\"440523\":\"南澳县\",\"440600\":\"佛山市\",\"440604\":\"禅城区\",\"440605\":\"南海区\",\"440606\":\"顺德区\",\"440607\":\"三水区\",\"440608\":\"高明区\",\"440700\":\"江门市\",\"440703\":\"蓬江区\",\"440704\":\"江海区\",\"440705\":\"新会区\",\"440781\":\"台山市\",\"440783\":\"开平市\",\"440784\":\"鹤山市\",\"440785\":\"恩平市\",\"440800\":\"湛江市\",\"440802\":\"赤坎区\",\"440803\":\"霞山区\",\"440804\":\"坡头区\",\"440811\":\"麻章区\",\"440823\":\"遂溪县\",\"440825\":\"徐闻县\",\"440881\":\"廉江市\",\"440882\":\"雷州市\",\"440883\":\"吴川市\",\"440900\":\"茂名市\",\"440902\":\"茂南区\",\"440904\":\"电白区\",\"440981\":\"高州市\",\"440982\":\"化州市\",\"440983\":\"信宜市\",\"441200\":\"肇庆市\",\"441202\":\"端州区\",\"441203\":\"鼎湖区\",\"441204\":\"高要区\",\"441223\":\"广宁县\",\"441224\":\"怀集县\",\"441225\":\"封开县\",\"441226\":\"德庆县\",\"441284\":\"四会市\",\"441300\":\"惠州市\",\"441302\":\"惠城区\",\"441303\":\"惠阳区\",\"441322\":\"博罗县\",\"441323\":\"惠东县\",\"441324\":\"龙门县\",\"441400\":\"梅州市\",\"441402\":\"梅江区\",\"441403\":\"梅县区\",\"441422\":\"大埔县\",\"441423\":\"丰顺县\",\"441424\":\"五华县\",\"441426\":\"平远县\",\"441427\":\"蕉岭县\",\"441481\":\"兴宁市\",\"441500\":\"汕尾市\",\"441502\":\"城区\",\"441521\":\"海丰县\",\"441523\":\"陆河县\",\"441581\":\"陆丰市\",\"441600\":\"河源市\",\"441602\":\"源城区\",\"441621\":\"紫金县\",\"441622\":\"龙川县\",\"441623\":\"连平县\",\"441624\":\"和平县\",\"441625\":\"东源县\",\"441700\":\"阳江市\",\"441702\":\"江城区\",\"441704\":\"阳东区\",\"441721\":\"阳西县\",\"441781\":\"阳春市\",\"441800\":\"清远市\",\"441802\":\"清城区\",\"441803\":\"清新区\",\"441821\":\"佛冈县\",\"441823\":\"阳山县\",\"441825\":\"连山壮族瑶族自治县\",\"441826\":\"连南瑶族自治县\",\"441881\":\"英德市\",\"441882\":\"连州市\",\"441900\":\"东莞市\",\"442000\":\"中山市\",\"445100\":\"潮州市\",\"445102\":\"湘桥区\",\"445103\":\"潮安区\",\"445122\":\"饶平县\",\"445200\":\"揭阳市\",\"445202\":\"榕城区\",\"445203\":\"揭东区\",\"445222\":\"揭西县\",\"445224\":\"惠来县\",\"445281\":\"普宁市\",\"445300\":\"云浮市\",\"445302\":\"云城区\",\"445303\":\"云安区\",\"445321\":\"新兴县\",\"445322\":\"郁南县\",\"445381\":\"罗定市\",\"450000\":\"广西壮族自治区\",\"450100\":\"南宁市\",\"450102\":\"兴宁区\",\"450103\":\"青秀区\",\"450105\":\"江南区\",\"450107\":\"西乡塘区\",\"450108\":\"良庆区\",\"450109\":\"邕宁区\",\"450110\":\"武鸣区\",\"450123\":\"隆安县\",\"450124\":\"马山县\",\"450125\":\"上林县\",\"450126\":\"宾阳县\",\"450181\":\"横州市\",\"450200\":\"柳州市\",\"450202\":\"城中区\",\"450203\":\"鱼峰区\",\"450204\":\"柳南区\",\"450205\":\"柳北区\",\"450206\":\"柳江区\",\"450222\":\"柳城县\",\"450223\":\"鹿寨县\",\"450224\":\"融安县\",\"450225\":\"融水苗族自治县\",\"450226\":\"三江侗族自治县\",\"450300\":\"桂林市\",\"450302\":\"秀峰区\",\"450303\":\"叠彩区\",\"450304\":\"象山区\",\"450305\":\"七星区\",\"450311\":\"雁山区\",\"450312\":\"临桂区\",\"450321\":\"阳朔县\",\"450323\":\"灵川县\",\"450324\":\"全州县\",\"450325\":\"兴安县\",\"450326\":\"永福县\",\"450327\":\"灌阳县\",\"450328\":\"龙胜各族自治县\",\"450329\":\"资源县\",\"450330\":\"平乐县\",\"450332\":\"恭城瑶族自治县\",\"450381\":\"荔浦市\",\"450400\":\"梧州市\",\"450403\":\"万秀区\",\"450405\":\"长洲区\",\"450406\":\"龙圩区\",\"450421\":\"苍梧县\",\"450422\":\"藤县\",\"450423\":\"蒙山县\",\"450481\":\"岑溪市\",\"450500\":\"北海市\",\"450502\":\"海城区\",\"450503\":\"银海区\",\"450512\":\"铁山港区\",\"450521\":\"合浦县\",\"450600\":\"防城港市\",\"450602\":\"港口区\",\"450603\":\"防城区\",\"450621\":\"上思县\",\"450681\":\"东兴市\",\"450700\":\"钦州市\",\"450702\":\"钦南区\",\"450703\":\"钦北区\",\"450721\":\"灵山县\",\"450722\":\"浦北县\",\"450800\":\"贵港市\",\"450802\":\"港北区\",\"450803\":\"港南区\",\"450804\":\"覃塘区\",\"450821\":\"平南县\",\"450881\":\"桂平市\",\"450900\":\"玉林市\",\"450902\":\"玉州区\",\"450903\":\"福绵区\",\"450921\":\"容县\",\"450922\":\"陆川县\",\"450923\":\"博白县\",\"450924\":\"兴业县\",\"450981\":\"北流市\",\"451000\":\"百色市\",\"451002\":\"右江区\",\"451003\":\"田阳区\",\"451022\":\"田东县\",\"451024\":\"德保县\",\"451026\":\"那坡县\",\"451027\":\"凌云县\",\"451028\":\"乐业县\",\"451029\":\"田林县\",\"451030\":\"西林县\",\"451031\":\"隆林各族自治县\",\"451081\":\"靖西市\",\"451082\":\"平果市\",\"451100\":\"贺州市\",\"451102\":\"八步区\",\"451103\":\"平桂区\",\"451121\":\"昭平县\",\"451122\":\"钟山县\",\"451123\":\"富川瑶族自治县\",\"451200\":\"河池市\",\"451202\":\"金城江区\",\"451203\":\"宜州区\",\"451221\":\"南丹县\",\"451222\":\"天峨县\",\"451223\":\"凤山县\",\"451224\":\"东兰县\",\"451225\":\"罗城仫佬族自治县\",\"451226\":\"环江毛南族自治县\",\"451227\":\"巴马瑶族自治县\",\"451228\":\"都安瑶族自治县\",\"451229\":\"大化瑶族自治县\",\"451300\":\"来宾市\",\"451302\":\"兴宾区\",\"451321\":\"忻城县\",\"451322\":\"象州县\",\"451323\":\"武宣县\",\"451324\":\"金秀瑶族自治县\",\"451381\":\"合山市\",\"451400\":\"崇左市\",\"451402\":\"江州区\",\"451421\":\"扶绥县\",\"451422\":\"宁明县\",\"451423\":\"龙州县\",\"451424\":\"大新县\",\"451425\":\"天等县\",\"451481\":\"凭祥市\",\"460000\":\"海南省\",\"460100\":\"海口市\",\"460105\":\"秀英区\",\"460106\":\"龙华区\",\"460107\":\"琼山区\",\"460108\":\"美兰区\",\"460200\":\"三亚市\",\"460202\":\"海棠区\",\"460203\":\"吉阳区\",\"460204\":\"天涯区\",\"460205\":\"崖州区\",\"460300\":\"三沙市\",\"460302\":\"西沙区\",\"460303\":\"南沙区\",\"460321\":\"西沙群岛\",\"460322\":\"南沙群岛\",\"460323\":\"中沙群岛的岛礁及其海域\",\"460400\":\"儋州市\",\"469000\":\"省直辖县级行政区划\",\"469001\":\"五指山市\",\"469002\":\"琼海市\",\"469005\":\"文昌市\",\"469006\":\"万宁市\",\"469007\":\"东方市\",\"469021\":\"定安县\",\"469022\":\"屯昌县\",\"469023\":\"澄迈县\",\"469024\":\"临高县\",\"469025\":\"白沙黎族自治县\",\"469026\":\"昌江黎族自治县\",\"469027\":\"乐东黎族自治县\",\"469028\":\"陵水黎族自治县\",\"469029\":\"保亭黎族苗族自治县\",\"469030\":\"琼中黎族苗族自治县\",\"500000\":\"重庆市\",\"500100\":\"重庆市\",\"500101\":\"万州区\",\"500102\":\"涪陵区\",\"500103\":\"渝中区\",\"500104\":\"大渡口区\",\"500105\":\"江北区\",\"500106\":\"沙坪坝区\",\"500107\":\"九龙坡区\",\"500108\":\"南岸区\",\"500109\":\"北碚区\",\"500110\":\"綦江区\",\"500111\":\"大足区\",\"500112\":\"渝北区\",\"500113\":\"巴南区\",\"500114\":\"黔江区\",\"500115\":\"长寿区\",\"500116\":\"江津区\",\"500117\":\"合川区\",\"500118\":\"永川区\",\"500119\":\"南川区\",\"500120\":\"璧山区\",\"500151\":\"铜梁区\",\"500152\":\"潼南区\",\"500153\":\"荣昌区\",\"500154\":\"开州区\",\"500155\":\"梁平区\",\"500156\":\"武隆区\",\"500200\":\"县\",\"500229\":\"城口县\",\"500230\":\"丰都县\",\"500231\":\"垫江县\",\"500233\":\"忠县\",\"500235\":\"云阳县\",\"500236\":\"奉节县\",\"500237\":\"巫山县\",\"500238\":\"巫溪县\",\"500240\":\"石柱土家族自治县\",\"500241\":\"秀山土家族苗族自治县\",\"500242\":\"酉阳土家族苗族自治县\",\"500243\":\"彭水苗族土家族自治县\",\"510000\":\"四川省\",\"510100\":\"成都市\",\"510104\":\"锦江区\",\"510105\":\"青羊区\",\"510106\":\"金牛区\",\"510107\":\"武侯区\",\"510108\":\"成华区\",\"510112\":\"龙泉驿区\",\"510113\":\"青白江区\",\"510114\":\"新都区\",\"510115\":\"温江区\",\"510116\":\"双流区\",\"510117\":\"郫都区\",\"510118\":\"新津区\",\"510121\":\"金堂县\",\"510129\":\"大邑县\",\"510131\":\"蒲江县\",\"510181\":\"都江堰市\",\"510182\":\"彭州市\",\"510183\":\"邛崃市\",\"510184\":\"崇州市\",\"510185\":\"简阳市\",\"510300\":\"自贡市\",\"510302\":\"自流井区\",\"510303\":\"贡井区\",\"510304\":\"大安区\",\"510311\":\"沿滩区\",\"510321\":\"荣县\",\"510322\":\"富顺县\",\"510400\":\"攀枝花市\",\"510402\":\"东区\",\"510403\":\"西区\",\"510411\":\"仁和区\",\"510421\":\"米易县\",\"510422\":\"盐边县\",\"510500\":\"泸州市\",\"510502\":\"江阳区\",\"510503\":\"纳溪区\",\"510504\":\"龙马潭区\",\"510521\":\"泸县\",\"510522\":\"合江县\",\"510524\":\"叙永县\",\"510525\":\"古蔺县\",\"510600\":\"德阳市\",\"510603\":\"旌阳区\",\"510604\":\"罗江区\",\"510623\":\"中江县\",\"510681\":\"广汉市\",\"510682\":\"什邡市\",\"510683\":\"绵竹市\",\"510700\":\"绵阳市\",\"510703\":\"涪城区\",\"510704\":\"游仙区\",\"510705\":\"安州区\",\"510722\":\"三台县\",\"510723\":\"盐亭县\",\"510725\":\"梓潼县\",\"510726\":\"北川羌族自治县\",\"510727\":\"平武县\",\"510781\":\"江油市\",\"510800\":\"广元市\",\"510802\":\"利州区\",\"510811\":\"昭化区\",\"510812\":\"朝天区\",\"510821\":\"旺苍县\",\"510822\":\"青川县\",\"510823\":\"剑阁县\",\"510824\":\"苍溪县\",\"510900\":\"遂宁市\",\"510903\":\"船山区\",\"510904\":\"安居区\",\"510921\":\"蓬溪县\",\"510923\":\"大英县\",\"510981\":\"射洪市\",\"511000\":\"内江市\",\"511002\":\"市中区\",\"511011\":\"东兴区\",\"511024\":\"威远县\",\"511025\":\"资中县\",\"511083\":\"隆昌市\",\"511100\":\"乐山市\",\"511102\":\"市中区\",\"511111\":\"沙湾区\",\"511112\":\"五通桥区\",\"511113\":\"金口河区\",\"511123\":\"犍为县\",\"511124\":\"井研县\",\"511126\":\"夹江县\",\"511129\":\"沐川县\",\"511132\":\"峨边彝族自治县\",\"511133\":\"马边彝族自治县\",\"511181\":\"峨眉山市\",\"511300\":\"南充市\",\"511302\":\"顺庆区\",\"511303\":\"高坪区\",\"511304\":\"嘉陵区\",\"511321\":\"南部县\",\"511322\":\"营山县\",\"511323\":\"蓬安县\",\"511324\":\"仪陇县\",\"511325\":\"西充县\",\"511381\":\"阆中市\",\"511400\":\"眉山市\",\"511402\":\"东坡区\",\"511403\":\"彭山区\",\"511421\":\"仁寿县\",\"511423\":\"洪雅县\",\"511424\":\"丹棱县\",\"511425\":\"青神县\",\"511500\":\"宜宾市\",\"511502\":\"翠屏区\",\"511503\":\"南溪区\",\"511504\":\"叙州区\",\"511523\":\"江安县\",\"511524\":\"长宁县\",\"511525\":\"高县\",\"511526\":\"珙县\",\"511527\":\"筠连县\",\"511528\":\"兴文县\",\"511529\":\"屏山县\",\"511600\":\"广安市\",\"511602\":\"广安区\",\"511603\":\"前锋区\",\"511621\":\"岳池县\",\"511622\":\"武胜县\",\"511623\":\"邻水县\",\"511681\":\"华蓥市\",\"511700\":\"达州市\",\"511702\":\"通川区\",\"511703\":\"达川区\",\"511722\":\"宣汉县\",\"511723\":\"开江县\",\"511724\":\"大竹县\",\"511725\":\"渠县\",\"511781\":\"万源市\",\"511800\":\"雅安市\",\"511802\":\"雨城区\",\"511803\":\"名山区\",\"511822\":\"荥经县\",\"511823\":\"汉源县\",\"511824\":\"石棉县\",\"511825\":\"天全县\",\"511826\":\"芦山县\",\"511827\":\"宝兴县\",\"511900\":\"巴中市\",\"511902\":\"巴州区\",\"511903\":\"恩阳区\",\"511921\":\"通江县\",\"511922\":\"南江县\",\"511923\":\"平昌县\",\"512000\":\"资阳市\",\"512002\":\"雁江区\",\"512021\":\"安岳县\",\"512022\":\"乐至县\",\"513200\":\"阿坝藏族羌族自治州\",\"513201\":\"马尔康市\",\"513221\":\"汶川县\",\"513222\":\"理县\",\"513223\":\"茂县\",\"513224\":\"松潘县\",\"513225\":\"九寨沟县\",\"513226\":\"金川县\",\"513227\":\"小金县\",\"513228\":\"黑水县\",\"513230\":\"壤塘县\",\"513231\":\"阿坝县\",\"513232\":\"若尔盖县\",\"513233\":\"红原县\",\"513300\":\"甘孜藏族自治州\",\"513301\":\"康定市\",\"513322\":\"泸定县\",\"513323\":\"丹巴县\",\"513324\":\"九龙县\",\"513325\":\"雅江县\",\"513326\":\"道孚县\",\"513327\":\"炉霍县\",\"513328\":\"甘孜县\",\"513329\":\"新龙县\",\"513330\":\"德格县\",\"513331\":\"白玉县\",\"513332\":\"石渠县\",\"513333\":\"色达县\",\"513334\":\"理塘县\",\"513335\":\"巴塘县\",\"513336\":\"乡城县\",\"513337\":\"稻城县\",\"513338\":\"得荣县\",\"513400\":\"凉山彝族自治州\",\"513401\":\"西昌市\",\"513402\":\"会理市\",\"513422\":\"木里藏族自治县\",\"513423\":\"盐源县\",\"513424\":\"德昌县\",\"513426\":\"会东县\",\"513427\":\"宁南县\",\"513428\":\"普格县\",\"513429\":\"布拖县\",\"513430\":\"金阳县\",\"513431\":\"昭觉县\",\"513432\":\"喜德县\",\"513433\":\"冕宁县\",\"513434\":\"越西县\",\"513435\":\"甘洛县\",\"513436\":\"美姑县\",\"513437\":\"雷波县\",\"520000\":\"贵州省\",\"520100\":\"贵阳市\",\"520102\":\"南明区\",\"520103\":\"云岩区\",\"520111\":\"花溪区\",\"520112\":\"乌当区\",\"520113\":\"白云区\",\"520115\":\"观山湖区\",\"520121\":\"开阳县\",\"520122\":\"息烽县\",\"520123\":\"修文县\",\"520181\":\"清镇市\",\"520200\":\"六盘水市\",\"520201\":\"钟山区\",\"520203\":\"六枝特区\",\"520204\":\"水城区\",\"520281\":\"盘州市\",\"520300\":\"遵义市\",\"520302\":\"红花岗区\",\"520303\":\"汇川区\",\"520304\":\"播州区\",\"520322\":\"桐梓县\",\"520323\":\"绥阳县\",\"520324\":\"正安县\",\"520325\":\"道真仡佬族苗族自治县\",\"520326\":\"务川仡佬族苗族自治县\",\"520327\":\"凤冈县\",\"520328\":\"湄潭县\",\"520329\":\"余庆县\",\"520330\":\"习水县\",\"520381\":\"赤水市\",\"520382\":\"仁怀市\",\"520400\":\"安顺市\",\"520402\":\"西秀区\",\"520403\":\"平坝区\",\"520422\":\"普定县\",\"520423\":\"镇宁布依族苗族自治县\",\"520424\":\"关岭布依族苗族自治县\",\"520425\":\"紫云苗族布依族自治县\",\"520500\":\"毕节市\",\"520502\":\"七星关区\",\"520521\":\"大方县\",\"520523\":\"金沙县\",\"520524\":\"织金县\",\"520525\":\"纳雍县\",\"520526\":\"威宁彝族回族苗族自治县\",\"520527\":\"赫章县\",\"520581\":\"黔西市\",\"520600\":\"铜仁市\",\"520602\":\"碧江区\",\"520603\":\"万山区\",\"520621\":\"江口县\",\"520622\":\"玉屏侗族自治县\",\"520623\":\"石阡县\",\"520624\":\"思南县\",\"520625\":\"印江土家族苗族自治县\",\"520626\":\"德江县\",\"520627\":\"沿河土家族自治县\",\"520628\":\"松桃苗族自治县\",\"522300\":\"黔西南布依族苗族自治州\",\"522301\":\"兴义市\",\"522302\":\"兴仁市\",\"522323\":\"普安县\",\"522324\":\"晴隆县\",\"522325\":\"贞丰县\",\"522326\":\"望谟县\",\"522327\":\"册亨县\",\"522328\":\"安龙县\",\"522600\":\"黔东南苗族侗族自治州\",\"522601\":\"凯里市\",\"522622\":\"黄平县\",\"522623\":\"施秉县\",\"522624\":\"三穗县\",\"522625\":\"镇远县\",\"522626\":\"岑巩县\",\"522627\":\"天柱县\",\"522628\":\"锦屏县\",\"522629\":\"剑河县\",\"522630\":\"台江县\",\"522631\":\"黎平县\",\"522632\":\"榕江县\",\"522633\":\"从江县\",\"522634\":\"雷山县\",\"522635\":\"麻江县\",\"522636\":\"丹寨县\",\"522700\":\"黔南布依族苗族自治州\",\"522701\":\"都匀市\",\"522702\":\"福泉市\",\"522722\":\"荔波县\",\"522723\":\"贵定县\",\"522725\":\"瓮安县\",\"522726\":\"独山县\",\"522727\":\"平塘县\",\"522728\":\"罗甸县\",\"522729\":\"长顺县\",\"522730\":\"龙里县\",\"522731\":\"惠水县\",\"522732\":\"三都水族自治县\",\"530000\":\"云南省\",\"530100\":\"昆明市\",\"530102\":\"五华区\",\"530103\":\"盘龙区\",\"530111\":\"官渡区\",\"530112\":\"西山区\",\"530113\":\"东川区\",\"530114\":\"呈贡区\",\"530115\":\"晋宁区\",\"530124\":\"富民县\",\"530125\":\"宜良县\",\"530126\":\"石林彝族自治县\",\"530127\":\"嵩明县\",\"530128\":\"禄劝彝族苗族自治县\",\"530129\":\"寻甸回族彝族自治县\",\"530181\":\"安宁市\",\"530300\":\"曲靖市\",\"530302\":\"麒麟区\",\"530303\":\"沾益区\",\"530304\":\"马龙区\",\"530322\":\"陆良县\",\"530323\":\"师宗县\",\"530324\":\"罗平县\",\"530325\":\"富源县\",\"530326\":\"会泽县\",\"530381\":\"宣威市\",\"530400\":\"玉溪市\",\"530402\":\"红塔区\",\"530403\":\"江川区\",\"530423\":\"通海县\",\"530424\":\"华宁县\",\"530425\":\"易门县\",\"530426\":\"峨山彝族自治县\",\"530427\":\"新平彝族傣族自治县\",\"530428\":\"元江哈尼族彝族傣族自治县\",\"530481\":\"澄江市\",\"530500\":\"保山市\",\"530502\":\"隆阳区\",\"530521\":\"施甸县\",\"530523\":\"龙陵县\",\"530524\":\"昌宁县\",\"530581\":\"腾冲市\",\"530600\":\"昭通市\",\"530602\":\"昭阳区\",\"530621\":\"鲁甸县\",\"530622\":\"巧家县\",\"530623\":\"盐津县\",\"530624\":\"大关县\",\"530625\":\"永善县\",\"530626\":\"绥江县\",\"530627\":\"镇雄县\",\"530628\":\"彝良县\",\"530629\":\"威信县\",\"530681\":\"水富市\",\"530700\":\"丽江市\",\"530702\":\"古城区\",\"530721\":\"玉龙纳西族自治县\",\"530722\":\"永胜县\",\"530723\":\"华坪县\",\"530724\":\"宁蒗彝族自治县\",\"530800\":\"普洱市\",\"530802\":\"思茅区\",\"530821\":\"宁洱哈尼族彝族自治县\",\"530822\":\"墨江哈尼族自治县\",\"530823\":\"景东彝族自治县\",\"530824\":\"景谷傣族彝族自治县\",\"530825\":\"镇沅彝族哈尼族拉祜族自治县\",\"530826\":\"江城哈尼族彝族自治县\",\"530827\":\"孟连傣族拉祜族佤族自治县\",\"530828\":\"澜沧拉祜族自治县\",\"530829\":\"西盟佤族自治县\",\"530900\":\"临沧市\",\"530902\":\"临翔区\",\"530921\":\"凤庆县\",\"530922\":\"云县\",\"530923\":\"永德县\",\"530924\":\"镇康县\",\"530925\":\"双江拉祜族佤族布朗族傣族自治县\",\"530926\":\"耿马傣族佤族自治县\",\"530927\":\"沧源佤族自治县\",\"532300\":\"楚雄彝族自治州\",\"532301\":\"楚雄市\",\"532302\":\"禄丰市\",\"532322\":\"双柏县\",\"532323\":\"牟定县\",\"532324\":\"南华县\",\"532325\":\"姚安县\",\"532326\":\"大姚县\",\"532327\":\"永仁县\",\"532328\":\"元谋县\",\"532329\":\"武定县\",\"532500\":\"红河哈尼族彝族自治州\",\"532501\":\"个旧市\",\"532502\":\"开远市\",\"532503\":\"蒙自市\",\"532504\":\"弥勒市\",\"532523\":\"屏边苗族自治县\",\"532524\":\"建水县\",\"532525\":\"石屏县\",\"532527\":\"泸西县\",\"532528\":\"元阳县\",\"532529\":\"红河县\",\"532530\":\"金平苗族瑶族傣族自治县\",\"532531\":\"绿春县\",\"532532\":\"河口瑶族自治县\",\"532600\":\"文山壮族苗族自治州\",\"532601\":\"文山市\",\"532622\":\"砚山县\",\"532623\":\"西畴县\",\"532624\":\"麻栗坡县\",\"532625\":\"马关县\",\"532626\":\"丘北县\",\"532627\":\"广南县\",\"532628\":\"富宁县\",\"532800\":\"西双版纳傣族自治州\",\"532801\":\"景洪市\",\"532822\":\"勐海县\",\"532823\":\"勐腊县\",\"532900\":\"大理白族自治州\",\"532901\":\"大理市\",\"532922\":\"漾濞彝族自治县\",\"532923\":\"祥云县\",\"532924\":\"宾川县\",\"532925\":\"弥渡县\",\"532926\":\"南涧彝族自治县\",\"532927\":\"巍山彝族回族自治县\",\"532928\":\"永平县\",\"532929\":\"云龙县\",\"532930\":\"洱源县\",\"532931\":\"剑川县\",\"532932\":\"鹤庆县\",\"533100\":\"德宏傣族景颇族自治州\",\"533102\":\"瑞丽市\",\"533103\":\"芒市\",\"533122\":\"梁河县\",\"533123\":\"盈江县\",\"533124\":\"陇川县\",\"533300\":\"怒江傈僳族自治州\",\"533301\":\"泸水市\",\"533323\":\"福贡县\",\"533324\":\"贡山独龙族怒族自治县\",\"533325\":\"兰坪白族普米族自治县\",\"533400\":\"迪庆藏族自治州\",\"533401\":\"香格里拉市\",\"533422\":\"德钦县\",\"533423\":\"维西傈僳族自治县\",\"540000\":\"西藏自治区\",\"540100\":\"拉萨市\",\"540102\":\"城关区\",\"540103\":\"堆龙德庆区\",\"540104\":\"达孜区\",\"540121\":\"林周县\",\"540122\":\"当雄县\",\"540123\":\"尼木县\",\"540124\":\"曲水县\",\"540127\":\"墨竹工卡县\",\"540200\":\"日喀则市\",\"540202\":\"桑珠孜区\",\"540221\":\"南木林县\",\"540222\":\"江孜县\",\"540223\":\"定日县\",\"540224\":\"萨迦县\",\"540225\":\"拉孜县\",\"540226\":\"昂仁县\",\"540227\":\"谢通门县\",\"540228\":\"白朗县\",\"540229\":\"仁布县\",\"540230\":\"康马县\",\"540231\":\"定结县\",\"540232\":\"仲巴县\",\"540233\":\"亚东县\",\"540234\":\"吉隆县\",\"540235\":\"聂拉木县\",\"540236\":\"萨嘎县\",\"540237\":\"岗巴县\",\"540300\":\"昌都市\",\"540302\":\"卡若区\",\"540321\":\"江达县\",\"540322\":\"贡觉县\",\"540323\":\"类乌齐县\",\"540324\":\"丁青县\",\"540325\":\"察雅县\",\"540326\":\"八宿县\",\"540327\":\"左贡县\",\"540328\":\"芒康县\",\"540329\":\"洛隆县\",\"540330\":\"边坝县\",\"540400\":\"林芝市\",\"540402\":\"巴宜区\",\"540421\":\"工布江达县\",\"540423\":\"墨脱县\",\"540424\":\"波密县\",\"540425\":\"察隅县\",\"540426\":\"朗县\",\"540481\":\"米林市\",\"540500\":\"山南市\",\"540502\":\"乃东区\",\"540521\":\"扎囊县\",\"540522\":\"贡嘎县\",\"540523\":\"桑日县\",\"540524\":\"琼结县\",\"540525\":\"曲松县\",\"540526\":\"措美县\",\"540527\":\"洛扎县\",\"540528\":\"加查县\",\"540529\":\"隆子县\",\"540531\":\"浪卡子县\",\"540581\":\"错那市\",\"540600\":\"那曲市\",\"540602\":\"色尼区\",\"540621\":\"嘉黎县\",\"540622\":\"比如县\",\"540623\":\"聂荣县\",\"540624\":\"安多县\",\"540625\":\"申扎县\",\"540626\":\"索县\",\"540627\":\"班戈县\",\"540628\":\"巴青县\",\"540629\":\"尼玛县\",\"540630\":\"双湖县\",\"542500\":\"阿里地区\",\"542521\":\"普兰县\",\"542522\":\"札达县\",\"542523\":\"噶尔县\",\"542524\":\"日土县\",\"542525\":\"革吉县\",\"542526\":\"改则县\",\"542527\":\"措勤县\",\"610000\":\"陕西省\",\"610100\":\"西安市\",\"610102\":\"新城区\",\"610103\":\"碑林区\",\"610104\":\"莲湖区\",\"610111\":\"灞桥区\",\"610112\":\"未央区\",\"610113\":\"雁塔区\",\"610114\":\"阎良区\",\"610115\":\"临潼区\",\"610116\":\"长安区\",\"610117\":\"高陵区\",\"610118\":\"鄠邑区\",\"610122\":\"蓝田县\",\"610124\":\"周至县\",\"610200\":\"铜川市\",\"610202\":\"王益区\",\"610203\":\"印台区\",\"610204\":\"耀州区\",\"610222\":\"宜君县\",\"610300\":\"宝鸡市\",\"610302\":\"渭滨区\",\"610303\":\"金台区\",\"610304\":\"陈仓区\",\"610305\":\"凤翔区\",\"610323\":\"岐山县\",\"610324\":\"扶风县\",\"610326\":\"眉县\",\"610327\":\"陇县\",\"610328\":\"千阳县\",\"610329\":\"麟游县\",\"610330\":\"凤县\",\"610331\":\"太白县\",\"610400\":\"咸阳市\",\"610402\":\"秦都区\",\"610403\":\"杨陵区\",\"610404\":\"渭城区\",\"610422\":\"三原县\",\"610423\":\"泾阳县\",\"610424\":\"乾县\",\"610425\":\"礼泉县\",\"610426\":\"永寿县\",\"610428\":\"长武县\",\"610429\":\"旬邑县\",\"610430\":\"淳化县\",\"610431\":\"武功县\",\"610481\":\"兴平市\",\"610482\":\"彬州市\",\"610500\":\"渭南市\",\"610502\":\"临渭区\",\"610503\":\"华州区\",\"610522\":\"潼关县\",\"610523\":\"大荔县\",\"610524\":\"合阳县\",\"610525\":\"澄城县\",\"610526\":\"蒲城县\",\"610527\":\"白水县\",\"610528\":\"富平县\",\"610581\":\"韩城市\",\"610582\":\"华阴市\",\"610600\":\"延安市\",\"610602\":\"宝塔区\",\"610603\":\"安塞区\",\"610621\":\"延长县\",\"610622\":\"延川县\",\"610625\":\"志丹县\",\"610626\":\"吴起县\",\"610627\":\"甘泉县\",\"610628\":\"富县\",\"610629\":\"洛川县\",\"610630\":\"宜川县\",\"610631\":\"黄龙县\",\"610632\":\"黄陵县\",\"610681\":\"子长市\",\"610700\":\"汉中市\",\"610702\":\"汉台区\",\"610703\":\"南郑区\",\"610722\":\"城固县\",\"610723\":\"洋县\",\"610724\":\"西乡县\",\"610725\":\"勉县\",\"610726\":\"宁强县\",\"610727\":\"略阳县\",\"610728\":\"镇巴县\",\"610729\":\"留坝县\",\"610730\":\"佛坪县\",\"610800\":\"榆林市\",\"610802\":\"榆阳区\",\"610803\":\"横山区\",\"610822\":\"府谷县\",\"610824\":\"靖边县\",\"610825\":\"定边县\",\"610826\":\"绥德县\",\"610827\":\"米脂县\",\"610828\":\"佳县\",\"610829\":\"吴堡县\",\"610830\":\"清涧县\",\"610831\":\"子洲县\",\"610881\":\"神木市\",\"610900\":\"安康市\",\"610902\":\"汉滨区\",\"610921\":\"汉阴县\",\"610922\":\"石泉县\",\"610923\":\"宁陕县\",\"610924\":\"紫阳县\",\"610925\":\"岚皋县\",\"610926\":\"平利县\",\"610927\":\"镇坪县\",\"610929\":\"白河县\",\"610981\":\"旬阳市\",\"611000\":\"商洛市\",\"611002\":\"商州区\",\"611021\":\"洛南县\",\"611022\":\"丹凤县\",\"611023\":\"商南县\",\"611024\":\"山阳县\",\"611025\":\"镇安县\",\"611026\":\"柞水县\",\"620000\":\"甘肃省\",\"620100\":\"兰州市\",\"620102\":\"城关区\",\"620103\":\"七里河区\",\"620104\":\"西固区\",\"620105\":\"安宁区\",\"620111\":\"红古区\",\"620121\":\"永登县\",\"620122\":\"皋兰县\",\"620123\":\"榆中县\",\"620200\":\"嘉峪关市\",\"620300\":\"金昌市\",\"620302\":\"金川区\",\"620321\":\"永昌县\",\"620400\":\"白银市\",\"620402\":\"白银区\",\"620403\":\"平川区\",\"620421\":\"靖远县\",\"620422\":\"会宁县\",\"620423\":\"景泰县\",\"620500\":\"天水市\",\"620502\":\"秦州区\",\"620503\":\"麦积区\",\"620521\":\"清水县\",\"620522\":\"秦安县\",\"620523\":\"甘谷县\",\"620524\":\"武山县\",\"620525\":\"张家川回族自治县\",\"620600\":\"武威市\",\"620602\":\"凉州区\",\"620621\":\"民勤县\",\"620622\":\"古浪县\",\"620623\":\"天祝藏族自治县\",\"620700\":\"张掖市\",\"620702\":\"甘州区\",\"620721\":\"肃南裕固族自治县\",\"620722\":\"民乐县\",\"620723\":\"临泽县\",\"620724\":\"高台县\",\"620725\":\"山丹县\",\"620800\":\"平凉市\",\"620802\":\"崆峒区\",\"620821\":\"泾川县\",\"620822\":\"灵台县\",\"620823\":\"崇信县\",\"620825\":\"庄浪县\",\"620826\":\"静宁县\",\"620881\":\"华亭市\",\"620900\":\"酒泉市\",\"620902\":\"肃州区\",\"620921\":\"金塔县\",\"620922\":\"瓜州县\",\"620923\":\"肃北蒙古族自治县\",\"620924\":\"阿克塞哈萨克族自治县\",\"620981\":\"玉门市\",\"620982\":\"敦煌市\",\"621000\":\"庆阳市\",\"621002\":\"西峰区\",\"621021\":\"庆城县\",\"621022\":\"环县\",\"621023\":\"华池县\",\"621024\":\"合水县\",\"621025\":\"正宁县\",\"621026\":\"宁县\",\"621027\":\"镇原县\",\"621100\":\"定西市\",\"621102\":\"安定区\",\"621121\":\"通渭县\",\"621122\":\"陇西县\",\"621123\":\"渭源县\",\"621124\":\"临洮县\",\"621125\":\"漳县\",\"621126\":\"岷县\",\"621200\":\"陇南市\",\"621202\":\"武都区\",\"621221\":\"成县\",\"621222\":\"文县\",\"621223\":\"宕昌县\",\"621224\":\"康县\",\"621225\":\"西和县\",\"621226\":\"礼县\",\"621227\":\"徽县\",\"621228\":\"两当县\",\"622900\":\"临夏回族自治州\",\"622901\":\"临夏市\",\"622921\":\"临夏县\",\"622922\":\"康乐县\",\"622923\":\"永靖县\",\"622924\":\"广河县\",\"622925\":\"和政县\",\"622926\":\"东乡族自治县\",\"622927\":\"积石山保安族东乡族撒拉族自治县\",\"623000\":\"甘南藏族自治州\",\"623001\":\"合作市\",\"623021\":\"临潭县\",\"623022\":\"卓尼县\",\"623023\":\"舟曲县\",\"623024\":\"迭部县\",\"623025\":\"玛曲县\",\"623026\":\"碌曲县\",\"623027\":\"夏河县\",\"630000\":\"青海省\",\"630100\":\"西宁市\",\"630102\":\"城东区\",\"630103\":\"城中区\",\"630104\":\"城西区\",\"630105\":\"城北区\",\"630106\":\"湟中区\",\"630121\":\"大通回族土族自治县\",\"630123\":\"湟源县\",\"630200\":\"海东市\",\"630202\":\"乐都区\",\"630203\":\"平安区\",\"630222\":\"民和回族土族自治县\",\"630223\":\"互助土族自治县\",\"630224\":\"化隆回族自治县\",\"630225\":\"循化撒拉族自治县\",\"632200\":\"海北藏族自治州\",\"632221\":\"门源回族自治县\",\"632222\":\"祁连县\",\"632223\":\"海晏县\",\"632224\":\"刚察县\",\"632300\":\"黄南藏族自治州\",\"632301\":\"同仁市\",\"632322\":\"尖扎县\",\"632323\":\"泽库县\",\"632324\":\"河南蒙古族自治县\",\"632500\":\"海南藏族自治州\",\"632521\":\"共和县\",\"632522\":\"同德县\",\"632523\":\"贵德县\",\"632524\":\"兴海县\",\"632525\":\"贵南县\",\"632600\":\"果洛藏族自治州\",\"632621\":\"玛沁县\",\"632622\":\"班玛县\",\"632623\":\"甘德县\",\"632624\":\"达日县\",\"632625\":\"久治县\",\"632626\":\"玛多县\",\"632700\":\"玉树藏族自治州\",\"632701\":\"玉树市\",\"632722\":\"杂多县\",\"632723\":\"称多县\",\"632724\":\"治多县\",\"632725\":\"囊谦县\",\"632726\":\"曲麻莱县\",\"632800\":\"海西蒙古族藏族自治州\",\"632801\":\"格尔木市\",\"632802\":\"德令哈市\",\"632803\":\"茫崖市\",\"632821\":\"乌兰县\",\"632822\":\"都兰县\",\"632823\":\"天峻县\",\"640000\":\"宁夏回族自治区\",\"640100\":\"银川市\",\"640104\":\"兴庆区\",\"640105\":\"西夏区\",\"640106\":\"金凤区\",\"640121\":\"永宁县\",\"640122\":\"贺兰县\",\"640181\":\"灵武市\",\"640200\":\"石嘴山市\",\"640202\":\"大武口区\",\"640205\":\"惠农区\",\"640221\":\"平罗县\",\"640300\":\"吴忠市\",\"640302\":\"利通区\",\"640303\":\"红寺堡区\",\"640323\":\"盐池县\",\"640324\":\"同心县\",\"640381\":\"青铜峡市\",\"640400\":\"固原市\",\"640402\":\"原州区\",\"640422\":\"西吉县\",\"640423\":\"隆德县\",\"640424\":\"泾源县\",\"640425\":\"彭阳县\",\"640500\":\"中卫市\",\"640502\":\"沙坡头区\",\"640521\":\"中宁县\",\"640522\":\"海原县\",\"650000\":\"新疆维吾尔自治区\",\"650100\":\"乌鲁木齐市\",\"650102\":\"天山区\",\"650103\":\"沙依巴克区\",\"650104\":\"新市区\",\"650105\":\"水磨沟区\",\"650106\":\"头屯河区\",\"650107\":\"达坂城区\",\"650109\":\"米东区\",\"650121\":\"乌鲁木齐县\",\"650200\":\"克拉玛依市\",\"650202\":\"独山子区\",\"650203\":\"克拉玛依区\",\"650204\":\"白碱滩区\",\"650205\":\"乌尔禾区\",\"650400\":\"吐鲁番市\",\"650402\":\"高昌区\",\"650421\":\"鄯善县\",\"650422\":\"托克逊县\",\"650500\":\"哈密市\",\"650502\":\"伊州区\",\"650521\":\"巴里坤哈萨克自治县\",\"650522\":\"伊吾县\",\"652300\":\"昌吉回族自治州\",\"652301\":\"昌吉市\",\"652302\":\"阜康市\",\"652323\":\"呼图壁县\",\"652324\":\"玛纳斯县\",\"652325\":\"奇台县\",\"652327\":\"吉木萨尔县\",\"652328\":\"木垒哈萨克自治县\",\"652700\":\"博尔塔拉蒙古自治州\",\"652701\":\"博乐市\",\"652702\":\"阿拉山口市\",\"652722\":\"精河县\",\"652723\":\"温泉县\",\"652800\":\"巴音郭楞蒙古自治州\",\"652801\":\"库尔勒市\",\"652822\":\"轮台县\",\"652823\":\"尉犁县\",\"652824\":\"若羌县\",\"652825\":\"且末县\",\"652826\":\"焉耆回族自治县\",\"652827\":\"和静县\",\"652828\":\"和硕县\",\"652829\":\"博湖县\",\"652900\":\"阿克苏地区\",\"652901\":\"阿克苏市\",\"652902\":\"库车市\",\"652922\":\"温宿县\",\"652924\":\"沙雅县\",\"652925\":\"新和县\",\"652926\":\"拜城县\",\"652927\":\"乌什县\",\"652928\":\"阿瓦提县\",\"652929\":\"柯坪县\",\"653000\":\"克孜勒苏柯尔克孜自治州\",\"653001\":\"阿图什市\",\"653022\":\"阿克陶县\",\"653023\":\"阿合奇县\",\"653024\":\"乌恰县\",\"653100\":\"喀什地区\",\"653101\":\"喀什市\",\"653121\":\"疏附县\",\"653122\":\"疏勒县\",\"653123\":\"英吉沙县\",\"653124\":\"泽普县\",\"653125\":\"莎车县\",\"653126\":\"叶城县\",\"653127\":\"麦盖提县\",\"653128\":\"岳普湖县\",\"653129\":\"伽师县\",\"653130\":\"巴楚县\",\"653131\":\"塔什库尔干塔吉克自治县\",\"653200\":\"和田地区\",\"653201\":\"和田市\",\"653221\":\"和田县\",\"653222\":\"墨玉县\",\"653223\":\"皮山县\",\"653224\":\"洛浦县\",\"653225\":\"策勒县\",\"653226\":\"于田县\",\"653227\":\"民丰县\",\"653228\":\"和康县\",\"653229\":\"和安县\",\"654000\":\"伊犁哈萨克自治州\",\"654002\":\"伊宁市\",\"654003\":\"奎屯市\",\"654004\":\"霍尔果斯市\",\"654021\":\"伊宁县\",\"654022\":\"察布查尔锡伯自治县\",\"654023\":\"霍城县\",\"654024\":\"巩留县\",\"654025\":\"新源县\",\"654026\":\"昭苏县\",\"654027\":\"特克斯县\",\"654028\":\"尼勒克县\",\"654200\":\"塔城地区\",\"654201\":\"塔城市\",\"654202\":\"乌苏市\",\"654203\":\"沙湾市\",\"654221\":\"额敏县\",\"654224\":\"托里县\",\"654225\":\"裕民县\",\"654226\":\"和布克赛尔蒙古自治县\",\"654300\":\"阿勒泰地区\",\"654301\":\"阿勒泰市\",\"654321\":\"布尔津县\",\"654322\":\"富蕴县\",\"654323\":\"福海县\",\"654324\":\"哈巴河县\",\"654325\":\"青河县\",\"654326\":\"吉木乃县\",\"659000\":\"自治区直辖县级行政区划\",\"659001\":\"石河子市\",\"659002\":\"阿拉尔市\",\"659003\":\"图木舒克市\",\"659004\":\"五家渠市\",\"659005\":\"北屯市\",\"659006\":\"铁门关市\",\"659007\":\"双河市\",\"659008\":\"可克达拉市\",\"659009\":\"昆玉市\",\"659010\":\"胡杨河市\",\"659011\":\"新星市\",\"659012\":\"白杨市\",\"710000\":\"台湾省\",\"810000\":\"香港特别行政区\",\"820000\":\"澳门特别行政区\"}','2026-12-29 11:27:00.753','2026-12-29 11:27:00.753');
INSERT INTO `platform_document` VALUES ('profiles.schema',2,'{\"fields\":{\"about\":{\"label\":\"Introduction\",\"label_zh\":\"个人简介\",\"group\":\"social\",\"type\":\"text\",\"max_length\":500,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"avatar_frame\":{\"label\":\"Avatar frame\",\"label_zh\":\"头像框\",\"group\":\"operations\",\"type\":\"text\",\"max_length\":32,\"privacy\":\"public\",\"written_by\":\"operator\",\"weight\":0,\"searchable\":false,\"retired\":false},\"badges\":{\"label\":\"Badges\",\"label_zh\":\"徽章\",\"group\":\"operations\",\"type\":\"text_list\",\"max_length\":20,\"max_items\":10,\"privacy\":\"public\",\"written_by\":\"operator\",\"weight\":0,\"searchable\":true,\"retired\":false},\"company_name\":{\"label\":\"Company\",\"label_zh\":\"公司\",\"group\":\"identity\",\"type\":\"text\",\"max_length\":64,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"content_preferences\":{\"label\":\"Topics to see more of\",\"label_zh\":\"内容偏好\",\"group\":\"preferences\",\"type\":\"text_list\",\"max_length\":20,\"max_items\":10,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"cover_image_url\":{\"label\":\"Cover image\",\"label_zh\":\"主页背景图\",\"group\":\"social\",\"type\":\"url\",\"privacy\":\"public\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"education\":{\"label\":\"Education\",\"label_zh\":\"学历\",\"group\":\"identity\",\"type\":\"choice\",\"choices\":[\"secondary\",\"vocational\",\"associate\",\"bachelor\",\"master\",\"doctorate\",\"other\"],\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":true,\"retired\":false},\"graduation_year\":{\"label\":\"Year of graduation\",\"label_zh\":\"毕业年份\",\"group\":\"identity\",\"type\":\"number\",\"min\":1900,\"max\":2100,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"height_cm\":{\"type\":\"number\",\"min\":50,\"max\":250,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":true,\"retired\":false},\"homepage_url\":{\"label\":\"Homepage\",\"label_zh\":\"个人主页\",\"group\":\"social\",\"type\":\"url\",\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"hometown\":{\"label\":\"Hometown\",\"label_zh\":\"家乡\",\"group\":\"social\",\"type\":\"text\",\"max_length\":32,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"industry\":{\"label\":\"Industry\",\"label_zh\":\"行业\",\"group\":\"identity\",\"type\":\"text\",\"max_length\":32,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":true,\"retired\":false},\"interest_tags\":{\"label\":\"Interests\",\"label_zh\":\"兴趣标签\",\"group\":\"social\",\"type\":\"text_list\",\"max_length\":20,\"max_items\":10,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":25,\"searchable\":true,\"retired\":false},\"invitation_code\":{\"label\":\"Invitation code\",\"label_zh\":\"邀请码\",\"group\":\"operations\",\"type\":\"text\",\"max_length\":32,\"privacy\":\"controlled\",\"written_by\":\"operator\",\"weight\":0,\"searchable\":true,\"retired\":false},\"invited_by_code\":{\"label\":\"Invited with code\",\"label_zh\":\"注册时使用的邀请码\",\"group\":\"operations\",\"type\":\"text\",\"max_length\":32,\"privacy\":\"controlled\",\"written_by\":\"operator\",\"weight\":0,\"searchable\":true,\"retired\":false},\"job_title\":{\"label\":\"Job\",\"label_zh\":\"职业\",\"group\":\"identity\",\"type\":\"text\",\"max_length\":64,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":15,\"searchable\":true,\"retired\":false},\"language\":{\"label\":\"Language\",\"label_zh\":\"语言\",\"group\":\"preferences\",\"type\":\"choice\",\"choices\":[\"zh-CN\",\"zh-HK\",\"zh-TW\",\"en\",\"ja\",\"ko\"],\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"major\":{\"label\":\"Major\",\"label_zh\":\"专业\",\"group\":\"identity\",\"type\":\"text\",\"max_length\":64,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"muted_topics\":{\"label\":\"Topics to hide\",\"label_zh\":\"屏蔽的话题\",\"group\":\"preferences\",\"type\":\"text_list\",\"max_length\":20,\"max_items\":10,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"notify_comments\":{\"label\":\"Notify of comments\",\"label_zh\":\"评论通知\",\"group\":\"preferences\",\"type\":\"boolean\",\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"notify_likes\":{\"label\":\"Notify of likes\",\"label_zh\":\"点赞通知\",\"group\":\"preferences\",\"type\":\"boolean\",\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"notify_promotions\":{\"label\":\"Notify of offers\",\"label_zh\":\"活动通知\",\"group\":\"preferences\",\"type\":\"boolean\",\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":true,\"retired\":false},\"personal_tags\":{\"label\":\"About me\",\"label_zh\":\"个人标签\",\"group\":\"social\",\"type\":\"text_list\",\"max_length\":20,\"max_items\":10,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":true,\"retired\":false},\"personalised_feed\":{\"label\":\"Personalised feed\",\"label_zh\":\"个性化推荐\",\"group\":\"preferences\",\"type\":\"boolean\",\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"relationship\":{\"label\":\"Relationship\",\"label_zh\":\"情感状态\",\"group\":\"social\",\"type\":\"choice\",\"choices\":[\"single\",\"dating\",\"married\",\"other\"],\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"school_name\":{\"label\":\"School\",\"label_zh\":\"学校\",\"group\":\"identity\",\"type\":\"text\",\"max_length\":64,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":true,\"retired\":false},\"signup_channel\":{\"label\":\"Sign-up channel\",\"label_zh\":\"注册渠道\",\"group\":\"operations\",\"type\":\"text\",\"max_length\":32,\"privacy\":\"controlled\",\"written_by\":\"operator\",\"weight\":0,\"searchable\":true,\"retired\":false},\"status_text\":{\"label\":\"Status\",\"label_zh\":\"当前状态\",\"group\":\"social\",\"type\":\"text\",\"max_length\":64,\"privacy\":\"public\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"time_zone\":{\"label\":\"Time zone\",\"label_zh\":\"时区\",\"group\":\"preferences\",\"type\":\"text\",\"max_length\":64,\"privacy\":\"controlled\",\"written_by\":\"member\",\"weight\":0,\"searchable\":false,\"retired\":false},\"verification_kind\":{\"label\":\"Kind of verification\",\"label_zh\":\"认证类型\",\"group\":\"identity\",\"type\":\"choice\",\"choices\":[\"real_name\",\"student\",\"profession\",\"business\",\"creator\"],\"privacy\":\"controlled\",\"written_by\":\"operator\",\"weight\":0,\"searchable\":true,\"retired\":false},\"verification_state\":{\"label\":\"Verification\",\"label_zh\":\"认证状态\",\"group\":\"identity\",\"type\":\"choice\",\"choices\":[\"unverified\",\"pending\",\"verified\",\"rejected\"],\"privacy\":\"controlled\",\"written_by\":\"operator\",\"weight\":0,\"searchable\":true,\"retired\":false},\"verified_on\":{\"label\":\"Verified on\",\"label_zh\":\"认证日期\",\"group\":\"identity\",\"type\":\"date\",\"privacy\":\"controlled\",\"written_by\":\"operator\",\"weight\":0,\"searchable\":false,\"retired\":false}},\"weights\":{\"avatar_url\":15,\"birthday\":10,\"gender\":5,\"nickname\":10,\"phone\":0,\"region\":10,\"signature\":10}}','2026-12-29 11:27:00.746','2026-12-29 11:27:01.227');
INSERT INTO `platform_document` VALUES ('words.lists',2,'{\"blocked\":[\"代开发票\"],\"allowed\":[\"现代购物\"],\"reserved\":[\"管理员\",\"官方\",\"客服\",\"版主\",\"系统消息\",\"系统通知\",\"admin\",\"administrator\",\"moderator\",\"official\",\"staff\",\"support\"]}','2026-12-29 11:27:00.739','2026-12-29 11:27:01.220');
/*!40000 ALTER TABLE `platform_document` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_event`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_event` (
  `id` bigint NOT NULL COMMENT 'Snowflake id, by which consumers deduplicate',
  `sequence_number` bigint DEFAULT NULL COMMENT 'Its place in the feed, without gaps; null until numbered',
  `event_type` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'The CloudEvents type',
  `subject` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'What it is about, such as members/100001',
  `data_json` varchar(2048) COLLATE utf8mb4_bin NOT NULL COMMENT 'The CloudEvents data',
  `invalidations` varchar(1024) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Cache entries that it outdates, as lines of: cache id version',
  `created_at` datetime(3) NOT NULL COMMENT 'When it happened, UTC; rises within a subject',
  PRIMARY KEY (`id`),
  KEY `idx_sequence` (`sequence_number`,`created_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The outbox';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_event` WRITE;
/*!40000 ALTER TABLE `platform_event` DISABLE KEYS */;
INSERT INTO `platform_event` VALUES (131357301498970112,1,'jishi.service_key.created','service-keys/131357301490581504','{\"key_id\":\"131357301490581504\",\"version\":1}','accounts:key 131357301490581504 1\n','2026-12-29 11:27:01.176');
INSERT INTO `platform_event` VALUES (131357301712879616,2,'jishi.profile_schema.changed','profile-schema','{\"version\":2}',NULL,'2026-12-29 11:27:01.225');
INSERT INTO `platform_event` VALUES (131357301771599874,3,'jishi.profile.created','members/1','{\"fields\":[\"has_phone\",\"nickname\"],\"member_id\":\"1\",\"version\":1}','profiles:profile 1 1\n','2026-12-29 11:27:01.234');
INSERT INTO `platform_event` VALUES (131357301771599875,4,'jishi.account.changed','accounts/1','{\"fields\":[\"email\",\"phone\",\"subject\"],\"member_id\":\"1\",\"version\":1}',NULL,'2026-12-29 11:27:01.242');
INSERT INTO `platform_event` VALUES (131357301821931520,5,'jishi.profile.created','members/2','{\"fields\":[\"birthday\",\"city\",\"nickname\",\"province\"],\"member_id\":\"2\",\"version\":1}','profiles:profile 2 1\n','2026-12-29 11:27:01.252');
INSERT INTO `platform_event` VALUES (131357301872263168,6,'jishi.profile.created','members/3','{\"fields\":[\"nickname\"],\"member_id\":\"3\",\"version\":1}','profiles:profile 3 1\n','2026-12-29 11:27:01.262');
INSERT INTO `platform_event` VALUES (131357301872263169,7,'jishi.account.changed','accounts/3','{\"fields\":[\"subject\"],\"member_id\":\"3\",\"version\":1}',NULL,'2026-12-29 11:27:01.265');
INSERT INTO `platform_event` VALUES (131357301943566336,8,'jishi.profile.created','members/9007199254740993','{\"fields\":[\"extra.height_cm\",\"nickname\"],\"member_id\":\"9007199254740993\",\"version\":1}','profiles:profile 9007199254740993 1\n','2026-12-29 11:27:01.275');
INSERT INTO `platform_event` VALUES (131357302052618241,9,'jishi.profile.changed','members/1','{\"fields\":[\"avatar_url\",\"gender\",\"signature\"],\"member_id\":\"1\",\"version\":2}','profiles:profile 1 2\n','2026-12-29 11:27:01.303');
INSERT INTO `platform_event` VALUES (131357302090366977,10,'jishi.profile.changed','members/1','{\"fields\":[\"operator_tags\"],\"member_id\":\"1\",\"version\":3}','profiles:profile 1 3\n','2026-12-29 11:27:01.316');
INSERT INTO `platform_event` VALUES (131357302270722049,11,'jishi.points_rules.changed','points-rules','{\"version\":2}',NULL,'2026-12-29 11:27:01.360');
INSERT INTO `platform_event` VALUES (131357302354608129,12,'jishi.points.changed','points/1','{\"amount\":6000,\"balance\":6000,\"entry_id\":\"131357302300082176\",\"kind\":\"adjustment\",\"member_id\":\"1\"}',NULL,'2026-12-29 11:27:01.370');
INSERT INTO `platform_event` VALUES (131357302354608130,13,'jishi.tier.changed','points/1','{\"level\":2,\"member_id\":\"1\",\"name\":\"silver\",\"previous_level\":1}','points:account 1 1\n','2026-12-29 11:27:01.370');
INSERT INTO `platform_event` VALUES (131357302383968257,14,'jishi.points.changed','points/1','{\"amount\":-30,\"balance\":5970,\"entry_id\":\"131357302371385344\",\"kind\":\"adjustment\",\"member_id\":\"1\"}','points:account 1 2\n','2026-12-29 11:27:01.386');
INSERT INTO `platform_event` VALUES (131357302413328385,15,'jishi.points.changed','points/1','{\"amount\":30,\"balance\":6000,\"entry_id\":\"131357302396551168\",\"kind\":\"reversal\",\"member_id\":\"1\"}','points:account 1 3\n','2026-12-29 11:27:01.392');
INSERT INTO `platform_event` VALUES (131357302488825856,16,'jishi.points.changed','points/1','{\"amount\":5,\"balance\":6005,\"entry_id\":\"131357302459465728\",\"kind\":\"check_in\",\"member_id\":\"1\"}','points:account 1 4\n','2026-12-29 11:27:01.408');
INSERT INTO `platform_event` VALUES (131357302627237889,17,'jishi.section.created','sections/131357302568517632','{\"fields\":[\"name\",\"sort_order\",\"status\",\"weight\"],\"section_id\":\"131357302568517632\",\"version\":1}','posts:sections 0 0\n','2026-12-29 11:27:01.433');
INSERT INTO `platform_event` VALUES (131357302664986625,18,'jishi.section.created','sections/131357302656598016','{\"fields\":[\"name\",\"sort_order\",\"status\",\"weight\"],\"section_id\":\"131357302656598016\",\"version\":1}','posts:sections 0 0\n','2026-12-29 11:27:01.454');
INSERT INTO `platform_event` VALUES (131357302870511616,19,'jishi.profile.created','members/10','{\"fields\":[\"nickname\"],\"member_id\":\"10\",\"version\":1}','profiles:profile 10 1\n','2026-12-29 11:27:01.488');
INSERT INTO `platform_event` VALUES (131357302870511617,20,'jishi.points.changed','points/10','{\"amount\":30,\"balance\":30,\"entry_id\":\"131357302820179968\",\"kind\":\"opening\",\"member_id\":\"10\"}','points:account 10 1\n','2026-12-29 11:27:01.493');
INSERT INTO `platform_event` VALUES (131357303013113856,21,'jishi.post.published','posts/131357302937616384','{\"member_id\":\"1\",\"post_id\":\"131357302937616384\",\"section_id\":\"131357302656598016\",\"version\":1}','posts:card 131357302937616384 1\nposts:post 131357302937616384 1\nposts:list 0 0\nposts:list 1 0\nposts:list 131357302656598016 0\n','2026-12-29 11:27:01.521');
INSERT INTO `platform_event` VALUES (131357303126360064,22,'jishi.post.published','posts/131357303105388544','{\"member_id\":\"2\",\"post_id\":\"131357303105388544\",\"section_id\":\"131357302568517632\",\"version\":1}','posts:card 131357303105388544 1\nposts:post 131357303105388544 1\nposts:list 0 0\nposts:list 2 0\nposts:list 131357302568517632 0\n','2026-12-29 11:27:01.561');
INSERT INTO `platform_event` VALUES (131357303168303104,23,'jishi.post.published','posts/131357303151525888','{\"member_id\":\"2\",\"post_id\":\"131357303151525888\",\"section_id\":\"131357302568517632\",\"version\":1}','posts:card 131357303151525888 1\nposts:post 131357303151525888 1\nposts:list 0 0\nposts:list 2 0\nposts:list 131357302568517632 0\n','2026-12-29 11:27:01.572');
INSERT INTO `platform_event` VALUES (131357303214440448,24,'jishi.post.published','posts/131357303193468928','{\"member_id\":\"3\",\"post_id\":\"131357303193468928\",\"section_id\":\"131357302568517632\",\"version\":1}','posts:card 131357303193468928 1\nposts:post 131357303193468928 1\nposts:list 0 0\nposts:list 3 0\nposts:list 131357302568517632 0\n','2026-12-29 11:27:01.582');
INSERT INTO `platform_event` VALUES (131357303243800577,25,'jishi.section.changed','sections/131357302656598016','{\"fields\":[\"merged_into_id\"],\"section_id\":\"131357302656598016\",\"version\":2}','posts:sections 0 0\n','2026-12-29 11:27:01.593');
INSERT INTO `platform_event` VALUES (131357303277355008,26,'jishi.post.liked','posts/131357302937616384/likes/2','{\"author_id\":\"1\",\"member_id\":\"2\",\"post_id\":\"131357302937616384\"}','posts:likes 2 0\nposts:counts 131357302937616384 2\n','2026-12-29 11:27:01.602');
INSERT INTO `platform_event` VALUES (131357303306715136,27,'jishi.post.voted','posts/131357302937616384/votes/2','{\"member_id\":\"2\",\"post_id\":\"131357302937616384\"}','posts:tally 131357302937616384 0\n','2026-12-29 11:27:01.608');
INSERT INTO `platform_event` VALUES (131357303373824000,28,'jishi.comment.created','comments/131357303344463872','{\"comment_id\":\"131357303344463872\",\"member_id\":\"2\",\"parent_id\":null,\"post_id\":\"131357302937616384\"}','posts:counts 131357302937616384 4\nposts:list 131357302937616384 0\n','2026-12-29 11:27:01.618');
INSERT INTO `platform_event` VALUES (131357303432544256,29,'jishi.comment.created','comments/131357303424155648','{\"comment_id\":\"131357303424155648\",\"member_id\":\"1\",\"parent_id\":\"131357303344463872\",\"post_id\":\"131357302937616384\"}','posts:counts 131357302937616384 5\nposts:list 131357302937616384 0\n','2026-12-29 11:27:01.637');
INSERT INTO `platform_event` VALUES (131357303466098688,30,'jishi.report.created','reports/131357303453515776','{\"category\":\"spam\",\"comment_id\":null,\"post_id\":\"131357303151525888\",\"report_id\":\"131357303453515776\"}',NULL,'2026-12-29 11:27:01.644');
INSERT INTO `platform_event` VALUES (131357303503847425,31,'jishi.post.hidden','posts/131357303151525888','{\"fields\":[\"status\"],\"member_id\":\"2\",\"post_id\":\"131357303151525888\",\"section_id\":\"131357302568517632\",\"version\":2}','posts:card 131357303151525888 2\nposts:post 131357303151525888 2\nposts:list 0 0\nposts:list 2 0\nposts:list 131357302568517632 0\n','2026-12-29 11:27:01.652');
INSERT INTO `platform_event` VALUES (131357303541596161,32,'jishi.post.changed','posts/131357302937616384','{\"fields\":[\"pin\"],\"member_id\":\"1\",\"post_id\":\"131357302937616384\",\"section_id\":\"131357302656598016\",\"version\":2}','posts:card 131357302937616384 2\nposts:post 131357302937616384 2\nposts:list 0 0\nposts:list 1 0\nposts:list 131357302656598016 0\nposts:list -1 0\n','2026-12-29 11:27:01.663');
INSERT INTO `platform_event` VALUES (131357303902306305,33,'jishi.profile.changed','members/3','{\"fields\":[\"nickname\",\"status\"],\"member_id\":\"3\",\"version\":2}','profiles:profile 3 2\n','2026-12-29 11:27:01.744');
INSERT INTO `platform_event` VALUES (131357303902306306,34,'jishi.profile.erased','members/3','{\"member_id\":\"3\",\"version\":2}',NULL,'2026-12-29 11:27:01.744');
INSERT INTO `platform_event` VALUES (131357303944249344,35,'jishi.post.deleted','posts/131357303193468928','{\"fields\":[\"body_html\",\"status\",\"summary\",\"title\"],\"member_id\":\"3\",\"post_id\":\"131357303193468928\",\"section_id\":\"131357302568517632\",\"version\":2}','posts:card 131357303193468928 2\nposts:post 131357303193468928 2\nposts:list 0 0\nposts:list 3 0\nposts:list 131357302568517632 0\n','2026-12-29 11:27:01.755');
INSERT INTO `platform_event` VALUES (131357304011358209,36,'jishi.shop.created','shops/131357303994580992','{\"fields\":[\"category\",\"images\",\"latitude\",\"longitude\",\"name\",\"status\"],\"shop_id\":\"131357303994580992\",\"version\":1}','sales:shop 131357303994580992 1\n','2026-12-29 11:27:01.773');
INSERT INTO `platform_event` VALUES (131357304032329729,37,'jishi.shop.changed','shops/131357303994580992','{\"fields\":[\"address\"],\"shop_id\":\"131357303994580992\",\"version\":2}','sales:shop 131357303994580992 2\n','2026-12-29 11:27:01.780');
INSERT INTO `platform_event` VALUES (131357304053301249,38,'jishi.sale.created','sales/131357304044912640','{\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"version\":1}','sales:sale 131357304044912640 1\n','2026-12-29 11:27:01.785');
INSERT INTO `platform_event` VALUES (131357304141381632,39,'jishi.points.changed','points/1','{\"amount\":3,\"balance\":6008,\"entry_id\":\"131357304107827200\",\"kind\":\"post_published\",\"member_id\":\"1\"}','points:account 1 5\n','2026-12-29 11:27:01.800');
INSERT INTO `platform_event` VALUES (131357304141381633,40,'jishi.points.changed','points/2','{\"amount\":3,\"balance\":3,\"entry_id\":\"131357304107827201\",\"kind\":\"post_published\",\"member_id\":\"2\"}',NULL,'2026-12-29 11:27:01.800');
INSERT INTO `platform_event` VALUES (131357304141381634,41,'jishi.points.changed','points/2','{\"amount\":3,\"balance\":6,\"entry_id\":\"131357304107827202\",\"kind\":\"post_published\",\"member_id\":\"2\"}','points:account 2 1\n','2026-12-29 11:27:01.800');
INSERT INTO `platform_event` VALUES (131357304141381635,42,'jishi.points.changed','points/3','{\"amount\":3,\"balance\":3,\"entry_id\":\"131357304107827203\",\"kind\":\"post_published\",\"member_id\":\"3\"}','points:account 3 2\n','2026-12-29 11:27:01.800');
INSERT INTO `platform_event` VALUES (131357304497897473,43,'jishi.profile.changed','members/2','{\"fields\":[\"operator_tags\"],\"member_id\":\"2\",\"version\":2}','profiles:profile 2 2\n','2026-12-29 11:27:01.884');
INSERT INTO `platform_event` VALUES (131357308289548288,44,'jishi.order.created','orders/131357308272771072','{\"member_id\":\"1\",\"order_id\":\"131357308272771072\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:02.795');
INSERT INTO `platform_event` VALUES (131357310428643328,45,'jishi.order.cancelled','orders/131357308272771072','{\"member_id\":\"1\",\"order_id\":\"131357308272771072\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"cancelled\"}','sales:stock 131357304044912640 3\n','2026-12-29 11:27:03.304');
INSERT INTO `platform_event` VALUES (131357310466392064,46,'jishi.payment.owed_back','payments/131357310445420544','{\"amount_cents\":990,\"order_id\":\"131357308272771072\",\"owed_because\":\"too_late\",\"payment_id\":\"131357310445420544\",\"reference\":\"/orders/131357308272771072\"}',NULL,'2026-12-29 11:27:03.315');
INSERT INTO `platform_event` VALUES (131357314690056192,47,'jishi.order.created','orders/131357314669084672','{\"member_id\":\"1\",\"order_id\":\"131357314669084672\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:04.322');
INSERT INTO `platform_event` VALUES (131357316837539840,48,'jishi.order.paid','orders/131357314669084672','{\"member_id\":\"1\",\"order_id\":\"131357314669084672\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"paid\"}',NULL,'2026-12-29 11:27:04.832');
INSERT INTO `platform_event` VALUES (131357316913037312,49,'jishi.order.refunded','orders/131357314669084672','{\"member_id\":\"1\",\"order_id\":\"131357314669084672\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"refunded\"}',NULL,'2026-12-29 11:27:04.844');
INSERT INTO `platform_event` VALUES (131357316913037313,50,'jishi.payment.owed_back','payments/131357316799791104','{\"amount_cents\":990,\"order_id\":\"131357314669084672\",\"owed_because\":\"refunded\",\"payment_id\":\"131357316799791104\",\"reference\":\"/orders/131357314669084672\"}','sales:stock 131357304044912640 5\n','2026-12-29 11:27:04.844');
INSERT INTO `platform_event` VALUES (131357318070665216,51,'jishi.points.changed','points/1','{\"amount\":9,\"balance\":6017,\"entry_id\":\"131357318024527872\",\"kind\":\"order_paid\",\"member_id\":\"1\"}',NULL,'2026-12-29 11:27:05.118');
INSERT INTO `platform_event` VALUES (131357318070665217,52,'jishi.points.changed','points/1','{\"amount\":-9,\"balance\":6008,\"entry_id\":\"131357318024527873\",\"kind\":\"order_refunded\",\"member_id\":\"1\"}','points:account 1 6\n','2026-12-29 11:27:05.118');
INSERT INTO `platform_event` VALUES (131357321149284352,53,'jishi.order.created','orders/131357321136701440','{\"member_id\":\"1\",\"order_id\":\"131357321136701440\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:05.862');
INSERT INTO `platform_event` VALUES (131357323309350912,54,'jishi.order.paid','orders/131357321136701440','{\"member_id\":\"1\",\"order_id\":\"131357321136701440\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"paid\"}',NULL,'2026-12-29 11:27:06.374');
INSERT INTO `platform_event` VALUES (131357323355488256,55,'jishi.order.redeemed','orders/131357321136701440','{\"member_id\":\"1\",\"order_id\":\"131357321136701440\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"redeemed\"}',NULL,'2026-12-29 11:27:06.388');
INSERT INTO `platform_event` VALUES (131357324500533248,56,'jishi.points.changed','points/1','{\"amount\":9,\"balance\":6017,\"entry_id\":\"131357324475367424\",\"kind\":\"order_paid\",\"member_id\":\"1\"}','points:account 1 7\n','2026-12-29 11:27:06.656');
INSERT INTO `platform_event` VALUES (131357327600123904,57,'jishi.order.created','orders/131357327591735296','{\"member_id\":\"2\",\"order_id\":\"131357327591735296\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:07.400');
INSERT INTO `platform_event` VALUES (131357329755996160,58,'jishi.order.paid','orders/131357327591735296','{\"member_id\":\"2\",\"order_id\":\"131357327591735296\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"paid\"}',NULL,'2026-12-29 11:27:07.912');
INSERT INTO `platform_event` VALUES (131357330955567104,59,'jishi.points.changed','points/2','{\"amount\":9,\"balance\":15,\"entry_id\":\"131357330926206976\",\"kind\":\"order_paid\",\"member_id\":\"2\"}','points:account 2 2\n','2026-12-29 11:27:08.194');
INSERT INTO `platform_event` VALUES (131357334004826112,60,'jishi.order.created','orders/131357333996437504','{\"member_id\":\"9007199254740993\",\"order_id\":\"131357333996437504\",\"price_cents\":990,\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:08.927');
INSERT INTO `platform_event` VALUES (131357336143921153,61,'jishi.sale.changed','sales/131357304044912640','{\"fields\":[\"title\"],\"sale_id\":\"131357304044912640\",\"shop_id\":\"131357303994580992\",\"version\":2}','sales:sale 131357304044912640 2\nsales:stock 131357304044912640 9\n','2026-12-29 11:27:09.434');
INSERT INTO `platform_event` VALUES (131357336185864193,62,'jishi.sale.created','sales/131357336173281280','{\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"version\":1}','sales:sale 131357336173281280 1\n','2026-12-29 11:27:09.445');
INSERT INTO `platform_event` VALUES (131357340455665664,63,'jishi.order.created','orders/131357340422111232','{\"member_id\":\"1\",\"order_id\":\"131357340422111232\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:10.465');
INSERT INTO `platform_event` VALUES (131357342573789184,64,'jishi.order.cancelled','orders/131357340422111232','{\"member_id\":\"1\",\"order_id\":\"131357340422111232\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"cancelled\"}','sales:stock 131357336173281280 3\n','2026-12-29 11:27:10.970');
INSERT INTO `platform_event` VALUES (131357342624120832,65,'jishi.payment.owed_back','payments/131357342607343616','{\"amount_cents\":990,\"order_id\":\"131357340422111232\",\"owed_because\":\"too_late\",\"payment_id\":\"131357342607343616\",\"reference\":\"/orders/131357340422111232\"}',NULL,'2026-12-29 11:27:10.982');
INSERT INTO `platform_event` VALUES (131357346860367872,66,'jishi.order.created','orders/131357346847784960','{\"member_id\":\"1\",\"order_id\":\"131357346847784960\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:11.992');
INSERT INTO `platform_event` VALUES (131357348982685696,67,'jishi.order.paid','orders/131357346847784960','{\"member_id\":\"1\",\"order_id\":\"131357346847784960\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"paid\"}',NULL,'2026-12-29 11:27:12.496');
INSERT INTO `platform_event` VALUES (131357349058183169,68,'jishi.order.refunded','orders/131357346847784960','{\"member_id\":\"1\",\"order_id\":\"131357346847784960\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"refunded\"}',NULL,'2026-12-29 11:27:12.515');
INSERT INTO `platform_event` VALUES (131357349058183170,69,'jishi.payment.owed_back','payments/131357348953325568','{\"amount_cents\":990,\"order_id\":\"131357346847784960\",\"owed_because\":\"refunded\",\"payment_id\":\"131357348953325568\",\"reference\":\"/orders/131357346847784960\"}','sales:stock 131357336173281280 5\n','2026-12-29 11:27:12.515');
INSERT INTO `platform_event` VALUES (131357350320668672,70,'jishi.points.changed','points/1','{\"amount\":9,\"balance\":6026,\"entry_id\":\"131357350270337024\",\"kind\":\"order_paid\",\"member_id\":\"1\"}',NULL,'2026-12-29 11:27:12.806');
INSERT INTO `platform_event` VALUES (131357350320668673,71,'jishi.points.changed','points/1','{\"amount\":-9,\"balance\":6017,\"entry_id\":\"131357350270337025\",\"kind\":\"order_refunded\",\"member_id\":\"1\"}','points:account 1 8\n','2026-12-29 11:27:12.806');
INSERT INTO `platform_event` VALUES (131357353369927680,72,'jishi.order.created','orders/131357353307013120','{\"member_id\":\"1\",\"order_id\":\"131357353307013120\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:13.541');
INSERT INTO `platform_event` VALUES (131357355454496768,73,'jishi.order.paid','orders/131357353307013120','{\"member_id\":\"1\",\"order_id\":\"131357353307013120\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"paid\"}',NULL,'2026-12-29 11:27:14.039');
INSERT INTO `platform_event` VALUES (131357355488051200,74,'jishi.order.redeemed','orders/131357353307013120','{\"member_id\":\"1\",\"order_id\":\"131357353307013120\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"redeemed\"}',NULL,'2026-12-29 11:27:14.048');
INSERT INTO `platform_event` VALUES (131357356800868352,75,'jishi.points.changed','points/1','{\"amount\":9,\"balance\":6026,\"entry_id\":\"131357356779896832\",\"kind\":\"order_paid\",\"member_id\":\"1\"}','points:account 1 9\n','2026-12-29 11:27:14.358');
INSERT INTO `platform_event` VALUES (131357359732686848,76,'jishi.order.created','orders/131357359703326720','{\"member_id\":\"2\",\"order_id\":\"131357359703326720\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:15.062');
INSERT INTO `platform_event` VALUES (131357361834033152,77,'jishi.order.paid','orders/131357359703326720','{\"member_id\":\"2\",\"order_id\":\"131357359703326720\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"paid\"}',NULL,'2026-12-29 11:27:15.562');
INSERT INTO `platform_event` VALUES (131357363306233856,78,'jishi.points.changed','points/2','{\"amount\":9,\"balance\":24,\"entry_id\":\"131357363289456640\",\"kind\":\"order_paid\",\"member_id\":\"2\"}','points:account 2 3\n','2026-12-29 11:27:15.910');
INSERT INTO `platform_event` VALUES (131357366078668800,79,'jishi.order.created','orders/131357366045114368','{\"member_id\":\"9007199254740993\",\"order_id\":\"131357366045114368\",\"price_cents\":990,\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"status\":\"pending_payment\"}',NULL,'2026-12-29 11:27:16.569');
INSERT INTO `platform_event` VALUES (131357368184209409,80,'jishi.sale.changed','sales/131357336173281280','{\"fields\":[\"title\"],\"sale_id\":\"131357336173281280\",\"shop_id\":\"131357303994580992\",\"version\":2}','sales:sale 131357336173281280 2\nsales:stock 131357336173281280 9\n','2026-12-29 11:27:17.074');
/*!40000 ALTER TABLE `platform_event` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_job`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_job` (
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'The job, as domain.action',
  `due_at` datetime(3) NOT NULL COMMENT 'When it next runs or, while it runs, when its lease lapses, UTC',
  `lease_owner` bigint DEFAULT NULL COMMENT 'The run that took it last; null once that run has finished',
  `finished_at` datetime(3) DEFAULT NULL COMMENT 'When its last run ended, UTC',
  `last_error` varchar(500) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Why its last run failed; null if it succeeded',
  `created_at` datetime(3) NOT NULL COMMENT 'When the job was first registered, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When the row last changed, UTC',
  PRIMARY KEY (`name`),
  KEY `idx_due` (`due_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Periodic work and its leases';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_job` WRITE;
/*!40000 ALTER TABLE `platform_job` DISABLE KEYS */;
INSERT INTO `platform_job` VALUES ('accounts.prune_codes','2026-12-29 11:37:00.854',NULL,'2026-12-29 11:27:00.854',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.854');
INSERT INTO `platform_job` VALUES ('accounts.prune_operator_sessions','2026-12-29 11:37:00.865',NULL,'2026-12-29 11:27:00.865',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.865');
INSERT INTO `platform_job` VALUES ('accounts.prune_sessions','2026-12-29 11:37:00.859',NULL,'2026-12-29 11:27:00.859',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.859');
INSERT INTO `platform_job` VALUES ('app.prune_import_refusals','2026-12-29 11:37:00.869',NULL,'2026-12-29 11:27:00.869',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.869');
INSERT INTO `platform_job` VALUES ('app.prune_imports','2026-12-29 11:37:00.869',NULL,'2026-12-29 11:27:00.869',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.869');
INSERT INTO `platform_job` VALUES ('app.reconcile','2026-12-29 19:00:00.000',NULL,'2026-12-29 11:27:17.953',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:17.953');
INSERT INTO `platform_job` VALUES ('media.remove_unused','2026-12-29 11:37:00.833',NULL,'2026-12-29 11:27:00.833',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.833');
INSERT INTO `platform_job` VALUES ('platform.prune_audit','2026-12-29 12:27:00.875',NULL,'2026-12-29 11:27:00.875',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.875');
INSERT INTO `platform_job` VALUES ('platform.prune_events','2026-12-29 11:37:00.871',NULL,'2026-12-29 11:27:00.871',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.871');
INSERT INTO `platform_job` VALUES ('platform.prune_limits','2026-12-29 11:37:00.874',NULL,'2026-12-29 11:27:00.874',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.874');
INSERT INTO `platform_job` VALUES ('points.recompute_tiers','2026-12-29 18:00:00.000',NULL,NULL,NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.785');
INSERT INTO `platform_job` VALUES ('posts.archive','2027-01-05 11:27:01.892',NULL,'2026-12-29 11:27:01.892',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:01.892');
INSERT INTO `platform_job` VALUES ('posts.expire_drafts','2026-12-29 11:37:00.841',NULL,'2026-12-29 11:27:00.841',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.841');
INSERT INTO `platform_job` VALUES ('posts.finish_erasures','2026-12-29 11:28:00.846',NULL,'2026-12-29 11:27:00.846',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.846');
INSERT INTO `platform_job` VALUES ('posts.prune_rankings','2026-12-29 11:37:00.850',NULL,'2026-12-29 11:27:00.850',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.850');
INSERT INTO `platform_job` VALUES ('profiles.bulk_edit','2026-12-29 11:27:31.920',NULL,'2026-12-29 11:27:16.920',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:16.920');
INSERT INTO `platform_job` VALUES ('profiles.expire_tags','2026-12-29 11:27:30.910',NULL,'2026-12-29 11:27:15.910',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:15.910');
INSERT INTO `platform_job` VALUES ('profiles.reindex','2026-12-29 11:27:31.919',NULL,'2026-12-29 11:27:16.919',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:16.919');
INSERT INTO `platform_job` VALUES ('sales.close_streams','2026-12-29 11:28:00.845',NULL,'2026-12-29 11:27:00.845',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.845');
INSERT INTO `platform_job` VALUES ('sinks.prune_failures','2026-12-29 11:37:00.852',NULL,'2026-12-29 11:27:00.852',NULL,'2026-12-29 11:27:00.785','2026-12-29 11:27:00.852');
/*!40000 ALTER TABLE `platform_job` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_limit`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_limit` (
  `name` varchar(96) COLLATE utf8mb4_bin NOT NULL COMMENT 'The limit, and a hash of whom it counts',
  `used` bigint NOT NULL COMMENT 'How many uses the window has had',
  `expires_at` datetime(3) NOT NULL COMMENT 'When the window ends, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When the last use was counted, UTC',
  PRIMARY KEY (`name`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Limits that all instances count together';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_limit` WRITE;
/*!40000 ALTER TABLE `platform_limit` DISABLE KEYS */;
INSERT INTO `platform_limit` VALUES ('code_address:EsoXtJryKJQ28wPgFmAwog',1,'2026-12-29 12:27:01.331','2026-12-29 11:27:01.331','2026-12-29 11:27:01.331');
INSERT INTO `platform_limit` VALUES ('code_phone_day:YW7dkhpSAtTz0LzkAht1oQ',1,'2026-12-30 11:27:01.331','2026-12-29 11:27:01.331','2026-12-29 11:27:01.331');
INSERT INTO `platform_limit` VALUES ('code_phone_hour:YW7dkhpSAtTz0LzkAht1oQ',1,'2026-12-29 12:27:01.331','2026-12-29 11:27:01.331','2026-12-29 11:27:01.331');
INSERT INTO `platform_limit` VALUES ('code_phone_minute:YW7dkhpSAtTz0LzkAht1oQ',1,'2026-12-29 11:28:01.331','2026-12-29 11:27:01.331','2026-12-29 11:27:01.331');
INSERT INTO `platform_limit` VALUES ('code_total:47DEQpj8HBSa-_TImW-5JA',1,'2026-12-30 11:27:01.331','2026-12-29 11:27:01.331','2026-12-29 11:27:01.331');
INSERT INTO `platform_limit` VALUES ('comment:1HNeOiZeFu7gP1lxi5tdAw',1,'2026-12-29 11:28:01.618','2026-12-29 11:27:01.618','2026-12-29 11:27:01.618');
INSERT INTO `platform_limit` VALUES ('comment:a4ayc_80_OGda4BO_1o_Vw',1,'2026-12-29 11:28:01.636','2026-12-29 11:27:01.636','2026-12-29 11:27:01.636');
INSERT INTO `platform_limit` VALUES ('password_address:EsoXtJryKJQ28wPgFmAwog',0,'2026-12-29 11:42:01.056','2026-12-29 11:27:01.056','2026-12-29 11:27:01.056');
INSERT INTO `platform_limit` VALUES ('password_name:I6mlQb9n015W4zPByd6xHw',0,'2026-12-29 11:42:01.056','2026-12-29 11:27:01.056','2026-12-29 11:27:01.056');
INSERT INTO `platform_limit` VALUES ('password_pair:2TwITbc4-1DbUe2sgYhXrw',0,'2026-12-29 11:42:01.056','2026-12-29 11:27:01.056','2026-12-29 11:27:01.056');
INSERT INTO `platform_limit` VALUES ('post:1HNeOiZeFu7gP1lxi5tdAw',2,'2026-12-29 11:28:01.562','2026-12-29 11:27:01.562','2026-12-29 11:27:01.574');
INSERT INTO `platform_limit` VALUES ('post:TgdAhWK-24tgzgXB3s_jrQ',1,'2026-12-29 11:28:01.584','2026-12-29 11:27:01.584','2026-12-29 11:27:01.584');
INSERT INTO `platform_limit` VALUES ('post:a4ayc_80_OGda4BO_1o_Vw',1,'2026-12-29 11:28:01.524','2026-12-29 11:27:01.524','2026-12-29 11:27:01.524');
INSERT INTO `platform_limit` VALUES ('post_day:1HNeOiZeFu7gP1lxi5tdAw',2,'2026-12-30 11:27:01.562','2026-12-29 11:27:01.562','2026-12-29 11:27:01.574');
INSERT INTO `platform_limit` VALUES ('post_day:TgdAhWK-24tgzgXB3s_jrQ',1,'2026-12-30 11:27:01.584','2026-12-29 11:27:01.584','2026-12-29 11:27:01.584');
INSERT INTO `platform_limit` VALUES ('post_day:a4ayc_80_OGda4BO_1o_Vw',1,'2026-12-30 11:27:01.524','2026-12-29 11:27:01.524','2026-12-29 11:27:01.524');
INSERT INTO `platform_limit` VALUES ('profile_edit:a4ayc_80_OGda4BO_1o_Vw',1,'2026-12-29 11:28:01.305','2026-12-29 11:27:01.305','2026-12-29 11:27:01.305');
INSERT INTO `platform_limit` VALUES ('report:a4ayc_80_OGda4BO_1o_Vw',1,'2026-12-29 12:27:01.646','2026-12-29 11:27:01.646','2026-12-29 11:27:01.646');
INSERT INTO `platform_limit` VALUES ('upload:a4ayc_80_OGda4BO_1o_Vw',4,'2026-12-29 12:27:01.295','2026-12-29 11:27:01.295','2026-12-29 11:27:01.493');
/*!40000 ALTER TABLE `platform_limit` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_migration`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_migration` (
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'The name of the migration file',
  `checksum` char(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'SHA-256 of its text, in hex',
  `statements_begun` bigint NOT NULL COMMENT 'How many of its statements were begun and not refused',
  `is_finished` tinyint NOT NULL COMMENT '0 begun, 1 finished',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was begun, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When the row last changed, UTC',
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Applied migrations';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_migration` WRITE;
/*!40000 ALTER TABLE `platform_migration` DISABLE KEYS */;
INSERT INTO `platform_migration` VALUES ('0001_platform','80aae4eab0c8a4b15fa7af45bdb3975b89cfbcabf2cb36ba3f08a7300fbb1e8a',10,1,'2026-12-29 11:27:00.092','2026-12-29 11:27:00.159');
INSERT INTO `platform_migration` VALUES ('0002_profiles','2eb3c8b8437a8f1be4f33bef328e9ddefa78859edda2d26b43d62ec85b53a301',7,1,'2026-12-29 11:27:00.161','2026-12-29 11:27:00.349');
INSERT INTO `platform_migration` VALUES ('0003_sales','36423c44480f337bc06098b0c463503ede66bc00efd282c9b66265283dceff02',8,1,'2026-12-29 11:27:00.350','2026-12-29 11:27:00.408');
INSERT INTO `platform_migration` VALUES ('0004_accounts','6a120971d7f17f1804ac9d9b8822f0dd7707af67ec3106475d8eef7d4500c03a',6,1,'2026-12-29 11:27:00.409','2026-12-29 11:27:00.445');
INSERT INTO `platform_migration` VALUES ('0005_points','633870be7f23ad8697675bf7d43d0d5c7832496d7b826ea049e907de2d9950e9',2,1,'2026-12-29 11:27:00.446','2026-12-29 11:27:00.542');
INSERT INTO `platform_migration` VALUES ('0006_audit_by_target','0741c9b2dba05daef501d266a6c4e1f72c6934f9ed810db41b76b8d33b34dffd',1,1,'2026-12-29 11:27:00.543','2026-12-29 11:27:00.551');
INSERT INTO `platform_migration` VALUES ('0007_media','3a26b63a56bb2f3f2b3df5dbc73da9817cf26260459b981fdd62bd4faa59c5b3',2,1,'2026-12-29 11:27:00.553','2026-12-29 11:27:00.565');
INSERT INTO `platform_migration` VALUES ('0008_posts','e2a9b3f5ee1e6faf3e1ff5ac7c6e6c3570299d9f00d18d870f7363540cb42c67',16,1,'2026-12-29 11:27:00.566','2026-12-29 11:27:00.664');
INSERT INTO `platform_migration` VALUES ('0009_key_quotas','7d7b3383c8aefbc73e16e58d3a368a26aaed77467e928a169207efa324a1b1bf',1,1,'2026-12-29 11:27:00.665','2026-12-29 11:27:00.670');
INSERT INTO `platform_migration` VALUES ('0010_sinks','72f48db2937c084f8af721ea26eacf15f1a5984dde1599670b46f1dfc052409a',2,1,'2026-12-29 11:27:00.672','2026-12-29 11:27:00.685');
INSERT INTO `platform_migration` VALUES ('0011_checkpoints','e117638e80f3ac867ee4788b1ba40168b3ec8d7457ab42a91d3728d27bf7aa15',1,1,'2026-12-29 11:27:00.685','2026-12-29 11:27:00.690');
INSERT INTO `platform_migration` VALUES ('0012_console','f1996333d5a3a143d2b7a655fbd12a91c55124441d7c5b697a5b14d4031759c4',3,1,'2026-12-29 11:27:00.691','2026-12-29 11:27:00.712');
/*!40000 ALTER TABLE `platform_migration` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_secret`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_secret` (
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'What the secret is for',
  `content` varchar(255) COLLATE utf8mb4_bin NOT NULL COMMENT 'A key, or the hash of a token',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was generated, UTC',
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Secrets generated at the first start';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_secret` WRITE;
/*!40000 ALTER TABLE `platform_secret` DISABLE KEYS */;
INSERT INTO `platform_secret` VALUES ('jwt_secret','jDBCXdrnTjTRPMPQMtFRvGXcLojFBFnt','2026-12-29 11:27:00.803');
/*!40000 ALTER TABLE `platform_secret` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `platform_worker`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `platform_worker` (
  `id` bigint NOT NULL COMMENT 'The worker bits of a Snowflake id, 0 to 1023',
  `lease_owner` bigint NOT NULL COMMENT 'A random number that names the holding process',
  `leased_until` datetime(3) NOT NULL COMMENT 'Every id of this worker so far holds an earlier time, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was first leased, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When the lease last changed, UTC',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Leases of Snowflake worker ids';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `platform_worker` WRITE;
/*!40000 ALTER TABLE `platform_worker` DISABLE KEYS */;
INSERT INTO `platform_worker` VALUES (0,5650685510133950625,'2026-12-29 11:27:17.920','2026-12-29 11:27:00.721','2026-12-29 11:27:27.134');
INSERT INTO `platform_worker` VALUES (1,5264680102745824576,'2026-12-29 11:27:01.506','2026-12-29 11:27:01.381','2026-12-29 11:27:01.520');
/*!40000 ALTER TABLE `platform_worker` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `points_account`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `points_account` (
  `member_id` bigint NOT NULL COMMENT 'The member',
  `balance` bigint NOT NULL COMMENT 'The sum of the amounts in the ledger',
  `lifetime_earned` bigint NOT NULL COMMENT 'The sum of what the entries count as earned',
  `last_number` bigint NOT NULL COMMENT 'The number of the newest entry',
  `checked_in_on` date DEFAULT NULL COMMENT 'The local day of the last check-in',
  `streak_days` bigint NOT NULL COMMENT 'The days in a row that ended then',
  `tallied_on` date DEFAULT NULL COMMENT 'The last local day on which an earning rule gave points',
  `tallies_json` varchar(255) COLLATE utf8mb4_bin NOT NULL COMMENT 'What each rule gave on that day, for the daily caps',
  `tier_level` bigint NOT NULL COMMENT 'From 1. Rises with an entry, and falls only at night',
  `gate_id` bigint NOT NULL COMMENT 'The gate in Redis that queued the last entry, or 0',
  `gate_total` bigint NOT NULL COMMENT 'All that this gate had admitted up to that entry',
  `is_erased` tinyint NOT NULL COMMENT '0 no, 1 the member is erased, and an entry that comes late keeps no reason',
  `version` bigint NOT NULL COMMENT 'Rises with each change',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`member_id`),
  CONSTRAINT `ck_points_account_balance` CHECK ((`balance` >= 0))
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Where each ledger stands'
/*!50100 PARTITION BY HASH ((`member_id` % 4093))
PARTITIONS 16 */;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `points_account` WRITE;
/*!40000 ALTER TABLE `points_account` DISABLE KEYS */;
INSERT INTO `points_account` VALUES (1,6026,6026,11,'2026-12-29',1,'2026-12-29','{\"order_paid\":36,\"post_published\":3}',2,0,0,0,9,'2026-12-29 11:27:01.370','2026-12-29 11:27:14.358');
INSERT INTO `points_account` VALUES (2,24,24,4,NULL,0,'2026-12-29','{\"order_paid\":18,\"post_published\":6}',1,0,0,0,3,'2026-12-29 11:27:01.800','2026-12-29 11:27:15.910');
INSERT INTO `points_account` VALUES (3,3,3,1,NULL,0,'2026-12-29','{\"post_published\":3}',1,0,0,1,2,'2026-12-29 11:27:01.746','2026-12-29 11:27:01.800');
INSERT INTO `points_account` VALUES (10,30,30,1,NULL,0,NULL,'{}',1,0,0,0,1,'2026-12-29 11:27:01.493','2026-12-29 11:27:01.493');
/*!40000 ALTER TABLE `points_account` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `points_entry`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `points_entry` (
  `member_id` bigint NOT NULL COMMENT 'The member',
  `entry_number` bigint NOT NULL COMMENT 'Its place in the ledger of that member, from 1 and without gaps',
  `id` bigint NOT NULL COMMENT 'Snowflake id, made before the entry is decided',
  `source_key` varbinary(528) NOT NULL COMMENT 'What caused it, which can do so only once: keys/KEY, orders/ID and so on',
  `kind` tinyint NOT NULL COMMENT '1 earn, 2 spend, 3 adjustment, 4 opening, 5 reversal, 6 check_in, 7 order_paid, 8 order_refunded, 9 post_published, 10 profile_completed',
  `amount` bigint NOT NULL COMMENT 'What it adds to the balance, unless it was rejected',
  `earned` bigint NOT NULL COMMENT 'What it adds to the lifetime earnings, unless it was rejected',
  `balance` bigint NOT NULL COMMENT 'The balance after it',
  `told_balance` bigint DEFAULT NULL COMMENT 'The balance in the 202 that it was queued with',
  `rejection` tinyint DEFAULT NULL COMMENT 'Why a queued entry was refused: 1 insufficient_points, 2 points_cap_exceeded, 3 duplicate, 4 idempotency_key_reused',
  `reason` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'As the caller gave it, until the member is erased',
  `actor` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Who posted, reversed or imported it, as in the audit record',
  `duplicate_of` bigint DEFAULT NULL COMMENT 'For a duplicate, the entry that counted',
  `reverses_id` bigint DEFAULT NULL COMMENT 'The entry that it undoes',
  `local_day` date DEFAULT NULL COMMENT 'The day for which a check-in or an earning rule counts',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was decided, UTC',
  PRIMARY KEY (`member_id`,`entry_number`),
  UNIQUE KEY `uk_source` (`source_key`,`member_id`),
  UNIQUE KEY `uk_id` (`id`,`member_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The ledger. Rows are only added'
/*!50100 PARTITION BY HASH ((`member_id` % 4093))
PARTITIONS 16 */;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `points_entry` WRITE;
/*!40000 ALTER TABLE `points_entry` DISABLE KEYS */;
INSERT INTO `points_entry` VALUES (1,1,131357302300082176,0x6B6579732FE7A4BCE789A9,3,6000,6000,6000,NULL,NULL,'春季活动','admin_token',NULL,NULL,NULL,'2026-12-29 11:27:01.370');
INSERT INTO `points_entry` VALUES (1,2,131357302371385344,0x6B6579732F6C6F7474657279,3,-30,0,5970,NULL,NULL,'抽奖','admin_token',NULL,NULL,NULL,'2026-12-29 11:27:01.386');
INSERT INTO `points_entry` VALUES (1,3,131357302396551168,0x726576657273616C732F6B6579732F6C6F7474657279,5,30,0,6000,NULL,NULL,'工单 42','admin_token',NULL,131357302371385344,NULL,'2026-12-29 11:27:01.392');
INSERT INTO `points_entry` VALUES (1,4,131357302459465728,0x646179732F323032362D31322D3239,6,5,5,6005,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:01.408');
INSERT INTO `points_entry` VALUES (1,5,131357304107827200,0x706F7374732F313331333537333032393337363136333834,9,3,3,6008,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:01.800');
INSERT INTO `points_entry` VALUES (1,6,131357318024527872,0x6F72646572732F313331333537333134363639303834363732,7,9,9,6017,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:05.118');
INSERT INTO `points_entry` VALUES (1,7,131357318024527873,0x726576657273616C732F6F72646572732F313331333537333134363639303834363732,8,-9,-9,6008,NULL,NULL,NULL,NULL,NULL,131357318024527872,NULL,'2026-12-29 11:27:05.118');
INSERT INTO `points_entry` VALUES (1,8,131357324475367424,0x6F72646572732F313331333537333231313336373031343430,7,9,9,6017,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:06.656');
INSERT INTO `points_entry` VALUES (1,9,131357350270337024,0x6F72646572732F313331333537333436383437373834393630,7,9,9,6026,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:12.806');
INSERT INTO `points_entry` VALUES (1,10,131357350270337025,0x726576657273616C732F6F72646572732F313331333537333436383437373834393630,8,-9,-9,6017,NULL,NULL,NULL,NULL,NULL,131357350270337024,NULL,'2026-12-29 11:27:12.806');
INSERT INTO `points_entry` VALUES (1,11,131357356779896832,0x6F72646572732F313331333537333533333037303133313230,7,9,9,6026,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:14.358');
INSERT INTO `points_entry` VALUES (2,1,131357304107827201,0x706F7374732F313331333537333033313035333838353434,9,3,3,3,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:01.800');
INSERT INTO `points_entry` VALUES (2,2,131357304107827202,0x706F7374732F313331333537333033313531353235383838,9,3,3,6,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:01.800');
INSERT INTO `points_entry` VALUES (2,3,131357330926206976,0x6F72646572732F313331333537333237353931373335323936,7,9,9,15,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:08.194');
INSERT INTO `points_entry` VALUES (2,4,131357363289456640,0x6F72646572732F313331333537333539373033333236373230,7,9,9,24,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:15.910');
INSERT INTO `points_entry` VALUES (3,1,131357304107827203,0x706F7374732F313331333537333033313933343638393238,9,3,3,3,NULL,NULL,NULL,NULL,NULL,NULL,'2026-12-29','2026-12-29 11:27:01.800');
INSERT INTO `points_entry` VALUES (10,1,131357302820179968,0x696D706F7274,4,30,30,30,NULL,NULL,NULL,'operator:131357300500725760',NULL,NULL,NULL,'2026-12-29 11:27:01.493');
/*!40000 ALTER TABLE `points_entry` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_archived_body`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_archived_body` (
  `post_id` bigint NOT NULL COMMENT 'The post',
  `body_gzip` mediumblob NOT NULL COMMENT 'The sanitised HTML, in UTF-8 and gzip',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was archived, UTC',
  PRIMARY KEY (`post_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The bodies of posts that have long been quiet';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_archived_body` WRITE;
/*!40000 ALTER TABLE `posts_archived_body` DISABLE KEYS */;
INSERT INTO `posts_archived_body` VALUES (131357303105388544,0x1F8B08000000000000FFB329B07BDA33FDC9AE35CF9B97BCDCB1D646BFC00E00780AF90A13000000,'2026-12-29 11:27:01.889');
/*!40000 ALTER TABLE `posts_archived_body` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_body`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_body` (
  `post_id` bigint NOT NULL COMMENT 'The post',
  `body_html` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'Sanitised',
  `created_at` datetime(3) NOT NULL COMMENT 'When this text was stored, UTC; an edit replaces the row',
  PRIMARY KEY (`post_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The bodies that are not archived';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_body` WRITE;
/*!40000 ALTER TABLE `posts_body` DISABLE KEYS */;
INSERT INTO `posts_body` VALUES (131357302937616384,'<p style=\"text-align:center\">一口难忘 😋</p><img src=\"/v1/media/131357302790815744\">','2026-12-29 11:27:01.521');
INSERT INTO `posts_body` VALUES (131357303151525888,'<p>北京烤鸭</p>','2026-12-29 11:27:01.572');
INSERT INTO `posts_body` VALUES (131357303193468928,'','2026-12-29 11:27:01.755');
/*!40000 ALTER TABLE `posts_body` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_comment`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_comment` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `post_id` bigint NOT NULL COMMENT 'The post',
  `parent_id` bigint NOT NULL COMMENT 'The comment that it stands under, or 0',
  `author_id` bigint NOT NULL COMMENT 'The member',
  `reply_to_id` bigint DEFAULT NULL COMMENT 'The member whose reply it answers',
  `content` varchar(1000) COLLATE utf8mb4_bin NOT NULL COMMENT 'Plain text; empty once the author is erased',
  `status` tinyint NOT NULL COMMENT '1 visible, 2 hidden, 3 deleted',
  `reply_count` bigint NOT NULL COMMENT 'Its visible replies',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each change of status',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_thread` (`post_id`,`parent_id`,`status`,`id`),
  KEY `idx_author` (`author_id`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Comments, and one level of replies';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_comment` WRITE;
/*!40000 ALTER TABLE `posts_comment` DISABLE KEYS */;
INSERT INTO `posts_comment` VALUES (131357303344463872,131357302937616384,0,2,NULL,'我也去过 👍',1,1,1,'2026-12-29 11:27:01.618','2026-12-29 11:27:01.618');
INSERT INTO `posts_comment` VALUES (131357303424155648,131357302937616384,131357303344463872,1,NULL,'下次一起',1,0,1,'2026-12-29 11:27:01.637','2026-12-29 11:27:01.637');
/*!40000 ALTER TABLE `posts_comment` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_draft`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_draft` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `member_id` bigint NOT NULL COMMENT 'Its author',
  `section_id` bigint DEFAULT NULL COMMENT 'If one is chosen',
  `title` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'May be empty',
  `focus_x` bigint NOT NULL COMMENT 'The focal point of the cover, in percent from the left',
  `focus_y` bigint NOT NULL COMMENT 'And from the top',
  `poll_json` text COLLATE utf8mb4_bin NOT NULL COMMENT 'The poll, or null in JSON',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each save',
  `expires_at` datetime(3) NOT NULL COMMENT 'Seven days after the last save, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_member` (`member_id`,`id`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Posts in the making';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_draft` WRITE;
/*!40000 ALTER TABLE `posts_draft` DISABLE KEYS */;
INSERT INTO `posts_draft` VALUES (131357303566761984,1,NULL,'',50,50,'null',1,'2027-01-05 11:27:01.671','2026-12-29 11:27:01.670','2026-12-29 11:27:01.671');
/*!40000 ALTER TABLE `posts_draft` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_draft_body`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_draft_body` (
  `draft_id` bigint NOT NULL COMMENT 'The draft',
  `body_html` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'Sanitised',
  `created_at` datetime(3) NOT NULL COMMENT 'When this text was stored, UTC; a save replaces the row',
  PRIMARY KEY (`draft_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The bodies of drafts';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_draft_body` WRITE;
/*!40000 ALTER TABLE `posts_draft_body` DISABLE KEYS */;
INSERT INTO `posts_draft_body` VALUES (131357303566761984,'<p>还没写完</p>','2026-12-29 11:27:01.671');
/*!40000 ALTER TABLE `posts_draft_body` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_erasure`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_erasure` (
  `member_id` bigint NOT NULL COMMENT 'The member',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (`member_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Erased members whose content is still being removed';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_erasure` WRITE;
/*!40000 ALTER TABLE `posts_erasure` DISABLE KEYS */;
INSERT INTO `posts_erasure` VALUES (3,'2026-12-29 11:27:01.748');
/*!40000 ALTER TABLE `posts_erasure` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_like`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_like` (
  `member_id` bigint NOT NULL COMMENT 'The member',
  `post_id` bigint NOT NULL COMMENT 'The post',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (`member_id`,`post_id`),
  KEY `idx_post` (`post_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Who likes which post';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_like` WRITE;
/*!40000 ALTER TABLE `posts_like` DISABLE KEYS */;
INSERT INTO `posts_like` VALUES (2,131357302937616384,'2026-12-29 11:27:01.602');
/*!40000 ALTER TABLE `posts_like` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_poll`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_poll` (
  `post_id` bigint NOT NULL COMMENT 'The post',
  `question` varchar(140) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'If the title is not the question',
  `options_json` text COLLATE utf8mb4_bin NOT NULL COMMENT 'A list of the texts',
  `closes_at` datetime(3) DEFAULT NULL COMMENT 'When voting ends, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`post_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The poll of a post';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_poll` WRITE;
/*!40000 ALTER TABLE `posts_poll` DISABLE KEYS */;
INSERT INTO `posts_poll` VALUES (131357302937616384,'好喝吗','[\"好\",\"不好\"]',NULL,'2026-12-29 11:27:01.521','2026-12-29 11:27:01.521');
/*!40000 ALTER TABLE `posts_poll` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_post`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_post` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `author_id` bigint NOT NULL COMMENT 'The member',
  `section_id` bigint NOT NULL COMMENT 'Where it was filed; a merge leaves this as it is',
  `title` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'Empty once the author is erased',
  `summary` varchar(140) COLLATE utf8mb4_bin NOT NULL COMMENT 'The start of the first paragraph, as plain text',
  `summary_override` varchar(140) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'What an operator has put in its place',
  `cover_id` bigint DEFAULT NULL COMMENT 'The first image among its media',
  `focus_x` bigint NOT NULL COMMENT 'The focal point of the cover, in percent from the left',
  `focus_y` bigint NOT NULL COMMENT 'And from the top',
  `media_count` bigint NOT NULL COMMENT 'How many images and videos it has',
  `has_poll` tinyint NOT NULL COMMENT '0 no, 1 yes',
  `pin` tinyint DEFAULT NULL COMMENT '1 in its section, 2 in the whole site too',
  `pinned_at` datetime(3) DEFAULT NULL COMMENT 'Since when, UTC',
  `status` tinyint NOT NULL COMMENT '1 visible, 2 hidden, 3 deleted',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each edit',
  `like_count` bigint NOT NULL COMMENT 'Its rows in posts_like',
  `comment_count` bigint NOT NULL COMMENT 'Its visible comments, and their visible replies',
  `view_count` bigint NOT NULL COMMENT 'Approximate',
  `counts_version` bigint NOT NULL COMMENT 'Rises with each like or comment',
  `active_at` datetime(3) NOT NULL COMMENT 'The last edit, like, comment or vote, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was published, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it was last edited, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_site` (`status`,`id`,`section_id`),
  KEY `idx_section` (`section_id`,`status`,`id`),
  KEY `idx_author` (`author_id`,`status`,`id`,`section_id`),
  KEY `idx_pinned` (`pinned_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='What lists show of a post';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_post` WRITE;
/*!40000 ALTER TABLE `posts_post` DISABLE KEYS */;
INSERT INTO `posts_post` VALUES (131357302937616384,1,131357302656598016,'护国寺的豆汁','一口难忘 😋',NULL,131357302715318272,50,50,1,1,2,'2026-12-29 11:27:01.663',1,2,1,2,0,5,'2026-12-29 11:27:01.637','2026-12-29 11:27:01.521','2026-12-29 11:27:01.663');
INSERT INTO `posts_post` VALUES (131357303105388544,2,131357302568517632,'很久以前','北京烤鸭',NULL,NULL,50,50,0,0,NULL,NULL,1,1,0,0,0,1,'2020-01-01 00:00:00.000','2026-12-29 11:27:01.561','2026-12-29 11:27:01.561');
INSERT INTO `posts_post` VALUES (131357303151525888,2,131357302568517632,'广告','北京烤鸭',NULL,NULL,50,50,0,0,NULL,NULL,2,2,0,0,0,1,'2026-12-29 11:27:01.572','2026-12-29 11:27:01.572','2026-12-29 11:27:01.652');
INSERT INTO `posts_post` VALUES (131357303193468928,3,131357302568517632,'','',NULL,NULL,50,50,0,0,NULL,NULL,3,2,0,0,0,1,'2026-12-29 11:27:01.582','2026-12-29 11:27:01.582','2026-12-29 11:27:01.755');
/*!40000 ALTER TABLE `posts_post` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_ranking`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_ranking` (
  `id` bigint NOT NULL COMMENT 'A hash of the ranking and its time',
  `post_ids` blob NOT NULL COMMENT 'In order, eight bytes each, big-endian',
  `expires_at` datetime(3) NOT NULL COMMENT 'When its cursors stop working, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Hot feeds as they stood, for the cursors that name them';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_ranking` WRITE;
/*!40000 ALTER TABLE `posts_ranking` DISABLE KEYS */;
INSERT INTO `posts_ranking` VALUES (6208592788222149532,0x01D2ACC56440000001D2ACC56E400000,'2026-12-29 12:00:00.000','2026-12-29 11:27:01.769');
/*!40000 ALTER TABLE `posts_ranking` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_report`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_report` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `target_id` bigint NOT NULL COMMENT 'The post or comment',
  `post_id` bigint NOT NULL COMMENT 'The post, also for a comment on it',
  `reporter_id` bigint NOT NULL COMMENT 'The member',
  `category` tinyint NOT NULL COMMENT '1 spam, 2 abuse, 3 illegal, 4 misleading, 5 other',
  `note` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'In the words of the member',
  `title` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Of a post as it was reported, until its author is erased',
  `summary` varchar(140) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Likewise',
  `status` tinyint NOT NULL COMMENT '1 open, 2 upheld: it was hidden, 3 dismissed, 4 moot: its author deleted it',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_target` (`target_id`,`reporter_id`),
  KEY `idx_queue` (`status`,`id`),
  KEY `idx_reporter` (`reporter_id`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='What members have reported';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_report` WRITE;
/*!40000 ALTER TABLE `posts_report` DISABLE KEYS */;
INSERT INTO `posts_report` VALUES (131357303453515776,131357303151525888,131357303151525888,1,1,'是广告','广告','北京烤鸭',2,'2026-12-29 11:27:01.644','2026-12-29 11:27:01.652');
/*!40000 ALTER TABLE `posts_report` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_section`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_section` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `name` varchar(24) COLLATE utf8mb4_bin NOT NULL COMMENT 'As shown',
  `weight_hundredths` bigint NOT NULL COMMENT 'Its factor in the hot ranking; 100 is a weight of 1',
  `sort_order` bigint NOT NULL COMMENT 'Lower comes first',
  `status` tinyint NOT NULL COMMENT '1 visible, 2 hidden',
  `merged_into_id` bigint DEFAULT NULL COMMENT 'The section that shows its posts instead',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each change',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Where posts are filed';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_section` WRITE;
/*!40000 ALTER TABLE `posts_section` DISABLE KEYS */;
INSERT INTO `posts_section` VALUES (131357302568517632,'探店',100,0,1,NULL,1,'2026-12-29 11:27:01.433','2026-12-29 11:27:01.433');
INSERT INTO `posts_section` VALUES (131357302656598016,'小吃',100,0,1,131357302568517632,2,'2026-12-29 11:27:01.454','2026-12-29 11:27:01.593');
/*!40000 ALTER TABLE `posts_section` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_source`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_source` (
  `member_id` bigint NOT NULL COMMENT 'The author',
  `source_key` varbinary(528) NOT NULL COMMENT 'keys/KEY for an Idempotency-Key, or drafts/ID',
  `fingerprint` char(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'SHA-256 of the request, in hex',
  `post_id` bigint NOT NULL COMMENT 'The post that it made',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (`member_id`,`source_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='What has been published, so that it is only once';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_source` WRITE;
/*!40000 ALTER TABLE `posts_source` DISABLE KEYS */;
INSERT INTO `posts_source` VALUES (1,0x6B6579732F37663361,'fb30284ea062381456dba3b073c3c839abfa98abf0bab49e93fdb3166accfda2',131357302937616384,'2026-12-29 11:27:01.521');
/*!40000 ALTER TABLE `posts_source` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_tally`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_tally` (
  `post_id` bigint NOT NULL COMMENT 'The post',
  `option_index` bigint NOT NULL COMMENT 'From 0',
  `vote_count` bigint NOT NULL COMMENT 'Its rows in posts_vote',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`post_id`,`option_index`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The votes for each option of a poll';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_tally` WRITE;
/*!40000 ALTER TABLE `posts_tally` DISABLE KEYS */;
INSERT INTO `posts_tally` VALUES (131357302937616384,0,0,'2026-12-29 11:27:01.521','2026-12-29 11:27:01.521');
INSERT INTO `posts_tally` VALUES (131357302937616384,1,1,'2026-12-29 11:27:01.521','2026-12-29 11:27:01.608');
/*!40000 ALTER TABLE `posts_tally` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_term`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_term` (
  `term` varchar(32) COLLATE utf8mb4_bin NOT NULL COMMENT 'A folded word, character or pair of characters',
  `post_id` bigint NOT NULL COMMENT 'A post that has it in its title or text, and is not deleted',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (`term`,`post_id`),
  KEY `idx_post` (`post_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The search index';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_term` WRITE;
/*!40000 ALTER TABLE `posts_term` DISABLE KEYS */;
INSERT INTO `posts_term` VALUES ('一',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('一口',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('久',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('久以',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('京',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('京',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('京烤',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('京烤',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('以',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('以前',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('前',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('北',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('北',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('北京',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('北京',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('口',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('口难',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('告',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('国',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('国寺',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('寺',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('寺的',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('广',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('广告',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('很',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('很久',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('忘',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('护',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('护国',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('汁',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('烤',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('烤',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('烤鸭',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('烤鸭',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('的',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('的豆',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('豆',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('豆汁',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('难',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('难忘',131357302937616384,'2026-12-29 11:27:01.521');
INSERT INTO `posts_term` VALUES ('鸭',131357303105388544,'2026-12-29 11:27:01.561');
INSERT INTO `posts_term` VALUES ('鸭',131357303151525888,'2026-12-29 11:27:01.572');
INSERT INTO `posts_term` VALUES ('😋',131357302937616384,'2026-12-29 11:27:01.521');
/*!40000 ALTER TABLE `posts_term` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `posts_vote`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts_vote` (
  `member_id` bigint NOT NULL COMMENT 'The voter',
  `post_id` bigint NOT NULL COMMENT 'The post',
  `option_index` bigint NOT NULL COMMENT 'From 0',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (`member_id`,`post_id`),
  KEY `idx_post` (`post_id`,`option_index`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='One vote for each member and poll';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `posts_vote` WRITE;
/*!40000 ALTER TABLE `posts_vote` DISABLE KEYS */;
INSERT INTO `posts_vote` VALUES (2,131357302937616384,1,'2026-12-29 11:27:01.608');
/*!40000 ALTER TABLE `posts_vote` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `profiles_bulk_edit`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `profiles_bulk_edit` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `actor` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'Who ordered it, as in the audit record',
  `source_address` varchar(45) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Their IP address',
  `reason` varchar(255) COLLATE utf8mb4_bin NOT NULL COMMENT 'Why, in their words',
  `changes_json` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'The patch for each member',
  `filter_json` text COLLATE utf8mb4_bin NOT NULL COMMENT 'The filter that selects the members; JSON null for a list',
  `cursor_json` text COLLATE utf8mb4_bin NOT NULL COMMENT 'How far the present stage has come',
  `status` tinyint NOT NULL COMMENT '1 selecting, 2 running, 3 finished, 4 cancelled',
  `detail` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Why it was cancelled',
  `total` bigint NOT NULL COMMENT 'The members selected so far',
  `changed` bigint NOT NULL COMMENT 'Of those, how many were changed',
  `unchanged` bigint NOT NULL COMMENT 'How many were already as asked',
  `failed` bigint NOT NULL COMMENT 'How many were refused',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was ordered, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last advanced, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_status` (`status`,`updated_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='One patch for many members';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `profiles_bulk_edit` WRITE;
/*!40000 ALTER TABLE `profiles_bulk_edit` DISABLE KEYS */;
INSERT INTO `profiles_bulk_edit` VALUES (131357302111338496,'admin_token','127.0.0.1','工单 42','{\"add_operator_tags\":[\"spring\"]}','null','null',3,NULL,2,1,0,1,'2026-12-29 11:27:01.324','2026-12-29 11:27:01.882');
/*!40000 ALTER TABLE `profiles_bulk_edit` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `profiles_bulk_result`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `profiles_bulk_result` (
  `bulk_edit_id` bigint NOT NULL COMMENT 'The bulk edit',
  `member_id` bigint NOT NULL COMMENT 'One of its members',
  `outcome` tinyint NOT NULL COMMENT '0 pending, 1 changed, 2 unchanged, 3 failed',
  `detail` varchar(500) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Why it failed',
  `created_at` datetime(3) NOT NULL COMMENT 'When the member was selected, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When the outcome was set, UTC',
  PRIMARY KEY (`bulk_edit_id`,`member_id`),
  KEY `idx_outcome` (`bulk_edit_id`,`outcome`,`member_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='What a bulk edit did to each member';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `profiles_bulk_result` WRITE;
/*!40000 ALTER TABLE `profiles_bulk_result` DISABLE KEYS */;
INSERT INTO `profiles_bulk_result` VALUES (131357302111338496,2,1,NULL,'2026-12-29 11:27:01.324','2026-12-29 11:27:01.882');
INSERT INTO `profiles_bulk_result` VALUES (131357302111338496,404,3,'no such member','2026-12-29 11:27:01.324','2026-12-29 11:27:01.882');
/*!40000 ALTER TABLE `profiles_bulk_result` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `profiles_extension`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `profiles_extension` (
  `member_id` bigint NOT NULL COMMENT 'The member',
  `extra_json` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'The extension fields as they were written: a flat JSON object',
  `schema_version` bigint NOT NULL COMMENT 'The version of the field definitions at the last write',
  `tags_json` text COLLATE utf8mb4_bin NOT NULL COMMENT 'The operator tags: a JSON list of names, or of name and expires_at',
  `tag_expires_at` datetime(3) DEFAULT NULL COMMENT 'When the first of those tags expires, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the member last changed a field or tag here, which replaces the row, UTC',
  PRIMARY KEY (`member_id`),
  KEY `idx_tag_expiry` (`tag_expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Extension fields and operator tags, for members who have any'
/*!50100 PARTITION BY HASH ((`member_id` % 4093))
PARTITIONS 16 */;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `profiles_extension` WRITE;
/*!40000 ALTER TABLE `profiles_extension` DISABLE KEYS */;
INSERT INTO `profiles_extension` VALUES (1,'{}',2,'[\"老客户\",{\"expires_at\":\"2090-01-01T00:00:00.000Z\",\"name\":\"vip\"}]','2090-01-01 00:00:00.000','2026-12-29 11:27:01.316');
INSERT INTO `profiles_extension` VALUES (9007199254740993,'{\"height_cm\":170}',2,'[]',NULL,'2026-12-29 11:27:01.275');
INSERT INTO `profiles_extension` VALUES (2,'{}',2,'[\"spring\"]',NULL,'2026-12-29 11:27:01.884');
/*!40000 ALTER TABLE `profiles_extension` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `profiles_profile`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `profiles_profile` (
  `id` bigint NOT NULL COMMENT 'The member id: given by the team, or a Snowflake id',
  `nickname` varchar(64) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'The name shown to others',
  `nickname_key` varbinary(512) DEFAULT NULL COMMENT 'The nickname in lower case and half width, for prefix search',
  `avatar_url` varchar(1024) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'The picture shown to others',
  `gender` tinyint NOT NULL COMMENT '0 unknown, 1 male, 2 female, 3 undisclosed',
  `birthday` date DEFAULT NULL COMMENT 'The date of birth',
  `country` char(2) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'ISO 3166-1 alpha-2 code',
  `province` char(6) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'GB/T 2260 code',
  `city` char(6) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'GB/T 2260 code',
  `signature` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'A few words shown to others',
  `has_phone` tinyint NOT NULL COMMENT '1 if the account has a phone, else 0',
  `completeness` smallint NOT NULL COMMENT 'The weights of the filled fields, 0 to 100',
  `status` tinyint NOT NULL COMMENT '1 active, 2 deactivated, 3 disabled, 4 erased',
  `has_left` tinyint NOT NULL COMMENT '1 while the member wants to be deactivated, also under a ban, else 0',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each change',
  `created_at` datetime(3) NOT NULL COMMENT 'When the member was created, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When the profile last changed, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_nickname` (`nickname_key`,`id`),
  KEY `idx_city` (`city`,`id`),
  KEY `idx_completeness` (`completeness`,`id`),
  KEY `idx_creation` (`created_at`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='What is shown of a member'
/*!50100 PARTITION BY HASH ((`id` % 4093))
PARTITIONS 16 */;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `profiles_profile` WRITE;
/*!40000 ALTER TABLE `profiles_profile` DISABLE KEYS */;
INSERT INTO `profiles_profile` VALUES (1,'阿木',0xE998BFE69CA8,'/v1/media/131357301998092288',1,NULL,NULL,NULL,NULL,'爱吃\\\'\"',1,40,1,0,3,'2026-12-29 11:27:01.234','2026-12-29 11:27:01.316');
INSERT INTO `profiles_profile` VALUES (9007199254740993,'Zoë',0x7A6FC3AB,NULL,0,NULL,NULL,NULL,NULL,NULL,0,10,1,0,1,'2026-12-29 11:27:01.275','2026-12-29 11:27:01.275');
INSERT INTO `profiles_profile` VALUES (2,'𠮷田',0xF0A0AEB7E794B0,NULL,0,'1990-01-31',NULL,'440000','440300',NULL,0,30,1,0,2,'2026-12-29 11:27:01.252','2026-12-29 11:27:01.884');
INSERT INTO `profiles_profile` VALUES (3,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,NULL,0,0,4,0,2,'2026-12-29 11:27:01.262','2026-12-29 11:27:01.744');
INSERT INTO `profiles_profile` VALUES (10,'导入的人',0xE5AFBCE585A5E79A84E4BABA,NULL,0,NULL,NULL,NULL,NULL,NULL,0,10,1,0,1,'2026-12-29 11:27:01.488','2026-12-29 11:27:01.488');
/*!40000 ALTER TABLE `profiles_profile` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `profiles_reindex`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `profiles_reindex` (
  `id` bigint NOT NULL COMMENT 'The version of the field definitions that called for it',
  `last_member_id` bigint NOT NULL COMMENT 'Members up to this id are done',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was ordered, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last advanced, UTC',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The recomputation of scores and terms that is under way, if any';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `profiles_reindex` WRITE;
/*!40000 ALTER TABLE `profiles_reindex` DISABLE KEYS */;
INSERT INTO `profiles_reindex` VALUES (2,1,'2020-01-01 00:00:00.000','2020-01-01 00:00:00.000');
/*!40000 ALTER TABLE `profiles_reindex` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `profiles_score_count`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `profiles_score_count` (
  `lane` smallint NOT NULL COMMENT 'A writer picks 0 to 15 at random, so that writers seldom wait; 16 holds repairs',
  `completeness` smallint NOT NULL COMMENT 'The score, 0 to 100',
  `members` bigint NOT NULL COMMENT 'Summed over the lanes: the members with this score, but for the erased',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it was last added to, UTC',
  PRIMARY KEY (`lane`,`completeness`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The distribution of completeness';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `profiles_score_count` WRITE;
/*!40000 ALTER TABLE `profiles_score_count` DISABLE KEYS */;
INSERT INTO `profiles_score_count` VALUES (4,10,0,'2026-12-29 11:27:01.234','2026-12-29 11:27:01.744');
INSERT INTO `profiles_score_count` VALUES (7,30,1,'2026-12-29 11:27:01.252','2026-12-29 11:27:01.252');
INSERT INTO `profiles_score_count` VALUES (9,10,0,'2026-12-29 11:27:01.262','2026-12-29 11:27:01.303');
INSERT INTO `profiles_score_count` VALUES (9,40,1,'2026-12-29 11:27:01.303','2026-12-29 11:27:01.303');
INSERT INTO `profiles_score_count` VALUES (11,10,1,'2026-12-29 11:27:01.488','2026-12-29 11:27:01.488');
INSERT INTO `profiles_score_count` VALUES (15,10,1,'2026-12-29 11:27:01.275','2026-12-29 11:27:01.275');
/*!40000 ALTER TABLE `profiles_score_count` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `profiles_term`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `profiles_term` (
  `member_id` bigint NOT NULL COMMENT 'The member',
  `term` varchar(22) COLLATE utf8mb4_bin NOT NULL COMMENT 'A hash of a filter and its value: a tag, a searchable field, or a status but active',
  `expires_at` datetime(3) DEFAULT NULL COMMENT 'When it stops being true, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (`member_id`,`term`),
  KEY `idx_term` (`term`,`member_id`,`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The index by which operators filter members'
/*!50100 PARTITION BY HASH ((`member_id` % 4093))
PARTITIONS 16 */;
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `profiles_term` WRITE;
/*!40000 ALTER TABLE `profiles_term` DISABLE KEYS */;
INSERT INTO `profiles_term` VALUES (1,'CC4mvD1EcB3JxEo7Icpdhw',NULL,'2026-12-29 11:27:01.316');
INSERT INTO `profiles_term` VALUES (1,'zPeCGompCfnS_XccD5QLpw','2090-01-01 00:00:00.000','2026-12-29 11:27:01.316');
INSERT INTO `profiles_term` VALUES (9007199254740993,'nPapBnHFd3OXpFjKuj0GwA',NULL,'2026-12-29 11:27:01.881');
INSERT INTO `profiles_term` VALUES (2,'DkcDNzIwaq4B5uUtxfGvPg',NULL,'2026-12-29 11:27:01.884');
INSERT INTO `profiles_term` VALUES (3,'mG2t10ibRXTGOCIJp9lCZg',NULL,'2026-12-29 11:27:01.744');
/*!40000 ALTER TABLE `profiles_term` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_edition`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_edition` (
  `sale_id` bigint NOT NULL COMMENT 'The sale',
  `version` bigint NOT NULL COMMENT 'Its version',
  `shop_id` bigint NOT NULL COMMENT 'The shop that honours the vouchers',
  `title` varchar(128) COLLATE utf8mb4_bin NOT NULL COMMENT 'The title then',
  `voucher_valid_from` datetime(3) DEFAULT NULL COMMENT 'No voucher is valid before this, UTC',
  `voucher_valid_seconds` bigint NOT NULL COMMENT 'How long a voucher is valid',
  `created_at` datetime(3) NOT NULL COMMENT 'When the sale got this version, UTC',
  PRIMARY KEY (`sale_id`,`version`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='What each version of a sale offered, which its orders keep';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sales_edition` WRITE;
/*!40000 ALTER TABLE `sales_edition` DISABLE KEYS */;
INSERT INTO `sales_edition` VALUES (131357304044912640,1,131357303994580992,'100 元代金券',NULL,2592000,'2026-12-29 11:27:01.785');
INSERT INTO `sales_edition` VALUES (131357304044912640,2,131357303994580992,'改名的代金券',NULL,2592000,'2026-12-29 11:27:09.434');
INSERT INTO `sales_edition` VALUES (131357336173281280,1,131357303994580992,'100 元代金券',NULL,2592000,'2026-12-29 11:27:09.445');
INSERT INTO `sales_edition` VALUES (131357336173281280,2,131357303994580992,'改名的代金券',NULL,2592000,'2026-12-29 11:27:17.074');
/*!40000 ALTER TABLE `sales_edition` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_gate_return`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_gate_return` (
  `order_id` bigint NOT NULL COMMENT 'An order of a queued sale that was cancelled, expired or refunded',
  `sale_id` bigint NOT NULL COMMENT 'Its sale',
  `member_id` bigint NOT NULL COMMENT 'Its buyer',
  `created_at` datetime(3) NOT NULL COMMENT 'When the unit went back to the stock, UTC',
  PRIMARY KEY (`order_id`),
  KEY `idx_sale` (`sale_id`,`order_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Units that a gate in Redis may not have got back yet';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sales_gate_return` WRITE;
/*!40000 ALTER TABLE `sales_gate_return` DISABLE KEYS */;
INSERT INTO `sales_gate_return` VALUES (131357340422111232,131357336173281280,1,'2026-12-29 11:27:10.970');
/*!40000 ALTER TABLE `sales_gate_return` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_order`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_order` (
  `id` bigint NOT NULL COMMENT 'Snowflake id, made before the order is decided',
  `sale_id` bigint NOT NULL COMMENT 'The sale',
  `sale_version` bigint NOT NULL COMMENT 'The edition of the sale that was ordered',
  `member_id` bigint NOT NULL COMMENT 'The buyer',
  `live_member_id` bigint DEFAULT NULL COMMENT 'The buyer while the order holds a unit of stock, else null',
  `status` tinyint NOT NULL COMMENT '1 pending_payment, 2 paid, 3 redeemed, 4 cancelled, 5 expired, 6 refunded, 7 rejected',
  `rejection` tinyint DEFAULT NULL COMMENT 'Why rejected: 1 sold_out, 2 already_ordered, 3 sale_not_started, 4 sale_ended',
  `price_cents` bigint NOT NULL COMMENT 'The price when it was ordered',
  `pay_by` datetime(3) DEFAULT NULL COMMENT 'The deadline while payment is pending, UTC, else null',
  `created_at` datetime(3) NOT NULL COMMENT 'When the buyer asked, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When its status last changed, UTC',
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_live_member` (`sale_id`,`live_member_id`),
  KEY `idx_sale` (`sale_id`,`id`),
  KEY `idx_member` (`member_id`,`id`),
  KEY `idx_deadline` (`pay_by`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Orders, and queued orders that were rejected';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sales_order` WRITE;
/*!40000 ALTER TABLE `sales_order` DISABLE KEYS */;
INSERT INTO `sales_order` VALUES (131357308272771072,131357304044912640,1,1,NULL,4,NULL,990,NULL,'2026-12-29 11:27:02.793','2026-12-29 11:27:03.304');
INSERT INTO `sales_order` VALUES (131357314669084672,131357304044912640,1,1,NULL,6,NULL,990,NULL,'2026-12-29 11:27:04.318','2026-12-29 11:27:04.844');
INSERT INTO `sales_order` VALUES (131357321136701440,131357304044912640,1,1,1,3,NULL,990,NULL,'2026-12-29 11:27:05.860','2026-12-29 11:27:06.388');
INSERT INTO `sales_order` VALUES (131357327591735296,131357304044912640,1,2,2,2,NULL,990,NULL,'2026-12-29 11:27:07.399','2026-12-29 11:27:07.912');
INSERT INTO `sales_order` VALUES (131357333996437504,131357304044912640,1,9007199254740993,9007199254740993,1,NULL,990,'2026-12-29 11:42:08.927','2026-12-29 11:27:08.926','2026-12-29 11:27:08.927');
INSERT INTO `sales_order` VALUES (131357340422111232,131357336173281280,1,1,NULL,4,NULL,990,NULL,'2026-12-29 11:27:10.458','2026-12-29 11:27:10.970');
INSERT INTO `sales_order` VALUES (131357346847784960,131357336173281280,1,1,NULL,6,NULL,990,NULL,'2026-12-29 11:27:11.990','2026-12-29 11:27:12.515');
INSERT INTO `sales_order` VALUES (131357353307013120,131357336173281280,1,1,1,3,NULL,990,NULL,'2026-12-29 11:27:13.530','2026-12-29 11:27:14.048');
INSERT INTO `sales_order` VALUES (131357359703326720,131357336173281280,1,2,2,2,NULL,990,NULL,'2026-12-29 11:27:15.055','2026-12-29 11:27:15.562');
INSERT INTO `sales_order` VALUES (131357366045114368,131357336173281280,1,9007199254740993,9007199254740993,1,NULL,990,'2026-12-29 11:42:16.569','2026-12-29 11:27:16.567','2026-12-29 11:27:16.569');
/*!40000 ALTER TABLE `sales_order` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_payment`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_payment` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `order_id` bigint NOT NULL COMMENT 'The order that it was meant for',
  `reference` varbinary(512) NOT NULL COMMENT 'What the payment service calls it',
  `amount_cents` bigint NOT NULL COMMENT 'What was paid',
  `status` tinyint NOT NULL COMMENT '1 applied, 2 owed_back, 3 returned',
  `owed_because` tinyint DEFAULT NULL COMMENT 'Unless applied: 1 too_late, 2 already_paid, 3 wrong_amount, 4 refunded',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was first reported, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When its status last changed, UTC',
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_reference` (`reference`),
  KEY `idx_order` (`order_id`,`id`),
  KEY `idx_status` (`status`,`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Every payment that was reported';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sales_payment` WRITE;
/*!40000 ALTER TABLE `sales_payment` DISABLE KEYS */;
INSERT INTO `sales_payment` VALUES (131357310445420544,131357308272771072,0x2F6F72646572732F313331333537333038323732373731303732,990,2,1,'2026-12-29 11:27:03.315','2026-12-29 11:27:03.315');
INSERT INTO `sales_payment` VALUES (131357316799791104,131357314669084672,0x2F6F72646572732F313331333537333134363639303834363732,990,2,4,'2026-12-29 11:27:04.832','2026-12-29 11:27:04.844');
INSERT INTO `sales_payment` VALUES (131357323263213568,131357321136701440,0x2F6F72646572732F313331333537333231313336373031343430,990,1,NULL,'2026-12-29 11:27:06.374','2026-12-29 11:27:06.374');
INSERT INTO `sales_payment` VALUES (131357329718247424,131357327591735296,0x2F6F72646572732F313331333537333237353931373335323936,990,1,NULL,'2026-12-29 11:27:07.912','2026-12-29 11:27:07.912');
INSERT INTO `sales_payment` VALUES (131357342607343616,131357340422111232,0x2F6F72646572732F313331333537333430343232313131323332,990,2,1,'2026-12-29 11:27:10.982','2026-12-29 11:27:10.982');
INSERT INTO `sales_payment` VALUES (131357348953325568,131357346847784960,0x2F6F72646572732F313331333537333436383437373834393630,990,2,4,'2026-12-29 11:27:12.496','2026-12-29 11:27:12.515');
INSERT INTO `sales_payment` VALUES (131357355420942336,131357353307013120,0x2F6F72646572732F313331333537333533333037303133313230,990,1,NULL,'2026-12-29 11:27:14.039','2026-12-29 11:27:14.039');
INSERT INTO `sales_payment` VALUES (131357361808867328,131357359703326720,0x2F6F72646572732F313331333537333539373033333236373230,990,1,NULL,'2026-12-29 11:27:15.562','2026-12-29 11:27:15.562');
/*!40000 ALTER TABLE `sales_payment` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_sale`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_sale` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `shop_id` bigint NOT NULL COMMENT 'The shop that honours the vouchers',
  `title` varchar(128) COLLATE utf8mb4_bin NOT NULL COMMENT 'The title shown',
  `price_cents` bigint NOT NULL COMMENT 'The price of one voucher',
  `stock` bigint NOT NULL COMMENT 'How many vouchers there are in all',
  `remaining` bigint NOT NULL COMMENT 'The stock less the live orders',
  `stock_version` bigint NOT NULL COMMENT 'Rises whenever the stock or the set of live orders changes',
  `starts_at` datetime(3) NOT NULL COMMENT 'The first moment to order, UTC',
  `ends_at` datetime(3) NOT NULL COMMENT 'The first moment too late to order, UTC',
  `pay_within_seconds` bigint NOT NULL COMMENT 'How long a buyer has to pay',
  `voucher_valid_from` datetime(3) DEFAULT NULL COMMENT 'No voucher is valid before this, UTC',
  `voucher_valid_seconds` bigint NOT NULL COMMENT 'How long a voucher is valid',
  `is_paused` tinyint NOT NULL COMMENT '1 while it takes no orders, else 0',
  `is_queued` tinyint NOT NULL COMMENT '1 if orders pass the Redis gate and are answered 202, else 0',
  `has_stream` tinyint NOT NULL COMMENT '1 while its Redis Stream may hold orders, else 0',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each edit; orders leave it alone',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was created, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it was last edited, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_stream` (`has_stream`,`starts_at`),
  KEY `idx_shop` (`shop_id`,`id`),
  KEY `idx_start` (`starts_at`,`id`),
  KEY `idx_end` (`ends_at`,`id`),
  CONSTRAINT `ck_sales_sale_remaining` CHECK ((`remaining` between 0 and `stock`))
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Flash sales of vouchers';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sales_sale` WRITE;
/*!40000 ALTER TABLE `sales_sale` DISABLE KEYS */;
INSERT INTO `sales_sale` VALUES (131357304044912640,131357303994580992,'改名的代金券',990,10,7,9,'2020-01-01 00:00:00.000','2090-01-01 00:00:00.000',900,NULL,2592000,0,0,0,2,'2026-12-29 11:27:01.785','2026-12-29 11:27:09.434');
INSERT INTO `sales_sale` VALUES (131357336173281280,131357303994580992,'改名的代金券',990,10,7,9,'2020-01-01 00:00:00.000','2090-01-01 00:00:00.000',900,NULL,2592000,0,1,1,2,'2026-12-29 11:27:09.445','2026-12-29 11:27:17.074');
/*!40000 ALTER TABLE `sales_sale` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_shop`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_shop` (
  `id` bigint NOT NULL COMMENT 'Snowflake id, or one that an import gave',
  `name` varchar(128) COLLATE utf8mb4_bin NOT NULL COMMENT 'The name shown',
  `name_key` varchar(255) COLLATE utf8mb4_bin NOT NULL COMMENT 'The name without case, width, traditional forms, accents, punctuation or spaces, for search',
  `category` varchar(32) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Such as 火锅',
  `address` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'The street address',
  `latitude` bigint DEFAULT NULL COMMENT 'Millionths of a degree north',
  `longitude` bigint DEFAULT NULL COMMENT 'Millionths of a degree east',
  `opening_hours` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Free text',
  `average_price_cents` bigint DEFAULT NULL COMMENT 'What one guest usually spends',
  `images_json` text COLLATE utf8mb4_bin NOT NULL COMMENT 'A JSON list of up to nine URLs',
  `status` tinyint NOT NULL COMMENT '1 visible, 2 hidden',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each change',
  `created_at` datetime(3) NOT NULL COMMENT 'When it was created, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_name` (`name_key`),
  KEY `idx_category` (`category`,`status`,`id`),
  KEY `idx_place` (`latitude`,`longitude`,`status`,`category`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Shops';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sales_shop` WRITE;
/*!40000 ALTER TABLE `sales_shop` DISABLE KEYS */;
INSERT INTO `sales_shop` VALUES (131357303994580992,'护国寺小吃','护国寺小吃','小吃','西城区护国寺街 93 号',39900000,116400000,NULL,NULL,'[]',1,2,'2026-12-29 11:27:01.773','2026-12-29 11:27:01.780');
/*!40000 ALTER TABLE `sales_shop` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_shop_term`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_shop_term` (
  `term` varchar(2) COLLATE utf8mb4_bin NOT NULL COMMENT 'One character of name_key, or two in a row',
  `shop_id` bigint NOT NULL COMMENT 'The shop',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  PRIMARY KEY (`term`,`shop_id`),
  KEY `idx_shop` (`shop_id`,`term`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='The index by which shops are searched';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sales_shop_term` WRITE;
/*!40000 ALTER TABLE `sales_shop_term` DISABLE KEYS */;
INSERT INTO `sales_shop_term` VALUES ('吃',131357303994580992,'2026-12-29 11:27:01.773');
INSERT INTO `sales_shop_term` VALUES ('国',131357303994580992,'2026-12-29 11:27:01.773');
INSERT INTO `sales_shop_term` VALUES ('国寺',131357303994580992,'2026-12-29 11:27:01.773');
INSERT INTO `sales_shop_term` VALUES ('寺',131357303994580992,'2026-12-29 11:27:01.773');
INSERT INTO `sales_shop_term` VALUES ('寺小',131357303994580992,'2026-12-29 11:27:01.773');
INSERT INTO `sales_shop_term` VALUES ('小',131357303994580992,'2026-12-29 11:27:01.773');
INSERT INTO `sales_shop_term` VALUES ('小吃',131357303994580992,'2026-12-29 11:27:01.773');
INSERT INTO `sales_shop_term` VALUES ('护',131357303994580992,'2026-12-29 11:27:01.773');
INSERT INTO `sales_shop_term` VALUES ('护国',131357303994580992,'2026-12-29 11:27:01.773');
/*!40000 ALTER TABLE `sales_shop_term` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sales_voucher`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales_voucher` (
  `order_id` bigint NOT NULL COMMENT 'The order, whose status tells whether it can still be redeemed',
  `code` char(16) COLLATE utf8mb4_bin NOT NULL COMMENT '80 random bits, in Crockford base 32',
  `valid_from` datetime(3) NOT NULL COMMENT 'The first moment to redeem it, UTC',
  `valid_until` datetime(3) NOT NULL COMMENT 'The first moment too late to redeem it, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the order was paid, UTC',
  PRIMARY KEY (`order_id`),
  UNIQUE KEY `uk_code` (`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='One for each order that was paid';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sales_voucher` WRITE;
/*!40000 ALTER TABLE `sales_voucher` DISABLE KEYS */;
INSERT INTO `sales_voucher` VALUES (131357314669084672,'G7C6AP6BCEGFFAY2','2026-12-29 11:27:04.832','2027-01-28 11:27:04.832','2026-12-29 11:27:04.832');
INSERT INTO `sales_voucher` VALUES (131357321136701440,'PQ0CXQV8G6PCFHJS','2026-12-29 11:27:06.374','2027-01-28 11:27:06.374','2026-12-29 11:27:06.374');
INSERT INTO `sales_voucher` VALUES (131357327591735296,'ZVNTSX5NAWACG95J','2026-12-29 11:27:07.912','2027-01-28 11:27:07.912','2026-12-29 11:27:07.912');
INSERT INTO `sales_voucher` VALUES (131357346847784960,'864DGWH8M4BMR4PC','2026-12-29 11:27:12.496','2027-01-28 11:27:12.496','2026-12-29 11:27:12.496');
INSERT INTO `sales_voucher` VALUES (131357353307013120,'R8M88HGCBRJ6756X','2026-12-29 11:27:14.039','2027-01-28 11:27:14.039','2026-12-29 11:27:14.039');
INSERT INTO `sales_voucher` VALUES (131357359703326720,'1STCV701DBTJ3T2D','2026-12-29 11:27:15.562','2027-01-28 11:27:15.562','2026-12-29 11:27:15.562');
/*!40000 ALTER TABLE `sales_voucher` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sinks_failure`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sinks_failure` (
  `id` bigint NOT NULL COMMENT 'Snowflake id',
  `sink_id` bigint NOT NULL COMMENT 'The webhook',
  `event_id` bigint NOT NULL COMMENT 'The event',
  `event_json` varchar(4096) COLLATE utf8mb4_bin NOT NULL COMMENT 'As it was sent',
  `attempts` bigint NOT NULL COMMENT 'How often it was sent',
  `last_error` varchar(500) COLLATE utf8mb4_bin NOT NULL COMMENT 'Why the last attempt failed',
  `expires_at` datetime(3) NOT NULL COMMENT 'When it is dropped, UTC',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`id`),
  KEY `idx_sink` (`sink_id`,`id`),
  KEY `idx_expiry` (`expires_at`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Events that a webhook kept refusing';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sinks_failure` WRITE;
/*!40000 ALTER TABLE `sinks_failure` DISABLE KEYS */;
INSERT INTO `sinks_failure` VALUES (131357318058082304,131357301540913152,131357304032329729,'{\"data\":{\"fields\":[\"address\"],\"shop_id\":\"131357303994580992\",\"version\":2},\"datacontenttype\":\"application/json\",\"id\":\"131357304032329729\",\"source\":\"/jishi\",\"specversion\":\"1.0\",\"subject\":\"shops/131357303994580992\",\"time\":\"2026-12-29T11:27:01.780Z\",\"type\":\"jishi.shop.changed\"}',3,'it answered 422','2027-01-28 11:27:05.126','2026-12-29 11:27:05.126','2026-12-29 11:27:05.126');
/*!40000 ALTER TABLE `sinks_failure` ENABLE KEYS */;
UNLOCK TABLES;
DROP TABLE IF EXISTS `sinks_sink`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `sinks_sink` (
  `id` bigint NOT NULL COMMENT 'Snowflake id; for a broker, its kind',
  `name` varchar(64) COLLATE utf8mb4_bin NOT NULL COMMENT 'For people',
  `kind` tinyint NOT NULL COMMENT '1 Redis Stream, 2 Kafka, 3 RocketMQ, 4 webhook',
  `url` varchar(1024) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Of a webhook',
  `signing_secret` varchar(128) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'Of a webhook',
  `event_types_json` text COLLATE utf8mb4_bin NOT NULL COMMENT 'The types that it takes, as a JSON list; empty for all',
  `status` tinyint NOT NULL COMMENT '1 active, 2 paused',
  `attempts` bigint NOT NULL COMMENT 'The failures in a row',
  `last_error` varchar(500) COLLATE utf8mb4_bin DEFAULT NULL COMMENT 'The cause of the last of them',
  `due_at` datetime(3) NOT NULL COMMENT 'The end of the backoff, or of the lease, UTC',
  `lease_owner` bigint DEFAULT NULL COMMENT 'The run that is delivering to it',
  `version` bigint NOT NULL COMMENT 'Starts at 1 and rises with each edit',
  `created_at` datetime(3) NOT NULL COMMENT 'When the row was made, UTC',
  `updated_at` datetime(3) NOT NULL COMMENT 'When it last changed, UTC',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin COMMENT='Where events are delivered. Its position is a row of platform_counter';
/*!40101 SET character_set_client = @saved_cs_client */;

LOCK TABLES `sinks_sink` WRITE;
/*!40000 ALTER TABLE `sinks_sink` DISABLE KEYS */;
INSERT INTO `sinks_sink` VALUES (131357301540913152,'refusing',4,'http://127.0.0.1:46345/refuse','whsec_AX7Th4CCd2fc2pUcnJJmPq1YW3xJWqkheAbjXVCbbkA=','[\"jishi.shop.changed\"]',1,0,'it answered 422','2026-12-29 11:27:17.326',NULL,1,'2026-12-29 11:27:01.188','2026-12-29 11:27:01.188');
/*!40000 ALTER TABLE `sinks_sink` ENABLE KEYS */;
UNLOCK TABLES;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

