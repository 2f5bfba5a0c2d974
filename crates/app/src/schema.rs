//! `jishi schema`: the references between our tables, and the tables that are exempt from a rule.

use jishi_kernel::{Result, boxed};
use jishi_platform::db::{Database, Location};
use jishi_platform::schema::{Conventions, Exemption, Rule, Schema};

use crate::errors;
use crate::settings::Settings;

pub const CONVENTIONS: Conventions = Conventions {
    references: &[
        (
            &[
                "member_id",
                "successor_member_id",
                "other_member_id",
                "actor_id",
                "author_id",
                "reporter_id",
                "accounts_account.id",
            ],
            "profiles_profile",
        ),
        (&["media_id", "cover_id"], "media_upload"),
        (&["merged_into_id"], "posts_section"),
        (&["posts_comment.parent_id"], "posts_comment"),
        (&["reverses_id", "duplicate_of"], "points_entry"),
    ],
    exceptions: &[
        Exemption {
            rule: Rule::Keys,
            tables: &[
                "platform_checkpoint",
                "platform_counter",
                "platform_document",
                "platform_job",
                "platform_migration",
                "platform_secret",
            ],
            why: "Each has a few rows, which the code names",
        },
        Exemption {
            rule: Rule::Keys,
            tables: &["accounts_code", "platform_idempotency_key", "platform_limit", "posts_source"],
            why: "A row is found only by its phone, name or idempotency key",
        },
        Exemption { rule: Rule::Keys, tables: &["profiles_term"], why: "The table is an index of terms" },
        Exemption {
            rule: Rule::Keys,
            tables: &["sales_statement_line"],
            why: "A statement reads a range of times, and a second index would cost every payment",
        },
        Exemption {
            rule: Rule::Keys,
            tables: &["platform_outbox"],
            why: "Its key gives the order of transactions, which only the database knows",
        },
        Exemption {
            rule: Rule::UpdatedAt,
            tables: &[
                "accounts_banned_phone",
                "accounts_operator_session",
                "accounts_revocation",
                "app_import_refusal",
                "notifications_former_like",
                "notifications_receipt",
                "platform_dead_letter",
                "platform_idempotency_key",
                "platform_secret",
                "posts_archived_body",
                "posts_body",
                "posts_draft_body",
                "posts_erasure",
                "posts_comment_like",
                "posts_favorite",
                "posts_like",
                "posts_reported_body",
                "posts_takedown_item",
                "posts_ranking",
                "posts_shop_post",
                "posts_topic_post",
                "sales_review",
                "social_erasure",
                "social_relation",
                "posts_source",
                "posts_vote",
                "profiles_extension",
                "profiles_term",
                "sales_edition",
                "sales_edition_content",
                "sales_erasure",
                "sales_gate_return",
                "sales_statement_line",
                "sales_voucher",
                "statistics_wait",
            ],
            why: "Rows are only added or deleted",
        },
        Exemption {
            rule: Rule::UpdatedAt,
            tables: &["platform_outbox"],
            why: "A row changes once, when it is numbered",
        },
        Exemption {
            rule: Rule::UpdatedAt,
            tables: &["platform_audit", "points_entry"],
            why: "A row changes only when an erasure clears it of personal data",
        },
        Exemption {
            rule: Rule::Indexes,
            tables: &["platform_audit"],
            why: "Staff search it by member, target, caller, action and time, and no hot path writes to it",
        },
        Exemption {
            rule: Rule::LargeText,
            tables: &["platform_audit"],
            why: "Every read wants the snapshots, and a second table would cost every write a statement",
        },
        Exemption {
            rule: Rule::LargeText,
            tables: &[
                "accounts_service_key",
                "posts_draft",
                "profiles_bulk_edit",
                "sales_shop",
                "sinks_sink",
            ],
            why: "The text is a short list as JSON, which is always read and written with its row",
        },
    ],
};

#[boxed]
impl Settings {
    /// Any MySQL database will do, since it is only read.
    pub async fn read_schema(&self) -> Result<(Database, Schema)> {
        let db = match self.platform.database.location {
            Location::Embedded(_) => self.platform.require_any_release().await?,
            Location::MySql(_) => Database::open(&self.platform.database).await?,
        };
        let schema = Schema::read(&db).await?;
        if schema.tables.is_empty() {
            return Err(errors::no_visible_tables(db.description()));
        }
        Ok((db, schema))
    }
}
