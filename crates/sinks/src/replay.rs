//! Moving a sink's position back.

use std::time::Duration;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown};
use jishi_kernel::page::Cursor;
use jishi_kernel::{Actor, Error, Permission, Result, SinkId, Timestamp};
use jishi_platform::outbox;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{SinkView, Sinks};

/// Events are numbered as they commit, which is nearly but not quite by their time.
const MARGIN: Duration = Duration::from_secs(60);

/// Without `cursor` or `since`, from the oldest event kept. A sink that is further back stays where it is, so
/// a replay skips no event.
#[derive(Deserialize, ToSchema)]
#[schema(as = SinkReplay)]
pub struct Replay {
    /// Why; kept in the audit record.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 255)]
    reason: Field<String>,
    /// Of `/v1/events`, a gRPC stream or an export.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    cursor: Field<Cursor>,
    /// From a minute before this time.
    #[serde(default)]
    #[schema(value_type = Option<Timestamp>)]
    since: Field<Timestamp>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl Sinks {
    pub async fn replay(&self, actor: &Actor, id: SinkId, replay: Replay) -> Result<SinkView> {
        actor.caller.require(Permission::ManageSystem)?;
        let (kept, mut problems) =
            (outbox::positions(&self.platform.db).await?, Problems::new(&replay.unknown));
        let reason = problems.reason(replay.reason);
        let cursor = problems.optional_with("cursor", replay.cursor, |cursor| {
            (cursor.id <= *kept.end()).then_some(cursor.id).ok_or_else(jishi_kernel::errors::not_a_cursor)
        });
        let since = problems.optional_with("since", replay.since, |since| {
            cursor
                .is_none()
                .then_some(since)
                .ok_or_else(|| Invalid::new("not_applicable", "cannot go with cursor"))
        });
        let reason = problems.finish_with(|| reason)?;
        let position = match (cursor, since) {
            (Some(position), _) if position < *kept.start() => return Err(Error::CursorExpired),
            (_, Some(since)) => self.position_before(since - MARGIN, kept.into_inner()).await?,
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
