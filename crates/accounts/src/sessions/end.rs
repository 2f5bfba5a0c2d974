//! Ending sessions inside another write.

use std::time::Duration;

use jishi_kernel::{Actor, MemberId, Result, SessionId, boxed};
use jishi_platform::Write;
use jishi_platform::audit::Audit;

use super::model::Lifetimes;
use super::revocations::{self, Revocation};
use super::store::{self, SessionRow};
use crate::errors;

const SESSIONS_PER_DELETE: usize = 1024;

/// Asks the database whether the session has ended, since this instance may not have heard of that yet.
#[boxed]
pub async fn require_live(write: &mut Write, session_id: SessionId) -> Result<()> {
    let session: Option<SessionRow> = write.one(store::select(session_id).for_update()).await?;
    session.map(drop).ok_or_else(errors::session_ended)
}

#[boxed]
pub async fn end_all(
    write: &mut Write,
    actor: &Actor,
    member_id: MemberId,
    except: Option<SessionId>,
) -> Result<()> {
    let ids: Vec<SessionId> = write.all(store::select_ids_of_member(member_id, except).for_update()).await?;
    if !ids.is_empty() {
        end(write, member_id, &ids).await?;
        write.audit(audit(actor, "sessions.ended", member_id));
    }
    Ok(())
}

/// Deletes the sessions, and revokes their access tokens.
pub(super) async fn end(write: &mut Write, member_id: MemberId, session_ids: &[SessionId]) -> Result<()> {
    for ids in session_ids.chunks(SESSIONS_PER_DELETE) {
        write.execute(store::delete(ids)).await?;
    }
    let now = write.now();
    let expires_at = now + Duration::from_secs(60) * Lifetimes::MAX_ACCESS_MINUTES;
    let revocation = |id: &SessionId| Revocation { member_id, session_id: Some(*id), expires_at };
    revocations::insert(write, session_ids.iter().map(revocation).collect(), now).await
}

pub(super) fn audit(actor: &Actor, action: &str, member_id: MemberId) -> Audit {
    Audit { member_id: Some(member_id), ..Audit::new(actor, action, format!("accounts/{member_id}")) }
}
