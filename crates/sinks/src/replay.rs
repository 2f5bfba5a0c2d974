//! Moving a sink's position back.

use std::time::Duration;

use jishi_kernel::input::{Field, Problems, ReasonText, Request, Required, Unknown};
use jishi_kernel::page::Cursor;
use jishi_kernel::{Actor, Error, Permission, Result, SinkId, Timestamp, boxed};
use jishi_platform::outbox;

use crate::model::SinkView;
use crate::{Sinks, errors};

/// Events are numbered as they commit, which is nearly but not quite by their time.
const REPLAY_MARGIN: Duration = Duration::from_secs(60);

/// Without `cursor` or `since`, from the oldest event kept. A sink that is further back stays where it is, so
/// a replay skips no event.
#[derive(Request)]
#[request(name = "SinkReplay")]
pub struct Replay {
    /// Why; kept in the audit record.
    reason: Required<ReasonText>,
    /// Of `/v1/events`, a gRPC stream or an export.
    cursor: Field<Cursor>,
    /// From a minute before this time.
    since: Field<Timestamp>,
    unknown: Unknown,
}

#[boxed]
impl Sinks {
    pub async fn replay(&self, actor: &Actor, id: SinkId, replay: Replay) -> Result<SinkView> {
        actor.caller.require(Permission::ManageSystem)?;
        let kept = outbox::positions(&self.platform.db).await?;
        let mut problems = Problems::new(&replay.unknown);
        let reason = problems.required("reason", replay.reason);
        let cursor = problems.optional_with("cursor", replay.cursor, |cursor| {
            (cursor.id <= *kept.end()).then_some(cursor.id).ok_or_else(jishi_kernel::errors::not_a_cursor)
        });
        let since = problems.optional_with("since", replay.since, |since| {
            cursor.is_none().then_some(since).ok_or_else(errors::since_with_cursor)
        });
        let reason = problems.finish_with(|| reason)?;
        let position = match (cursor, since) {
            (Some(position), _) if position < *kept.start() => return Err(Error::CursorExpired),
            (_, Some(since)) => self.position_before(since - REPLAY_MARGIN, kept.into_inner()).await?,
            (position, _) => position.unwrap_or(*kept.start()),
        };
        self.change(actor, id, &reason, Some(position), |old| Ok(old.clone())).await
    }

    async fn position_before(&self, time: Timestamp, (mut low, mut high): (i64, i64)) -> Result<i64> {
        while low < high {
            let middle = low.midpoint(high);
            match outbox::after(&self.platform.db, middle, 1).await?.pop() {
                Some(next) if next.time < time => low = middle + 1,
                _ => high = middle,
            }
        }
        Ok(low)
    }
}
