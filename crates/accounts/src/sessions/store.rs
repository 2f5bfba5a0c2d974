//! The table of members' sessions.

use jishi_kernel::{MemberId, SessionId, Timestamp};
use jishi_platform::db::{Sql, Table};

#[derive(Table)]
#[table("accounts_session")]
pub struct SessionRow {
    pub id: SessionId,
    pub member_id: MemberId,
    pub secret_hash: String,
    #[column(name = "current_turn")]
    pub current_nonce: String,
    #[column(name = "previous_turn")]
    pub previous_nonce: Option<String>,
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
    /// The time of the last refresh.
    pub updated_at: Timestamp,
}

pub fn select(id: SessionId) -> Sql {
    SessionRow::select().and_eq(SessionRow::ID, id)
}

/// The member of a session that has this secret and has not expired.
pub fn select_member(id: SessionId, secret_hash: String, now: Timestamp) -> Sql {
    Sql::new("SELECT member_id FROM accounts_session")
        .and_eq(SessionRow::ID, id)
        .and_eq(SessionRow::SECRET_HASH, secret_hash)
        .and_compare(SessionRow::EXPIRES_AT, ">", now)
}

pub fn select_ids_of_member(member_id: MemberId, except: Option<SessionId>) -> Sql {
    Sql::new("SELECT id FROM accounts_session").and_eq(SessionRow::MEMBER_ID, member_id).and_compare_if_some(
        SessionRow::ID,
        "<>",
        except,
    )
}

pub fn delete(ids: &[SessionId]) -> Sql {
    SessionRow::delete().and_in(SessionRow::ID, ids)
}

pub fn delete_of_member(member_id: MemberId) -> Sql {
    SessionRow::delete().and_eq(SessionRow::MEMBER_ID, member_id)
}
