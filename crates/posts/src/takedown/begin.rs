//! The first transaction of a takedown, and of its undo. A ban is part of the profile, so `app` makes these writes.
//! It locks the member's profile first, which keeps the takedowns of one member in turn.

use std::time::Duration;

use jishi_events::{TakedownStarted, TakedownUndone};
use jishi_kernel::{Actor, MemberId, Result, TakedownId, boxed};
use jishi_platform::Write;
use jishi_platform::audit::Audit;
use jishi_platform::db::{Sql, Table};
use serde_json::json;

use super::model::TakedownStatus;
use super::mute::WRITERS_LOCK;
use super::request::TakedownTerms;
use super::store::TakedownRow;
use crate::Posts;
use crate::comment::errors;

/// Longer than a request can take that was let in before its instance knew of the ban.
const MUTE_OF_A_BAN: Duration = Duration::from_secs(60);

/// Whether another takedown keeps the member disabled.
async fn has_ban_to_lift(write: &mut Write, member_id: MemberId) -> Result<bool> {
    let select = Sql::new("SELECT id FROM posts_takedown")
        .and_eq(TakedownRow::MEMBER_ID, member_id)
        .and_eq(TakedownRow::HAS_BAN_TO_LIFT, true);
    Ok(write.one::<TakedownId>(select.push(" LIMIT 1")).await?.is_some())
}

/// With a plain `MAX(id)`, SQLite could walk the whole table from its end.
async fn newest_id(write: &mut Write, table: &'static str, author_id: MemberId) -> Result<i64> {
    let select = Sql::new("SELECT COALESCE(MAX(id + 0), 0) FROM ").push(table).and("author_id = ?");
    Ok(write.one(select.bind(author_id)).await?.unwrap_or(0))
}

#[boxed]
impl Posts {
    /// `has_disabled` says that this write has changed the member's status to disabled.
    pub async fn begin_takedown(
        &self,
        write: &mut Write,
        actor: &Actor,
        member_id: MemberId,
        terms: &TakedownTerms,
        has_disabled: bool,
    ) -> Result<TakedownId> {
        let now = write.now();
        write.lock_exclusive(WRITERS_LOCK, now).await?;
        if has_disabled {
            // The member was not disabled, so an operator has lifted any earlier ban by hand.
            let lifted = TakedownRow::update()
                .set(TakedownRow::HAS_BAN_TO_LIFT, false)
                .and_eq(TakedownRow::MEMBER_ID, member_id);
            write.execute(lifted).await?;
        }
        let mute = if terms.is_ban { Some(MUTE_OF_A_BAN) } else { terms.mute };
        let mut row = TakedownRow {
            id: self.platform.ids.next()?,
            member_id,
            reason: terms.reason.clone(),
            status: TakedownStatus::Hiding,
            is_ban: terms.is_ban,
            has_ban_to_lift: has_disabled || (terms.is_ban && has_ban_to_lift(write, member_id).await?),
            is_hiding_all: terms.is_hiding_all,
            muted_until: mute.map(|length| now + length),
            next_post_id: 0,
            next_comment_id: 0,
            post_count: 0,
            comment_count: 0,
            restored_count: 0,
            created_at: now,
            updated_at: now,
        };
        if terms.is_hiding_all {
            row.next_post_id = newest_id(write, "posts_post", member_id).await?;
            row.next_comment_id = newest_id(write, "posts_comment", member_id).await?;
        }
        write.insert_row(&row).await?;
        let data = row.event_data();
        write.audit(Audit {
            member_id: Some(member_id),
            reason: Some(terms.reason.clone()),
            after: json!({"ban": row.is_ban, "muted_until": data.muted_until, "hide_content": row.is_hiding_all}),
            ..Audit::new(actor, "takedown.started", row.audit_target())
        });
        write.emit(TakedownStarted(data));
        Ok(row.id)
    }

    /// Ends the mute. Returns whether the member is to be enabled again. A repeat changes nothing.
    pub async fn begin_undo(
        &self,
        write: &mut Write,
        actor: &Actor,
        id: TakedownId,
        reason: &str,
    ) -> Result<bool> {
        let locked = write.one::<TakedownRow>(TakedownRow::select_by_id(id).for_update()).await?;
        let old = locked.ok_or_else(errors::no_takedown)?;
        if old.status.is_undone() {
            return Ok(false);
        }
        let now = write.now();
        let new = TakedownRow {
            status: TakedownStatus::Restoring,
            has_ban_to_lift: false,
            muted_until: old.muted_until.map(|until| until.min(now)),
            updated_at: now,
            ..old.clone()
        };
        write.update_row(&new).await?;
        write.audit(Audit {
            member_id: Some(new.member_id),
            reason: Some(reason.to_owned()),
            ..Audit::new(actor, "takedown.undone", new.audit_target())
        });
        write.emit(TakedownUndone(new.event_data()));
        Ok(old.has_ban_to_lift && !has_ban_to_lift(write, new.member_id).await?)
    }
}
